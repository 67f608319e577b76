import json

import pytest

from doctriage_shared.corpus import Corpus
from doctriage_shared.errors import UsageError
from tests.unit.tasks.support import TEXT, group


def corpus(folder, gold, names=("a.txt",), encoding="utf-8"):
    (folder / "task.json").write_text(json.dumps(group(a=TEXT)))
    (folder / "documents").mkdir()
    for name in names:
        (folder / "documents" / name).write_text("text")
    (folder / "gold.jsonl").write_text(gold, encoding, newline="")
    return Corpus(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_gold_is_read_however_it_was_saved(tmp_path, encoding):
    gold = '\r\n{"ID": "a", "Group": 7, "data": {"a": "ж\u2028"}}\r\n\r\n'
    read = corpus(tmp_path, gold, encoding=encoding)
    assert (read.gold["a"].data, read.gold["a"].group) == ({"a": "ж\u2028"}, "7")
    assert read.documents["a"].name == "a.txt"


@pytest.mark.parametrize(
    ("gold", "names", "message"),
    [
        ('{"id": "a", "data": {}}\n{"id": ', ["a.txt"], "line 2 is not valid JSON"),
        ('[\n{"id": "a", "data": {}}\n]', ["a.txt"], "one whole object on each line"),
        ('{"id": "a"}', ["a.txt"], 'line 1 needs an "id" and "data"'),
        ('{"id": "b", "data": {}}', ["a.txt"], "no document for the id b"),
        ('{"id": "a", "data": {}}', ["a.txt", "a.md"], "two documents with the id a"),
        ('{"id": "a", "data": 1}\n{"id": "a", "data": 2}', ["a.txt"], "two answers for a"),
    ],
)
def test_bad_corpus_is_refused_with_its_cause(tmp_path, gold, names, message):
    with pytest.raises(UsageError, match=message):
        _ = corpus(tmp_path, gold, names).documents
