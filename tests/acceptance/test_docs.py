"""The manual's examples run, and its settings and links exist."""

import os
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from doctriage_shared.settings import Settings
from doctriage_shared.tasks.load import load_task, parse_task
from doctriage_trainer.synth import write_corpus
from doctriage_workers import webhooks
from tests.acceptance.manual import Example, examples, fences, follow, json_values
from tests.provider import KEY, FakeProvider
from tests.reference import PAGE, reference
from tests.samples import cli, write_lines
from tests.servers import free_port
from tests.unit.tagger import support as toy

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

DRAFTED = "doctriage run invoices --task invoice\n"
TAKEN_FOR_GRANTED = {
    "api.md": f"{DRAFTED}doctriage serve\n",
    "export.md": DRAFTED,
    "reviewing.md": DRAFTED,
    "spans.md": "doctriage import marked\n",
}
WRITES = {
    "README.md": "invoices.xlsx",
    "evaluate.md": "report.html",
    "operating.md": "backup.db",
    "spans.md": "marked.html",
    "tutorial.md": "results.xlsx",
}


@pytest.fixture
def folder(tmp_path):
    """What a reader is expected to have: a few invoices and receipts."""
    write_corpus(tmp_path / ".synthetic", 5, seed=0)
    invoices = shutil.copytree(tmp_path / ".synthetic/documents", tmp_path / "invoices")
    for name in ("a.pdf", "b.pdf"):
        shutil.copy(next(invoices.glob("*.pdf")), tmp_path / name)
    (tmp_path / "receipts").mkdir()
    (tmp_path / "receipts/0012.txt").write_text("Corner Shop\n15/01/2019\nTotal RM 1,193.00\n")
    (tmp_path / "receipts/0013.txt").write_text("Corner Shop\n16/01/2019\nTotal RM 8.20\n")
    return tmp_path


def add_marked_texts(folder):
    """Toy corpora, and a toy encoder in a folder with the name of the default one."""
    pytest.importorskip("transformers")
    toy.write_encoder(folder / "FacebookAI/xlm-roberta-base")
    task = load_task("manipulation").spec
    words = {"euphemism": ["splendid"], "labelling": ["awful"]}
    spans = {"classes": [each.name for each in task.spans.classes], "targets": True}
    for seed, name in enumerate(("marked", "other")):
        marked = toy.sentences(30, seed, words)
        toy.write_corpus(folder / name, marked, {"name": task.name, "spans": spans})
    reviews = (
        {"id": f"t{number}", "reviewer": reviewer, "data": {"spans": spans}}
        for number, (_, spans) in enumerate(marked)
        for reviewer in "ab"
    )
    write_lines(folder / "other/reviews.jsonl", reviews)
    (folder / "articles").mkdir()
    (folder / "articles/today.txt").write_text("today Ada calls Bo awful .")


@pytest.mark.parametrize("page", [p for p in PAGES if fences(p)], ids=lambda page: page.name)
def test_examples_work_and_print_what_the_page_shows(page, folder, request):
    steps = [Example(TAKEN_FOR_GRANTED.get(page.name, ":\n")), *examples(page)]
    shell, port = "".join(step.shell for step in steps), str(free_port())
    with FakeProvider() as provider:
        servers = {name: url for name, url in provider.environment.items() if url != KEY}
        stand_ins = {
            r"(?<=_KEY=)\.\.\.": KEY,
            r"(?<=:)(MODEL|local)\b": "test",
            r"http://127.0.0.1:8000": f"http://127.0.0.1:{port}",
            r"http://127.0.0.1:8080/v1": servers["OPENAI_BASE_URL"],
        }
        if "postgresql://" in shell:
            stand_ins[r"postgresql://\S+"] = request.getfixturevalue("postgres").new_database()
        if "redis://" in shell:
            stand_ins[r"redis://\S+"] = request.getfixturevalue("fake_redis_url")
        if "spans train" in shell:
            add_marked_texts(folder)
        environment = os.environ | servers | {"PORT": port, "HF_HUB_OFFLINE": "1"}
        follow(steps, folder, environment, stand_ins)
    assert {asked.api for asked in provider.asked} == set(re.findall(r"(openai|gemini):", shell))
    assert page.name not in WRITES or (folder / WRITES[page.name]).stat().st_size


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("```sh\nfalse\necho goes on\n```", "failed"),
        ("```python\nprint(1)\n```\n```output\n2\n```", "but prints"),
        ("```console\n$ echo a b\na … c\n```", "but prints"),
        ("```sh\necho http://triage.invalid\n```", "no test may reach"),
        ("```\nls\n```", "a fence says"),
    ],
)
def test_broken_example_is_noticed(tmp_path, block, complaint):
    (page := tmp_path / "page.md").write_text(block)
    with pytest.raises(AssertionError, match=complaint):
        follow(examples(page), tmp_path, dict(os.environ), {})


def test_every_task_file_shown_is_valid():
    blocks = (text for page in PAGES for language, _, text in fences(page) if language == "json")
    values = (value for text in blocks for value in json_values(text))
    tasks = [each for each in values if "name" in each and {"schema", "spans"} & set(each)]
    assert {parse_task(each, "").name for each in tasks} >= {"order", "opinions"}


def test_webhook_check_tells_a_delivery_from_a_forgery():
    (code,) = (text for _, _, text in fences(ROOT / "docs/api.md") if "def is_genuine" in text)
    exec(code, defined := {})
    hook = SimpleNamespace(secret="whsec_c2VjcmV0")
    headers = webhooks._headers(hook, b"{}")
    assert defined["is_genuine"](hook.secret, headers, b"{}")
    assert not defined["is_genuine"](hook.secret, headers, b"[]")


def test_demo_splits_new_documents(tmp_path):
    output = cli("demo", cwd=tmp_path).stdout
    assert "SIMULATED" in output
    assert re.search(r"[1-9]\d* accepted.*\n +[1-9]\d* in review", output)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_its_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in (re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings)


def test_command_reference_is_up_to_date():
    assert PAGE.read_text() == reference()


def test_every_setting_is_described():
    described = re.findall(r"^\| `DOCTRIAGE_(\w+)`", (ROOT / "docs/settings.md").read_text(), re.M)
    assert sorted(map(str.lower, described)) == sorted(Settings.__struct_fields__)
