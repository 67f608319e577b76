import subprocess
import sys

import pytest

from doctriage_shared.errors import Blocked, UsageError
from doctriage_shared.settings import Settings
from doctriage_shared.tasks.load import load_task
from doctriage_workers.extractors.registry import make_extractor

VARIABLES = {
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL"),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"),
}


@pytest.fixture(autouse=True)
def without_keys(monkeypatch):
    for name in ("GOOGLE_API_KEY", *VARIABLES["openai"], *VARIABLES["gemini"]):
        monkeypatch.delenv(name, raising=False)


def check(name):
    extractor = make_extractor(name, Settings())
    extractor.check(load_task("receipt"))
    return extractor.rung


@pytest.mark.parametrize("name", ["", "gpt", "openai", "openai: ", "layout:big", "recorded:"])
def test_bad_name_is_told_the_choices(name):
    with pytest.raises(UsageError, match="layout, openai:MODEL, gemini:MODEL"):
        make_extractor(name, Settings())


@pytest.mark.parametrize("name", ["layout", "openai:qwen:7b", "gemini:models/a", "recorded:a"])
def test_canonical_name_rebuilds_the_extractor_from_any_folder(name, tmp_path, monkeypatch):
    rung = make_extractor(name, Settings()).rung
    monkeypatch.chdir(tmp_path)
    assert make_extractor(rung.name, Settings()).rung == rung


def test_recorded_answers_are_paid_but_stay_on_the_machine():
    rung = make_extractor("recorded:a", Settings()).rung
    assert (rung.paid, rung.hosted) == (True, False)


def test_missing_key_is_named(api):
    with pytest.raises(Blocked, match=f"set {VARIABLES[api][0]}"):
        check(f"{api}:test")


def test_own_server_needs_no_key(api, monkeypatch):
    monkeypatch.setenv(VARIABLES[api][1], "http://models.invalid/v1")
    assert check(f"{api}:test").hosted


@pytest.mark.parametrize(
    ("variable", "value"), [(0, "sk-abc\ndef"), (0, "“sk-abc”"), (1, "models.invalid:80")]
)
def test_malformed_key_or_address_is_named_but_not_shown(api, monkeypatch, variable, value):
    monkeypatch.setenv(VARIABLES[api][variable], value)
    with pytest.raises(Blocked, match=VARIABLES[api][variable]) as caught:
        check(f"{api}:test")
    assert "sk-abc" not in str(caught.value)


def test_making_an_extractor_imports_no_sdk():
    script = (
        "import sys\n"
        "from doctriage_workers.extractors.registry import Settings, make_extractor\n"
        "make_extractor('openai:a', Settings()), make_extractor('gemini:a', Settings())\n"
        "print({'openai', 'google.genai'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
