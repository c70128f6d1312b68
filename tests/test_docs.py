"""Every `sh` and `python` block of the manual runs, in order, in a scratch copy of the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Programs and files, and what a page's examples mention if they need them.
NEEDS = {
    "java": r"--engine terrier|engine=\"terrier\"|pt\.terrier|pt\.java",
    "lt-proc": "lt-proc",
    "apertium-destxt": "apertium-destxt",
    "/usr/share/apertium/apertium-hin": "automorf",
}


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=name)
def test_examples_run(page, tmp_path, request):
    blocks = BLOCK.findall(page.read_text())
    code = "".join(text for _, text in blocks)
    if "../shared" in code:
        (tmp_path / "shared").symlink_to(request.getfixturevalue("shared").parent)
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
