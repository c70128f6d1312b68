"""Every `sh` and `python` block of the manual, and of the released one, runs in a scratch copy of the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
ADDITIONS = (ROOT / "docs/architecture.md").read_text().partition("\n## Working on")[0].split("\n### ")[1:]
# Programs and files, and what a page's examples mention if they need them.
NEEDS = {
    "java": r"--engine terrier|engine=\"terrier\"|pt\.terrier|pt\.java",
    "lt-proc": "lt-proc",
    "apertium-destxt": "apertium-destxt",
    "/usr/share/apertium/apertium-hin": "automorf",
}


def name(page):
    return str(page.relative_to(ROOT))


def examples():
    """Each page's blocks, in order. A released page runs too unless today's page still begins with its blocks."""
    pages = {name(page): BLOCK.findall(page.read_text()) for page in PAGES}
    _, *released = re.split(r"(?m)^## (.*\.md)$", (ROOT / "tests/released/manual.md").read_text())
    for page, blocks in zip(released[::2], map(BLOCK.findall, released[1::2]), strict=True):
        if pages.get(page, [])[: len(blocks)] != blocks:
            pages[f"released {page}"] = blocks
    return [pytest.param(blocks, id=page) for page, blocks in pages.items() if blocks]


@pytest.mark.parametrize("blocks", examples())
def test_examples_run(blocks, tmp_path, request):
    code = "".join(text for _, text in blocks)
    if "../shared" in code:
        (tmp_path / "shared").symlink_to(request.getfixturevalue("shared").parent)
    if re.search(r"lucene:(?!hi\b|bn\b)|--engine lucene", code):
        request.getfixturevalue("lucene")
    for need, mention in NEEDS.items():
        if re.search(mention, code) and not (shutil.which(need) or Path(need).exists()):
            pytest.skip(f"{need} is not installed")
    checkout = tmp_path / "met"
    for folder in ("configs", "data", "examples", "runs/submissions"):
        shutil.copytree(ROOT / folder, checkout / folder)
    (checkout / ".venv").symlink_to(sys.prefix)

    # One Python program runs them all, so that a page's Python blocks share their names.
    steps = [text if kind == "python" else f"_shell({text!r})" for kind, text in blocks]
    shell = "import subprocess\ndef _shell(text): subprocess.run(['bash', '-ec', text], check=True)"
    (tmp_path / "page.py").write_text("\n".join([shell, *steps]))
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        [sys.executable, tmp_path / "page.py"], cwd=checkout, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    targets = [target for target in re.findall(r"\]\(([^)#]+)", prose) if "://" not in target]
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("section", ADDITIONS, ids=lambda section: section.partition("\n")[0])
def test_an_addition_works_as_the_architecture_shows_it(section, tmp_path):
    """A diff's lines go after its one line of context, or else at the end of the file."""
    for folder in ("met", "data"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    diff, command, shown = re.search(r"(?s)```diff\n(.*?)```.*?```console\n\$ (.*?)\n(.*?)```", section).groups()
    for path, lines in re.findall(r"(?m)^--- (.*)\n((?:[ +].*\n)+)", diff):
        file = tmp_path / path
        before, context = file.read_text() if file.exists() else "", "".join(re.findall(r"(?m)^ (.*\n)", lines))
        added = re.sub(r"(?m)^[ +]", "", lines)
        assert not context or before.count(context) == 1
        file.write_text(before.replace(context, added) if context else before + added)
    done = subprocess.run([sys.executable, "-m", *shlex.split(command)], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert shown.strip(" …\n") in done.stdout
