"""Writing HTML, SVG and XML from template strings, so that a user's text always stays text."""

from collections.abc import Iterator
from html import escape
from string.templatelib import Template, convert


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
    return Markup(_rendered(template))


def _rendered(template: Template) -> str:
    pieces = []
    for part in template:
        if isinstance(part, str):
            pieces.append(part)
        else:
            value = convert(part.value, part.conversion) if part.conversion else part.value
            pieces.append(_escaped(value, part.format_spec))
    return "".join(pieces)


def _escaped(value: object, format_spec: str) -> str:
    if isinstance(value, Markup):
        return value
    if isinstance(value, Template):
        return _rendered(value)
    if not isinstance(value, (str, float)) and isinstance(value, (list, Iterator)):
        return "".join([_escaped(item, format_spec) for item in value])
    return escape(format(value, format_spec))
