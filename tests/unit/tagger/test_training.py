import json
import shutil
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from doctriage_shared.content import Content
from doctriage_shared.corpus import Corpus
from doctriage_shared.jsonfiles import write_jsonl
from doctriage_shared.meter import no_meter
from doctriage_shared.settings import Settings
from doctriage_shared.spans.span import Fragment, Span
from doctriage_trainer.spans.card import Card, Marked
from doctriage_trainer.spans.holdout import hold_out
from doctriage_trainer.spans.words import Words, sentence_cuts
from doctriage_workers.marked import read_marked
from tests.unit.tagger.support import TASK, command, sentences, write_corpus


def test_a_random_encoder_learns_to_find_class_and_link(model, tmp_path, capsys):
    unseen = write_corpus(tmp_path / "unseen", sentences(40, seed=1) + sentences(5, seed=0))
    capsys.readouterr()
    assert command("spans", "measure", unseen, "--model", model, "--json") == 0
    out, err = capsys.readouterr()
    stages = json.loads(out)
    assert min(stages[name] for name in ("finding", "classing", "linking", "triples")) > 0.9
    assert stages["texts"] <= 40
    assert "left out, as the tagger was trained on them" in err


def test_a_model_is_saved_as_data_only(model):
    assert {file.suffix for file in model.iterdir()} == {".json", ".safetensors"}


def test_a_task_without_targets_trains_from_reviews_alone(encoder, tmp_path, capsys):
    corpus = write_corpus(tmp_path / "c", sentences(40, 0), {"spans": {"classes": ["POS", "NEG"]}})
    gold = [json.loads(line) for line in (corpus / "gold.jsonl").read_text().splitlines()]
    (corpus / "gold.jsonl").unlink()
    write_jsonl(corpus / "reviews.jsonl", (row | {"reviewer": r} for row in gold for r in "ab"))
    options = ("--out", tmp_path / "m", "--encoder", encoder, "--epochs", 1, "--json")
    assert command("spans", "train", corpus, *options) == 0
    held_out = json.loads(capsys.readouterr().out)["held_out"]
    assert (held_out["texts"], held_out["linking"]) == (4, None)


@pytest.mark.parametrize(
    ("marks", "counts"),
    [("gold", [[0], [1]]), ("merged", [[1], [1]]), ("unmerged", [[1, 1, 0]] * 2)],
)
def test_marks_come_from_gold_or_from_reviews(tmp_path, marks, counts):
    corpus = write_corpus(tmp_path / "c", [("Ada is awful", []), ("Bob is awful", [])])
    write_jsonl(corpus / "gold.jsonl", [{"id": "t0", "data": {"spans": []}}])
    given = dict.fromkeys("ab", ({"start": 7, "end": 12, "label": "NEG"},)) | {"c": ()}
    rows = ((id, name, spans) for id in ("t0", "t1") for name, spans in given.items())
    write_jsonl(
        corpus / "reviews.jsonl",
        ({"id": i, "reviewer": r, "data": {"spans": s}} for i, r, s in rows),
    )
    marked, _ = read_marked(Corpus(corpus), marks, Settings.from_environment(), no_meter)
    assert [list(map(len, each.markups)) for each in marked] == counts


def test_groups_and_equal_texts_are_held_out_whole():
    marked = [Marked(Content(f"text {n}"), [[]], str(n // 5)) for n in range(100)]
    marked += [Marked(Content(f"TEXT  {n}!"), [[]]) for n in range(100)]
    rest, held = hold_out(marked, 0.1, seed=3)
    numbers = [{int(m.content.text[4:].strip(" !")) // 5 for m in side} for side in (rest, held)]
    assert len(held) == 20
    assert numbers[0].isdisjoint(numbers[1])


@given(st.text("ab .好", max_size=300), st.integers(16, 40))
def test_windows_fit_and_give_each_word_one_vector(text, size):
    offsets = [(at, at + 1) for at, character in enumerate(text) if character != " "]
    words = Words(text, range(len(offsets)), offsets)
    words.part_at(sentence_cuts(text, 40))
    windows = list(words.windows(size))
    assert [word for window in windows for word in window.own] == list(range(len(words)))
    assert all(words.tokens(each.words) <= size for each in windows)
    assert all(set(each.own) <= set(each.words) for each in windows)
    spelt = "".join(text[start:end] for start, end in zip(words.starts, words.ends, strict=True))
    assert spelt == text.replace(" ", "")


def test_parts_end_with_sentences_and_not_with_initials():
    text = "No. Yes! So says A. B. Smith, at some length. 好。 End"
    cuts = [*sentence_cuts(text, 12), len(text)]
    parts = [text[start:end].strip() for start, end in pairwise(cuts)]
    assert parts == ["No. Yes!", "So says A. B. Smith, at some length.", "好。 End"]


def test_a_target_outside_the_window_teaches_no_link():
    pytest.importorskip("torch")
    from doctriage_trainer.spans.heads import truth_of

    words = Words("a b c d", range(4), [(0, 1), (2, 3), (4, 5), (6, 7)])
    spans = [Span(Fragment(2, 5), "A", Fragment(0, 1))]
    card = Card("", ["A"], targets=True)
    cut, whole = (truth_of([spans, []], words, at, card) for at in (range(2, 4), range(4)))
    assert (cut.tags[:, 0].tolist(), cut.links) == ([[0.5, 0], [0, 0]], [])
    assert [(link.fragment, link.aimed.tolist()) for link in whole.links] == [
        (range(1, 3), [1, 0, 0, 0])
    ]


@pytest.fixture
def refusal(corpus, encoder, tmp_path, capsys):
    def refusal(*options, corpus=corpus):
        given = ("--out", tmp_path / "out", "--encoder", encoder, *options)
        assert command("spans", "train", corpus, *given) == 2
        return capsys.readouterr().err

    return refusal


def test_wrong_use_is_refused_with_its_cause(refusal, model, encoder, tmp_path):
    record = {"schema": {"type": "object", "properties": {"total": {"type": "number"}}}}
    assert "is not empty" in refusal("--out", model)
    assert 'has no "spans"' in refusal(corpus=write_corpus(tmp_path / "a", [], record))
    assert "has no marked texts" in refusal(corpus=write_corpus(tmp_path / "b", [], TASK))
    assert "too few" in refusal(corpus=write_corpus(tmp_path / "c", sentences(1, 0)))
    assert "add reviews.jsonl" in refusal("--marks", "merged")
    assert "not a named-entity model" in refusal("--ner", encoder)


def test_pickled_weights_are_never_loaded(refusal, encoder, tmp_path):
    import safetensors.torch
    import torch

    pickled = shutil.copytree(encoder, tmp_path / "pickled")
    weights = safetensors.torch.load_file(pickled / "model.safetensors")
    torch.save(weights, pickled / "pytorch_model.bin")
    (pickled / "model.safetensors").unlink()
    assert "as safetensors" in refusal("--encoder", pickled)


def test_without_the_extra_the_message_names_it(refusal, monkeypatch):
    monkeypatch.setattr("doctriage_trainer.spans.card.find_spec", lambda name: None)
    assert "doctriage[spans]" in refusal()
