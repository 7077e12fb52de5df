"""The message for an optional dependency that is not installed."""


def how_to_install(feature: str, package: str, extra: str) -> str:
    """Why `feature` cannot run, with the line that installs what it needs."""
    return (
        f"{feature} needs {package}. Install it with: pip install {package} "
        f'(or, in a clone of micrograd_mlp: pip install ".[{extra}]")'
    )
