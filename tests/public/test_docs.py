"""The commands and code shown in the manual run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from tests.conftest import ROOT

pytestmark = pytest.mark.long

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def comparable(output):
    """Every line, without times and the spaces that pad a table."""
    return [line.rstrip() for line in re.sub(r"[\d.]+ s\b", "TIME", output).strip().splitlines()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_of_the_manual(page, cli, tmp_path, monkeypatch, brief_fits):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setattr("builtins.input", lambda prompt: "quit")
    # A server never returns. Its options are read here, and test_serve.py runs it.
    monkeypatch.setattr("oddsmith._app.launching.serve", lambda *_, **__: None)
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        # A block that begins with a comment naming a file is that file.
        if name := re.match(r"# ([\w-]+\.\w+)\n", block):
            Path(name[1]).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(block, {})
        for prompt, command in re.findall(r"^(\$ )?oddsmith (.*)", block, re.MULTILINE):
            status, out, error = cli(*shlex.split(command, comments=True))
            assert status == 0, error
            if prompt:
                assert comparable(out) == comparable(block.partition(command)[2])
