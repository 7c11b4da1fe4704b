"""The manual's examples run, and its links lead somewhere.

A page's `sh` and `python` blocks run in order in one empty folder, and its Python blocks share their names.
What needs a camera, a cluster or the user's own files is fenced as `text`.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "benchmarks/README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOT_RUN = ("text", "yaml", "json", "csv", "toml", "mermaid", "math")
ALREADY_DONE = re.compile(r"^(python3 run\.py|pip install)\b.*", re.MULTILINE)  # to get as far as this test
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def as_script(page):
    """Python that runs the page's examples. A failure names the page's line."""
    statements = []
    for block in (token for token in tokens(page) if token.type == "fence" and token.info not in NOT_RUN):
        assert block.info in ("sh", "python"), f"{page}:{block.map[0] + 1}: fence it as sh, python or text"
        code = block.content
        if block.info == "sh":
            command = ["bash", "-exo", "pipefail", "-c", ALREADY_DONE.sub("", code)]
            code = f"__import__('subprocess').run({command!r}, check=True)"
        code = "\n" * (block.map[0] + 1) + code
        statements.append(f"exec(compile({code!r}, {str(page)!r}, 'exec'))")
    return "\n".join(statements)


def run_examples(page, folder):
    (programs := folder / "programs").mkdir()
    (work := folder / "work").mkdir()
    launch = shlex.join([sys.executable, "-P", str(ROOT / "tests" / "unattended.py")])
    (programs / "handforest").write_text(f'#!/bin/sh\nexec {launch} "$@"\n')
    (programs / "handforest").chmod(0o755)
    path = os.pathsep.join([str(programs), str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        [sys.executable, "-c", as_script(page)],
        cwd=work,
        env=os.environ | {"PATH": path, "QT_QPA_PLATFORM": "offscreen"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


def anchors(page):
    parsed = tokens(page)
    titles = (parsed[at + 1].content for at, token in enumerate(parsed) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are for a Unix shell")
class TestExamples:
    @each_page
    def test_they_run(self, page, tmp_path):
        done = run_examples(page, tmp_path)
        assert done.returncode == 0, done.stderr[-3000:]

    @pytest.mark.parametrize("broken", ["sh\nfalse | cat\ntrue", "python\nassert text == 'two'"])
    def test_a_broken_one_is_found(self, broken, tmp_path):
        blocks = "sh\nprintf one > file", "text\nfalse", "python\ntext = open('file').read()", broken
        (page := tmp_path / "page.md").write_text("".join(f"```{block}\n```\n" for block in blocks))
        done = run_examples(page, tmp_path)
        assert done.returncode == 1 and 'page.md", line 11' in done.stderr


@each_page
def test_links_lead_somewhere(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    for link in filter(None, (token.attrGet("href") or token.attrGet("src") for token in inline)):
        if "://" not in link:
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), link
