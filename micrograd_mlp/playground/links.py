"""Settings as the part of an address after `#`. It lists only what differs from its preset."""

from urllib.parse import parse_qsl, quote

from .presets import PRESETS
from .settings import SETTINGS, Settings


def read_link(link: str, usual: Settings | None = None) -> tuple[Settings, list[str]]:
    """The settings of a link or a whole address, and what is wrong with those that were skipped."""
    if "#" in link or "://" in link:
        link = link.partition("#")[2]
    given = dict(parse_qsl(link.strip(), keep_blank_values=True))
    settings, faults = preset_settings(given.get("preset", "")), []
    if usual and not settings.preset:
        settings = usual
    for name, text in given.items():
        try:
            settings = settings.with_text(name, text)
        except ValueError as fault:
            faults.append(str(fault))
    return settings, faults


def write_link(settings: Settings) -> str:
    stated = settings.differences(preset_settings(settings.preset))
    if settings.preset:
        stated.add("preset")
    return "&".join(
        f"{name}={quote(settings.text(name), safe=',;*')}" for name in SETTINGS if name in stated
    )


def preset_settings(name: str) -> Settings:
    if name not in PRESETS:
        return Settings()
    return read_link(PRESETS[name].link)[0].with_text("preset", name)
