from itertools import combinations
from statistics import correlation, mean

import pytest

from doctriage_router.features import NAMES, label
from doctriage_shared.corpus import Corpus
from doctriage_shared.errors import UsageError
from doctriage_shared.jsonfiles import read_jsonl
from doctriage_shared.places import Places
from doctriage_trainer.synth import write_corpus
from doctriage_workers.readers.formats import read

COUNT = 300


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synth")
    write_corpus(folder, COUNT, 1)
    return Corpus(folder)


@pytest.fixture(scope="module")
def documents(corpus):
    """Each document's content, gold and known features."""
    known = {
        row["name"]: row["features"] for _, row in read_jsonl(corpus.folder / "features.jsonl")
    }
    return [
        (read(source.read(), source.format), corpus.gold[id].data, known[source.name])
        for id, source in corpus.documents.items()
    ]


def test_it_is_a_corpus_of_three_formats_from_recurring_senders(corpus):
    assert len(corpus.gold) == len(corpus.documents) == COUNT
    assert {source.format for source in corpus.documents.values()} == {".pdf", ".txt", ".md"}
    assert all(row.group == row.data["seller"] for row in corpus.gold.values())
    assert 10 < len({row.group for row in corpus.gold.values()}) < COUNT / 10


def test_gold_is_valid_unique_and_keeps_the_declared_sums(corpus):
    for row in corpus.gold.values():
        answer = corpus.task.typed(row.data)
        checks = corpus.task.checks(answer.data)
        assert not answer.problems
        assert len(checks) > 2
        assert all(check.holds for check in checks)
    assert len({row.data["document_number"] for row in corpus.gold.values()}) == COUNT


def test_gold_is_on_the_page_unless_it_must_be_computed(corpus, documents):
    for content, gold, features in documents:
        places = Places(content)
        for cell in corpus.task.cells(gold):
            name, value = cell.field.name, cell.value
            if value is None or (
                features["requires_calculations"] and name.endswith(("total", "amount"))
            ):
                continue
            # A description's second line comes after the figures of its first.
            for part in value.split() if name == "lines.description" else [value]:
                found = places.find(part, cell.field.kind)
                assert found and found[0].likeness == 1, (gold["document_number"], name, part)


def test_features_are_balanced_and_weakly_correlated(documents):
    columns = [[float(features[name]) for _, _, features in documents] for name in NAMES]
    assert all(0.15 < mean(column) < 0.4 for column in columns)
    assert max(abs(correlation(a, b)) for a, b in combinations(columns, 2)) < 0.45
    assert len({tuple(features.values()) for _, _, features in documents}) > COUNT / 3


@pytest.mark.parametrize("name", NAMES)
def test_the_labeller_finds_the_known_feature(documents, labels, name):
    pairs = zip(documents, labels, strict=True)
    assert mean(known[name] == found[name].present for (_, _, known), found in pairs) > 0.98


@pytest.fixture(scope="module")
def labels(documents):
    return [label(content) for content, _, _ in documents]


def test_the_same_seed_gives_the_same_bytes_and_a_smaller_count_a_prefix(corpus, tmp_path):
    write_corpus(tmp_path, 60, 1)
    whole = contents(corpus.folder)
    for path, data in contents(tmp_path).items():
        assert whole[path].startswith(data) if path.suffix == ".jsonl" else whole[path] == data


def test_another_seed_gives_new_documents_from_the_same_senders(corpus, tmp_path):
    write_corpus(tmp_path, 20, 2)
    other = Corpus(tmp_path)
    assert not other.gold.keys() & corpus.gold.keys()
    assert {row.group for row in other.gold.values()} <= {row.group for row in corpus.gold.values()}


def test_progress_is_reported_once_a_document(tmp_path):
    ticks = []
    write_corpus(tmp_path / "new" / "folder", 3, 0, lambda: ticks.append(1))
    assert len(ticks) == 3


def test_an_earlier_synthetic_corpus_is_replaced_whole(tmp_path):
    write_corpus(tmp_path / "used", 8, 0)
    write_corpus(tmp_path / "used", 3, 5)
    write_corpus(tmp_path / "fresh", 3, 5)
    assert contents(tmp_path / "used") == contents(tmp_path / "fresh")


@pytest.mark.parametrize("own", ["notes.txt", "task.json", "documents/scan.pdf"])
def test_a_folder_with_anything_else_is_refused_untouched(tmp_path, own):
    write_corpus(tmp_path, 2, 0)
    (tmp_path / own).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(UsageError, match="name a new or empty folder"):
        write_corpus(tmp_path, 2, 1)
    assert contents(tmp_path) == before


def test_gold_of_the_users_own_is_not_overwritten(tmp_path):
    (tmp_path / "gold.jsonl").write_text("mine")
    with pytest.raises(UsageError, match=r"holds gold\.jsonl"):
        write_corpus(tmp_path, 2, 0)
    assert (tmp_path / "gold.jsonl").read_text() == "mine"


def test_a_file_in_place_of_the_folder_is_a_usage_error(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(UsageError, match="cannot write a corpus"):
        write_corpus(tmp_path / "file", 2, 0)


def test_a_count_of_none_is_refused(tmp_path):
    with pytest.raises(UsageError, match="the count must be from 1"):
        write_corpus(tmp_path, 0, 0)
