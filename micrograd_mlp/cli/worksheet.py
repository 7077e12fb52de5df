"""`micrograd-mlp worksheet`: printable questions and their key, or homework for a class."""

import argparse
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from ..exercises.worksheet import homework, pages
from ..exercises.worksheet.printing import key, page, sheet
from ..exercises.worksheet.questions import QUESTIONS, USUAL
from ..files import write_atomically
from .options import add_out, add_seed, out_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--questions",
        type=_kinds,
        default=USUAL,
        metavar="A,B",
        help=f"any of {', '.join(QUESTIONS)} (default: {','.join(USUAL)})",
    )
    parser.add_argument(
        "--copies", type=int, metavar="N", help="homework: other numbers for each of N students"
    )
    parser.add_argument(
        "--secret", metavar="WORDS", help="homework: the same words give the same copies again"
    )
    add_seed(parser, default=0)
    add_out(parser)


def run(arguments: argparse.Namespace) -> int:
    is_homework = arguments.copies is not None or arguments.secret is not None
    print(_write_homework(arguments) if is_homework else _write_worksheet(arguments))
    return 0


def _write_worksheet(arguments: argparse.Namespace) -> str:
    folder, seed = out_folder(arguments), arguments.seed
    files = zip(("worksheet", "answers"), pages(seed, arguments.questions), strict=True)
    paths = [write_atomically(folder / f"{name}_{seed}.html", text) for name, text in files]
    return "\n".join(f"Wrote {path}" for path in paths)


def _write_homework(arguments: argparse.Namespace) -> str:
    count = 1 if arguments.copies is None else arguments.copies
    if not (arguments.secret or "").strip():
        raise ValueError(
            'homework needs --secret "some words of yours", or any student could print the keys'
        )
    if not 1 <= count <= homework.MAX_COPIES:
        raise ValueError(f"--copies must be from 1 to {homework.MAX_COPIES}, but got {count}")
    folder = out_folder(arguments)
    title = f"Homework {arguments.seed}" if arguments.seed else "Homework"

    endless = homework.copies(arguments.secret, arguments.seed, arguments.questions)
    copies = list(tqdm(islice(endless, count), "Numbers", count, leave=False, unit="copy"))
    answers = [row for n, copy in enumerate(copies, 1) for row in homework.answers(n, copy)]
    table = homework.key_csv(answers)
    _refuse_other_homework(folder, table)
    write_atomically(folder / "key.csv", table)
    write_atomically(folder / "moodle.xml", homework.moodle_xml(title, answers))

    sheets = []
    for n, copy in enumerate(tqdm(copies, "Sheets", unit="copy"), 1):
        name, questions = f"{title}, copy {n}", list(copy.values())
        sheets.append(sheet(name, questions))
        worked = key(f"Key to {name.lower()}", questions)
        write_atomically(folder / f"sheet_{n:03}.html", page(name, sheets[-1:]))
        write_atomically(folder / f"key_{n:03}.html", page(f"Key to {name.lower()}", [worked]))
    write_atomically(folder / "to_print.html", page(title, sheets))
    return (
        f"Wrote {count} {'copy' if count == 1 else 'copies'} to {folder}\n"
        "  for the students: sheet_*.html, and all of those in to_print.html\n"
        "  for you alone:    key_*.html, key.csv, moodle.xml"
    )


def _refuse_other_homework(folder: Path, table: str) -> None:
    """Adding copies to the same homework is fine."""
    earlier = folder / "key.csv"
    if earlier.exists() and not table.encode().startswith(earlier.read_bytes()):
        raise ValueError(f"{earlier} is the key to other homework, so it stays: use another --out")


def _kinds(text: str) -> list[str]:
    kinds = [kind.strip().lower() for kind in text.split(",")]
    if not set(kinds) <= set(QUESTIONS) or len(set(kinds)) < len(kinds):
        raise argparse.ArgumentTypeError(
            f"choose from {', '.join(QUESTIONS)}, each at most once, but got {text!r}"
        )
    return kinds
