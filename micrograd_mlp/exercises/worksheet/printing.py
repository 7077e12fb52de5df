"""Questions as a sheet to write on, and as its key."""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from string import ascii_lowercase

from ...engine import Value
from ...graph.markup import Markup, markup
from ...graph.text import number
from ...viz import draw
from .questions import TOLERANCE, Question


def sheet(title: str, questions: Sequence[Question]) -> Markup:
    sections = [_section(title, count, q, is_key=False) for count, q in enumerate(questions, 1)]
    name = t'<p class="name">Name: <span></span></p>'
    return markup(t"<article><header><h1>{title}</h1>{name}</header>{sections}</article>")


def key(title: str, questions: Sequence[Question]) -> Markup:
    sections = [_section(title, count, q, is_key=True) for count, q in enumerate(questions, 1)]
    header = t"<header><h1>{title}</h1><p>Accept answers within {TOLERANCE}.</p></header>"
    return markup(t'<article class="key">{header}{sections}</article>')


def page(title: str, articles: Iterable[Markup]) -> str:
    """A whole HTML file. Each article starts a new page in print."""
    style = Markup(files(__package__).joinpath("worksheet.css").read_text(encoding="utf-8"))
    return markup(
        t'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title>\n'
        t"<style>{style}</style>\n{list(articles)}\n</html>\n"
    )


def _section(title: str, count: int, question: Question, is_key: bool) -> Markup:
    boxes = [
        t"<span>({letter}) {name} <b>{number(answer) if is_key else ''}</b></span>"
        for letter, (name, answer) in zip(ascii_lowercase, question.answers.items(), strict=False)
    ]
    needs_room = not is_key and question.level != "scalar"  # which has a blank for every step
    parts = [
        t"<h2>{count}. {question.title} <small>{title}</small></h2>",
        t"{question.statement}<p>{question.task}</p>",
        t"" if question.graph is None else _figure(question.graph, question.level, is_key),
        t'<div class="room"></div>' if needs_room else t"",
        t'<p class="answers">{boxes}</p>',
        question.working if is_key else t"",
    ]
    return markup(t"<section>{parts}</section>\n")


def _figure(result: Value, level: str, is_key: bool) -> Markup:
    blank = None if is_key else "all"
    svg = draw(result, level, blank=blank, handwriting=True, legend=False, names={}).svg
    return markup(t"<figure>{Markup(svg[svg.index('<svg') :])}</figure>")
