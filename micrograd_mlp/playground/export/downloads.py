"""The parts in `parts.toml`: fetched from the user's package registries, checked, and cached."""

import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from base64 import b64decode
from collections.abc import Callable
from http.client import HTTPException
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from urllib.request import urlopen
from zipfile import ZipFile

from platformdirs import user_cache_path

from ...files import write_atomically

type Files = dict[str, bytes]

PINS = tomllib.loads(files(__package__).joinpath("parts.toml").read_text())

_DEFAULT_NPM_REGISTRY = "https://registry.npmjs.org"
_PATIENCE = 60  # seconds without an answer


def npm_package(name: str) -> Files:
    """The files of a pinned npm package, by their paths in it."""
    pin = PINS["npm"][name]
    algorithm, digest = pin["integrity"].split("-")
    path = f"{name}/-/{name.rpartition('/')[2]}-{pin['version']}.tgz"

    def download() -> bytes:
        with urlopen(f"{_npm_registry().rstrip('/')}/{path}", timeout=_PATIENCE) as response:
            return bytes(response.read())

    content = _cached(name, algorithm, b64decode(digest).hex(), download)
    with tarfile.open(fileobj=BytesIO(content)) as archive:
        return {
            member.name.removeprefix("package/"): file.read()
            for member in archive
            if (file := archive.extractfile(member))
        }


def wheel(name: str) -> Files:
    """The files of a pinned wheel for Pyodide. pip fetches it, so pip's configuration holds."""
    pin = PINS["wheels"][name]

    def download() -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "pip", "download", f"{name}=={pin['version']}"]
            command += ["--no-deps", "--only-binary=:all:", "--quiet", "--dest", folder]
            command += ["--python-version", pin["python"], "--platform", pin["platform"]]
            pip = subprocess.run(command, capture_output=True, text=True)
            if pip.returncode:
                raise OSError(pip.stderr.strip().rpartition("\n")[2])
            return next(Path(folder).iterdir()).read_bytes()

    with ZipFile(BytesIO(_cached(name, "sha256", pin["sha256"], download))) as archive:
        return {path: archive.read(path) for path in archive.namelist() if not path.endswith("/")}


def cache_folder() -> Path:
    return Path(os.environ.get("MICROGRAD_MLP_CACHE") or user_cache_path("micrograd_mlp"))


def _cached(name: str, algorithm: str, digest: str, download: Callable[[], bytes]) -> bytes:
    """The bytes that have this hash. A cached copy is checked too, and replaced if damaged."""

    def is_right(content: bytes) -> bool:
        return hashlib.new(algorithm, content).hexdigest() == digest

    path = cache_folder() / digest[:32]
    if path.is_file() and is_right(content := path.read_bytes()):
        return content
    try:
        content = download()
    except (OSError, HTTPException) as error:
        raise OSError(
            f"could not fetch {name} ({error}). The first export needs the package registries "
            "that pip and npm are set to use; later ones work offline"
        ) from None
    if not is_right(content):
        raise ValueError(
            f"the download of {name} does not match its pinned hash, so it was not used. "
            "Try again, or check which registry pip and npm are set to use"
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content)
    return content


def _npm_registry() -> str:
    """The one that the environment names, or else npm's configuration, if there is an npm."""
    if named := os.environ.get("npm_config_registry") or os.environ.get("NPM_CONFIG_REGISTRY"):  # noqa: SIM112
        return named
    if npm := shutil.which("npm"):
        asked = subprocess.run([npm, "config", "get", "registry"], capture_output=True, text=True)
        return asked.stdout.strip() or _DEFAULT_NPM_REGISTRY
    return _DEFAULT_NPM_REGISTRY
