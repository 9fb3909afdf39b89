"""Says which tests were skipped and why, from the JUnit file that ctest wrote."""

from __future__ import annotations

import argparse
import re
import textwrap
from collections import defaultdict
from xml.etree import ElementTree

NAMES_SHOWN = 4


def reason_of(test: ElementTree.Element) -> str:
    """GoogleTest prints the reason between a line that ends in "Skipped" and its own closing line."""
    said = re.search(r"Skipped\n(.*?)\s*\[  SKIPPED \]", test.findtext("system-out", ""), re.DOTALL)
    skipped = test.find("skipped")
    return said[1] if said else "" if skipped is None else skipped.get("message", "")


def summary(results: ElementTree.Element) -> str:
    tests = results.findall("testcase")
    skipped = defaultdict(list)
    passed = failed = 0
    for test in tests:
        if test.get("status") == "run":
            passed += 1
        elif test.find("skipped[@message='SKIP_REGULAR_EXPRESSION_MATCHED']") is not None:
            skipped[reason_of(test)].append(test.get("name", "").split()[0])
        else:
            failed += 1
    lines = [f"{passed} passed, {failed} failed, {len(tests) - passed - failed} skipped"]
    for reason, names in sorted(skipped.items()):
        more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
        lines += ["", f"{len(names)} skipped: {reason}"]
        lines += textwrap.wrap(
            ", ".join(names[:NAMES_SHOWN]) + more,
            100,
            initial_indent="  ",
            subsequent_indent="  ",
            break_long_words=False,
        )
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("junit")
    print("\n" + summary(ElementTree.parse(parser.parse_args().junit).getroot()))
