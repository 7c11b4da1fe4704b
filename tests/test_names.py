"""Each name that the manual shows works after a plain `import handforest`."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
NAMES = {
    name
    for page in PAGES
    for name in re.findall(r"(?<!from )\bhandforest(?:\.\w+)+", page.read_text("utf-8"))
}


def test_the_manual_shows_names():
    assert {"handforest.Segmenter", "handforest.views.Style", "handforest.errors.Cancelled"} <= NAMES


@pytest.mark.parametrize("name", sorted(NAMES))
def test_in_a_new_interpreter(name):
    subprocess.run([sys.executable, "-c", f"import handforest; {name}"], check=True)
