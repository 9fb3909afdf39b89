"""Runs the `decodebench` command, as `python -m decodebench`."""

from decodebench._command import main

main()
