"""Homework for a class: other numbers for each student, which only the secret can make again."""

import csv
import hashlib
import io
import random
import unicodedata
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...graph.markup import markup
from .questions import QUESTIONS, TOLERANCE, Question

MAX_COPIES = 2000

type Copy = dict[str, Question]
"""One student's questions, by kind."""


class Answer(NamedTuple):
    """A row of key.csv, and a question in Moodle."""

    copy: int
    kind: str
    part: str
    name: str
    number: float
    statement: str


def copies(secret: str, seed: int, kinds: Sequence[str]) -> Iterator[Copy]:
    """A copy's numbers depend on neither the size of the class nor the choice of questions."""
    words = unicodedata.normalize("NFC", " ".join(secret.split())).encode(errors="replace")
    # A student could test guesses against their own sheet, so each guess is made slow.
    key = hashlib.pbkdf2_hmac("sha256", words, f"micrograd_mlp {seed}".encode(), 600_000)
    streams = {kind: _variants(kind, random.Random(key + kind.encode())) for kind in kinds}
    while True:
        yield {kind: next(stream) for kind, stream in streams.items()}


def answers(number: int, copy: Copy) -> Iterator[Answer]:
    for kind, question in copy.items():
        for part, (name, x) in zip(ascii_lowercase, question.answers.items(), strict=False):
            yield Answer(number, kind, part, name, round(x, 6) + 0.0, question.statement)


def key_csv(rows: Sequence[Answer]) -> str:
    """In ASCII, for any spreadsheet. Each text begins with a letter, so none is a formula."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["copy", "question", "part", "quantity", "answer", "tolerance"])
    writer.writerows(
        [row.copy, row.kind, row.part, row.name.replace("∂", "d"), row.number, TOLERANCE]
        for row in rows
    )
    return text.getvalue()


def moodle_xml(title: str, rows: Sequence[Answer]) -> bytes:
    """A category for each part of each question, from which a quiz can draw one at random."""
    categories: dict[str, list[Answer]] = {}
    for row in rows:
        categories.setdefault(f"{row.kind} {row.part}", []).append(row)
    quiz = Element("quiz")
    for category, variants in categories.items():
        heading = SubElement(quiz, "question", type="category")
        _with_text(heading, "category", f"$course$/{title}/{category}")
        for row in variants:
            question = SubElement(quiz, "question", type="numerical")
            _with_text(question, "name", f"{category}, copy {row.copy}")
            asked = markup(t"{row.statement}<p>What is {row.name}?</p>")
            _with_text(question, "questiontext", asked, format="html")
            answer = _with_text(question, "answer", f"{row.number:.10g}", fraction="100")
            SubElement(answer, "tolerance").text = str(TOLERANCE)
    indent(quiz)
    xml: bytes = tostring(quiz, encoding="utf-8", xml_declaration=True)
    return xml


def _variants(kind: str, rng: random.Random) -> Iterator[Question]:
    """Of equal difficulty, and no two the same."""
    seen = set()
    while True:
        question = QUESTIONS[kind](rng, True)
        if question.statement not in seen:
            seen.add(question.statement)
            yield question


def _with_text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = text
    return element
