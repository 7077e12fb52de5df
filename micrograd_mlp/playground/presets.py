"""A set-up for each claim of the course, with a question to answer there."""

import tomllib
from importlib.resources import files
from typing import NamedTuple


class Preset(NamedTuple):
    title: str
    link: str
    question: str
    answer: str


PRESETS = {
    name: Preset(**entry)
    for name, entry in tomllib.loads(
        files(__package__).joinpath("presets.toml").read_text()
    ).items()
}
