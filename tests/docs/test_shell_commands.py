"""The commands that a newcomer pastes must mean the same in sh, cmd and Windows PowerShell 5.1."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [
    "README*.md",
    "docs/designer*.md",
    "docs/writer*.md",
    "docs/unity*.md",
    "docs/godot*.md",
    "docs/renpy*.md",
    "docs/local-model.md",
    "docs/shipping.md",
]
# PowerShell 5.1 has no && or ||. cmd has no # comments, single quotes or $. Neither has NAME=value or a final \.
POSIX_ONLY = re.compile(r"&&|\|\||[#'$]|^\w+=|^(export|source|\.) |\\$")


@pytest.mark.parametrize("page", sorted(path for name in PAGES for path in ROOT.glob(name)), ids=lambda path: path.name)
def test_its_commands_use_nothing_that_only_a_posix_shell_has(page):
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", page.read_text(encoding="utf-8"))
    assert not [line for block in blocks for line in block.splitlines() if POSIX_ONLY.search(line)]
