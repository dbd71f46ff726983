#!/usr/bin/env python3
"""Writes the rows of Parquet files as JSON lines, which judgectl reads. It needs pyarrow."""

import argparse
import datetime
import importlib
import json
import sys
from typing import Any, BinaryIO

ROWS_AT_ONCE = 16  # one row can hold hundreds of megabytes of tests


def as_json(value: object) -> str:
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    raise TypeError(f"a row holds a value of the type {type(value).__name__}, which JSON cannot express")


def convert(parquet: Any, path: str, output: BinaryIO) -> None:
    """Not through pandas, which turns integers into floats where a column has nulls."""
    for batch in parquet.ParquetFile(path, buffer_size=1 << 20).iter_batches(ROWS_AT_ONCE):
        for row in batch.to_pylist():
            output.write(json.dumps(row, default=as_json).encode() + b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="judged-parquet", description=__doc__,
                                     epilog="example: judged-parquet test-*.parquet > problems.jsonl")
    parser.add_argument("files", nargs="+", metavar="FILE")
    paths = parser.parse_args().files
    try:
        parquet = importlib.import_module("pyarrow.parquet")
    except ImportError:
        parser.exit(2, f"judged-parquet: {sys.executable} has no pyarrow. Install it, or run this script "
                       "with the Python that has your `datasets` package.\n")
    for path in paths:
        try:
            convert(parquet, path, sys.stdout.buffer)
        except (OSError, TypeError, ValueError) as error:
            parser.exit(2, f"judged-parquet: {path}: {error}. The output is not whole.\n")


if __name__ == "__main__":
    main()
