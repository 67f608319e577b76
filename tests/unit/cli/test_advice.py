import os
import shlex
import sys

from doctriage_shared.extras import how_to_install
from tests.samples import TASK, cli, sources


def test_extra_is_installed_by_its_own_packages_into_this_environment():
    command = shlex.split(how_to_install("ocr").partition("with: ")[2])
    assert command[:4] == [sys.executable, "-m", "pip", "install"]
    assert {package.partition(">")[0] for package in command[4:]} == {"onnxruntime", "rapidocr"}


def test_export_says_why_it_is_empty_and_what_an_unknown_extension_gets(triage, tmp_path):
    triage.run(sources([1]), TASK)
    advice = cli("export", "--output", tmp_path / "bills.xls").stderr
    assert "--all adds the drafts" in advice
    assert "Writing JSON lines" in advice
    assert not cli("export", "--all").stderr


def test_text_that_the_terminal_cannot_show_is_escaped(home, tmp_path):
    (tmp_path / "счёт.txt").write_text("Total 12.50")
    shown = cli("features", tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    assert shown.startswith("\\u0441")


def test_report_checks_its_path_before_the_work(home, tmp_path):
    assert "cannot write" in cli("report", "--output", tmp_path, exits=2).stderr
