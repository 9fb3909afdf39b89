"""Reads a store's runs, results and samples as pandas data frames."""

from __future__ import annotations

import errno
import importlib
import json
import os
from pathlib import Path
from typing import Any

from decodebench._command import output_of


class Store:
    """A store of runs. Each frame is read anew when it is asked for. docs/store.md explains the columns."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        if not self.path.exists():
            raise FileNotFoundError(errno.ENOENT, "There is no store", str(self.path))
        self.query("SELECT id FROM runs LIMIT 1")

    def query(self, sql: str) -> Any:
        """Runs one read-only SQL statement, and returns its rows as a data frame."""
        try:
            pandas = importlib.import_module("pandas")
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError("data frames need pandas; run 'pip install pandas'", name="pandas") from error
        table = json.loads(output_of("query", "--db", self.path, "--format=json", "--", sql))
        frame = pandas.DataFrame(table["rows"], columns=table["columns"])
        for column in {"started_at", "finished_at"} & set(frame.columns):
            frame[column] = pandas.to_datetime(frame[column], utc=True)
        return frame

    @property
    def runs(self) -> Any:
        return self.query("SELECT * FROM runs")

    @property
    def results(self) -> Any:
        return self.query("SELECT * FROM results")

    @property
    def comparisons(self) -> Any:
        return self.query("SELECT * FROM comparisons")

    @property
    def samples(self) -> Any:
        return self.query("SELECT * FROM samples")

    def __repr__(self) -> str:
        return f"decodebench.open({str(self.path)!r})"


def open(path: str | os.PathLike[str] = "decodebench.db") -> Store:
    """Opens a store for reading."""
    return Store(path)
