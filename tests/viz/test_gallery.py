import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def test_one_command_redraws_every_picture_that_the_manual_shows(tmp_path):
    subprocess.run([sys.executable, DOCS / "gallery/redraw.py", tmp_path], check=True)
    shown = set(re.findall(r"\]\(gallery/(.+?)\)", (DOCS / "pictures.md").read_text("utf-8")))
    assert {path.name for path in tmp_path.iterdir()} == shown
    assert all((DOCS / "gallery" / name).exists() for name in shown)
