"""Equations between matrices, written out as plain text or as LaTeX."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...graph.text import number

_MOST_SHOWN = 16  # rows or columns
_WIDEST_BMATRIX = 10  # amsmath's limit
_LATEX_SIGNS = {"⊙": r"\odot", "(": r"\left(", ")": r"\right)"}
_LATEX_CELLS = {"…": r"\dots", "nan": r"\text{nan}", "inf": r"\infty", "-inf": r"-\infty"}


class Symbol(NamedTuple):
    """A name or a short formula, in both forms."""

    text: str
    latex: str


type Grid = Sequence[Sequence[float]]
type Term = Symbol | str | float | Grid


class Equation(NamedTuple):
    """`left = step = step …`, where a step is a list of terms, and a `str` is a sign."""

    left: Symbol
    steps: Sequence[Sequence[Term]]


def function_name(name: str) -> Symbol:
    """Of a user's name, LaTeX gets only the letters and digits."""
    plain = re.sub(r"[^A-Za-z0-9]+", " ", name).strip().replace(" ", r"\_") or "f"
    return Symbol(name, rf"\operatorname{{{plain}}}")


def as_text(working: Iterable[Equation | str]) -> str:
    """A `str` is a heading.

    >>> print(as_text([Equation(Symbol("z", "z"), [[[[1, -2], [3, 4]], "+", 0.5]])]))
      z = ⎡1  -2⎤ + 0.5
          ⎣3   4⎦
    """
    paragraphs = []
    for item in working:
        if isinstance(item, str):
            paragraphs.append(item)
            continue
        lines: list[str] = []
        for index, terms in enumerate(_lines_of(item)):
            left = " " * len(item.left.text) if index else item.left.text
            lines += _side_by_side([[f"  {left}"], *map(_text_block, terms)])
        paragraphs.append("\n".join(lines))
    return "\n\n".join(paragraphs)


def as_latex(working: Iterable[Equation | str]) -> str:
    rows = []
    for item in working:
        if isinstance(item, str):
            rows.append(rf"&\textbf{{{item}}}")
            continue
        for index, terms in enumerate(_lines_of(item)):
            rows.append(f"{'' if index else item.left.latex} &{' '.join(map(_latex, terms))}")
    return "\\begin{aligned}\n" + " \\\\[4pt]\n".join(rows) + "\n\\end{aligned}"


def _lines_of(equation: Equation) -> list[list[Term]]:
    """A line takes at most one step that has several terms, so that it stays narrow."""
    lines: list[list[Term]] = [[]]
    for index, step in enumerate(equation.steps):
        if index and len(step) > 1:
            lines.append([])
        lines[-1] += ["=", *step]
    return lines


def _cells(grid: Grid) -> list[list[str]]:
    """Of a large grid, the corners."""

    def ends(count: int) -> list[int | None]:
        return [*range(count)] if count <= _MOST_SHOWN else [0, 1, 2, None, count - 1]

    return [
        ["…" if i is None or j is None else number(grid[i][j]) for j in ends(len(grid[0]))]
        for i in ends(len(grid))
    ]


def _text_block(term: Term) -> list[str]:
    match term:
        case Symbol(text) | str(text):
            return [text]
        case float() | int():
            return [number(term)]
    cells = _cells(term)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    rows = ["  ".join(map(str.rjust, row, widths, strict=True)) for row in cells]
    brackets = ["[]"] if len(rows) == 1 else ["⎡⎤", *["⎢⎥"] * (len(rows) - 2), "⎣⎦"]
    return [f"{pair[0]}{row}{pair[1]}" for row, pair in zip(rows, brackets, strict=True)]


def _side_by_side(blocks: list[list[str]]) -> list[str]:
    height = max(map(len, blocks))
    columns = []
    for block in blocks:
        above, blank = (height - len(block)) // 2, [" " * len(block[0])]
        columns.append(blank * above + block + blank * (height - above - len(block)))
    return [" ".join(row).rstrip() for row in zip(*columns, strict=True)]


def _latex(term: Term) -> str:
    match term:
        case Symbol(_, latex):
            return latex
        case str():
            return _LATEX_SIGNS.get(term, term)
        case float() | int():
            return _latex_number(number(term))
    cells = _cells(term)
    body = r" \\ ".join(" & ".join(map(_latex_number, row)) for row in cells)
    if len(cells[0]) <= _WIDEST_BMATRIX:
        return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"
    return rf"\left[\begin{{array}}{{{'c' * len(cells[0])}}} {body} \end{{array}}\right]"


def _latex_number(text: str) -> str:
    return _LATEX_CELLS.get(text) or re.sub(r"e(-?\d+)", r" \\cdot 10^{\1}", text)
