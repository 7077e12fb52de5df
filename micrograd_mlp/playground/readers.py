"""How each kind of setting is read from text, as a link or a control gives it, and written back."""

import math
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ..graph.text import printable


class Reader:
    """Any text. The other readers raise a ValueError that ends the sentence "The rate …"."""

    def read(self, text: str) -> Any:
        return text

    def write(self, value: Any) -> str:
        return str(value)


@dataclass(frozen=True)
class Number(Reader):
    low: float = -1e300
    high: float = 1e300
    whole: bool = False

    def read(self, text: str) -> float:
        try:
            number = int(text) if self.whole else float(text)
        except ValueError:
            number = math.nan
        if not self.low <= number <= self.high:
            kind = "a whole number" if self.whole else "a number"
            span = f" from {self.low:,.10g} to {self.high:,.10g}" if self.high < 1e300 else ""
            raise ValueError(f"must be {kind}{span}, not {quoted(text)}")
        return number

    def write(self, value: float) -> str:
        return str(value).removesuffix(".0")


@dataclass(frozen=True)
class Choice(Reader):
    options: Collection[str]

    def read(self, text: str) -> str:
        if text not in self.options:
            raise ValueError(
                f"must be one of {', '.join(filter(None, self.options))}, not {quoted(text)}"
            )
        return text


class Switch(Reader):
    def read(self, text: str) -> bool:
        return Choice(("yes", "no")).read(text) == "yes"

    def write(self, value: bool) -> str:
        return "yes" if value else "no"


@dataclass(frozen=True)
class Several(Reader):
    each: Reader
    most: int
    between: str = ","

    def read(self, text: str) -> tuple[Any, ...]:
        pieces = text.split(self.between) if text else []
        if len(pieces) > self.most:
            raise ValueError(f"may list {self.most:,} at most, not {len(pieces):,}")
        return tuple(map(self.each.read, pieces))

    def write(self, value: tuple[Any, ...]) -> str:
        return self.between.join(map(self.each.write, value))


@dataclass(frozen=True)
class Packed(Reader):
    """Long text, compressed to fit in a link."""

    most_bytes: int

    def read(self, text: str) -> str:
        if not text:
            return ""
        unpacker = zlib.decompressobj()
        try:
            unpacked = unpacker.decompress(urlsafe_b64decode(text + "=="), self.most_bytes + 1)
            if unpacker.eof:
                return unpacked.decode()
        except ValueError, zlib.error:
            pass
        raise ValueError("is cut short, damaged or too long")

    def write(self, value: str) -> str:
        return (
            urlsafe_b64encode(zlib.compress(value.encode())).decode().rstrip("=") if value else ""
        )


def quoted(text: str) -> str:
    return f'"{printable(text, limit=40)}"'
