"""The manual's examples run, and its commands, settings and links exist."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from doctriage_shared.settings import Settings
from tests.reference import PAGE, commands, reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def run(folder, *command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_tutorial_ends_with_accepted_documents(tmp_path):
    output = run(tmp_path, "bash", "-ec", "".join(blocks(ROOT / "docs/tutorial.md", "sh")))
    assert re.search(r"40 documents: \d+ accepted", output)
    assert (tmp_path / "results.xlsx").exists()


def test_python_examples_run(tmp_path):
    output = run(tmp_path, "python", "-c", "".join(blocks(ROOT / "docs/python.md", "python")))
    assert "['a'] reviewed {'order': 'A-17', 'total': 12.5}" in output


def test_demo_splits_new_documents(tmp_path):
    output = run(tmp_path, "doctriage", "demo")
    assert "SIMULATED" in output
    assert re.search(r"[1-9]\d* accepted.*\n +[1-9]\d* in review", output)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_link_on_a_page_exists(page):
    known = {path: {n for p in command.params for n in p.opts} for path, command in commands()}
    shell = "".join(blocks(page, "sh|console")).replace("\\\n", " ")
    for line in re.findall(r"^(?:\$ )?doctriage ([^|>\n]*)", shell, re.MULTILINE):
        words = shlex.split(line.partition('"$(')[0], comments=True)
        options = known.get(tuple(words[:2])) or known[(words[0],)]
        assert {word for word in words if word.startswith("--")} <= options, line
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_command_reference_is_up_to_date():
    assert PAGE.read_text() == reference()


def test_every_setting_is_described():
    described = re.findall(r"^\| `DOCTRIAGE_(\w+)`", (ROOT / "docs/settings.md").read_text(), re.M)
    assert sorted(map(str.lower, described)) == sorted(Settings.__struct_fields__)
