"""Labs: a file with gaps for the student, in `starters`, and a module here that marks it.

Such a module has `PARTS`: functions that take the student's module, and raise `Wrong` with a hint.
The first line of a function's docstring is the part's title.
"""

import re
from collections.abc import Callable
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from types import ModuleType

type Part = Callable[[ModuleType], None]

LABS = {
    "engine": "a Value that finds its own gradients",
    "perceptron": "a neuron, and the perceptron rule",
    "mlp": "a multi-layer perceptron, and its training loop",
    "matrices": "backpropagation in NumPy matrices",
    "broken": "a training run with five faults to mend",
}


def starter(lab: str) -> str:
    """The text of the file with gaps."""
    return files(__name__).joinpath("starters", f"{lab}.txt").read_text(encoding="utf-8")


def parts(lab: str) -> list[Part]:
    return list(import_module(f".{lab}", __name__).PARTS)


def which_lab(path: Path) -> str:
    """By the file's `LAB = "engine"` line, so that it can be renamed, or else by its name."""
    line = re.search(rb"""\bLAB *= *["'](\w+)["']""", path.read_bytes())
    lab = line[1].decode() if line else path.stem.removeprefix("lab_")
    if lab not in LABS:
        raise ValueError(
            f'{path} is not a lab: it needs a line such as LAB = "engine". '
            "Write a lab with: micrograd-mlp lab engine"
        )
    return lab
