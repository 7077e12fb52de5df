"""Writing HTML, SVG and XML from template strings, so that a user's text always stays text."""

from collections.abc import Iterator
from html import escape
from string.templatelib import Interpolation, Template, convert


class Markup(str):
    """Text that is markup already, and is not escaped again."""

    __slots__ = ()


def markup(template: Template) -> Markup:
    """The template, with each `{…}` escaped. Put an attribute's value in quotes.

    A `Markup` goes in as it is. Another template, or a list or generator of them, is rendered.

    >>> names = ["x<0", "a & b"]
    >>> markup(t"<ul>{[t'<li>{name}</li>' for name in names]}</ul>")
    '<ul><li>x&lt;0</li><li>a &amp; b</li></ul>'
    """
    return Markup("".join([part if isinstance(part, str) else _field(part) for part in template]))


def _field(field: Interpolation[object]) -> str:
    return _render(convert(field.value, field.conversion), field.format_spec)


def _render(value: object, format_spec: str) -> str:
    match value:
        case Markup():
            return value
        case Template():
            return markup(value)
        case list() | Iterator():
            return "".join([_render(item, format_spec) for item in value])
    return escape(format(value, format_spec))
