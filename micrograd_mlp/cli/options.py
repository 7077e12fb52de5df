"""Options that several commands take."""

import argparse
from pathlib import Path


def add_seed(parser: argparse.ArgumentParser, default: int | None) -> None:
    usual = "a new one each time" if default is None else default
    parser.add_argument(
        "--seed",
        type=_seed,
        default=default,
        metavar="N",
        help=f"the same seed gives the same numbers (default: {usual})",
    )


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path(), metavar="DIR", help="where to write (default: here)"
    )


def out_folder(arguments: argparse.Namespace) -> Path:
    """The folder for the files, made if need be."""
    folder: Path = arguments.out.expanduser()
    if folder.is_file():
        raise ValueError(f"--out takes a folder, but {folder} is a file")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _seed(text: str) -> int:
    if not text.isdecimal() or len(text) > 30:
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 up, but got {text!r}")
    return int(text)
