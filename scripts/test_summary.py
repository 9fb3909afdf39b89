"""Says which tests were skipped and why, from the JUnit file that ctest wrote."""

from __future__ import annotations

import argparse
import re
import textwrap
from collections import defaultdict
from xml.etree import ElementTree

NAMES_SHOWN = 4


def skip_reason(test: ElementTree.Element) -> str:
    """Returns why a test was skipped. GoogleTest prints that between "Skipped" and its own closing line."""
    printed = re.search(r"Skipped\n(.*?)\s*\[  SKIPPED \]", test.findtext("system-out", ""), re.DOTALL)
    skipped = test.find("skipped")
    return printed[1] if printed else "" if skipped is None else skipped.get("message", "")


def summary(results: ElementTree.Element) -> str:
    tests = results.findall("testcase")
    skipped = defaultdict(list)
    passed = failed = 0
    for test in tests:
        if test.get("status") == "run":
            passed += 1
        elif test.find("skipped[@message='SKIP_REGULAR_EXPRESSION_MATCHED']") is not None:
            skipped[skip_reason(test)].append(test.get("name", "").split()[0])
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
