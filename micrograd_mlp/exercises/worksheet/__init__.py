"""Printable questions: one sheet for practice, or homework with other numbers for each student."""

import random
from collections.abc import Sequence

from .printing import key, page, sheet
from .questions import QUESTIONS, USUAL


def pages(seed: int, kinds: Sequence[str] = USUAL) -> tuple[str, str]:
    """A worksheet and its answer key. Anyone who knows the seed can make both."""
    rng = random.Random(seed)
    questions = [QUESTIONS[kind](rng, False) for kind in kinds]
    title, key_title = f"Worksheet {seed}", f"Answers to worksheet {seed}"
    return page(title, [sheet(title, questions)]), page(key_title, [key(key_title, questions)])
