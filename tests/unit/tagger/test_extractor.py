import shutil

import pytest

from doctriage_router.features import label
from doctriage_shared.content import Content
from doctriage_shared.errors import UsageError
from doctriage_shared.jsonfiles import write_jsonl
from doctriage_shared.records import Confidence, Example, Extraction, Policy, Rung
from doctriage_shared.settings import Settings
from doctriage_shared.spans.span import spans_of
from doctriage_shared.tasks.load import load_task
from doctriage_trainer.fit import fit
from doctriage_trainer.predict import predict
from doctriage_workers.extractors.extraction import run_extractor
from doctriage_workers.extractors.extractor import Job, Solved
from doctriage_workers.extractors.registry import make_extractor
from doctriage_workers.lessons import teach
from tests.unit.tagger.support import command, sentences, write_corpus, write_encoder

TEXT = "so so so so so so so Ada calls Cyrus rather dim ."


def quoted(data, text):
    return [(s.fragment.of(text), s.label, s.target and s.target.of(text)) for s in spans_of(data)]


def extractor(folder):
    return make_extractor(f"tagger:{folder}", Settings.from_environment())


def test_an_answer_has_a_chance_for_each_span(tagger, task):
    made = run_extractor(tagger, Job(task, Content(TEXT)))
    assert quoted(made.data, TEXT) == [("rather dim", "NEG", "Cyrus")]
    assert len(made.confidence.spans) == 1
    assert made.confidence.spans[0] > 0.5 > made.confidence.missed


def test_a_long_article_is_read_to_its_end(tagger, task):
    marked = sentences(150, seed=2)
    text = "\n".join(text for text, _ in marked)
    made = run_extractor(tagger, Job(task, Content(text)))
    wanted = [each for text, spans in marked for each in quoted({"spans": spans}, text)]
    assert quoted(made.data, text) == wanted


def test_a_word_has_its_vector_from_the_middle_of_a_window(model):
    import torch

    from doctriage_trainer.spans.tagger import load_tagger

    encoder = load_tagger(model).encoder
    words = encoder.words(" ".join(text for text, _ in sentences(20, seed=5)))
    [vectors], passages = encoder.read([words]), encoder.passages(words)
    assert len(passages) > 3
    for passage in passages:
        (_, (window, own)), [alone] = passage, encoder.encode([passage])
        expected = alone[own.start - window.start : own.stop - window.start]
        assert torch.allclose(vectors[own.start : own.stop].float(), expected, atol=0.2)


@pytest.mark.parametrize("text", ["\u200b", "[SEP] [CLS]", "a" * 5000, "👩‍👩‍👧 好\r\n\0 awful"])
def test_odd_text_gets_a_valid_answer(tagger, task, text):
    assert run_extractor(tagger, Job(task, Content(text))).problems == ()


def test_targets_given_with_the_document_are_the_only_ones(model, corpus, triage, tmp_path):
    rows = {"a": ["ADA", "Zoe"], "b": [], "c": None, "d": "Ada"}
    batch = tmp_path / "batch.jsonl"
    write_jsonl(batch, ({"id": k, "text": TEXT, "candidate_targets": v} for k, v in rows.items()))
    options = ("--task", corpus / "task.json", "--extractor", f"tagger:{model}")
    assert command("run", batch, *options) == 1
    found = {result.names[0]: result for result in triage.export(all=True)}
    assert {each[2] for each in quoted(found["a"].data, TEXT)} <= {"Ada"}
    assert {each[2] for each in quoted(found["b"].data, TEXT)} <= {None}
    assert quoted(found["c"].data, TEXT) == [("rather dim", "NEG", "Cyrus")]
    assert "must be a list of names" in found["batch.jsonl:4"].reasons[0]


def test_a_named_entity_model_proposes_whole_names(tmp_path):
    pytest.importorskip("transformers")
    from doctriage_trainer.spans.names import NameFinder

    model, vocabulary = write_encoder(tmp_path, ["O", "B-PER", "I-PER"])
    embeddings = model.bert.embeddings.word_embeddings.weight.data
    embeddings.zero_()[:, 0] = 9
    for token, kind in {"council": 1, "town": 2}.items():
        embeddings[vocabulary[token], [0, kind]] = embeddings.new_tensor([0, 9])
    model.classifier.weight.data.zero_().fill_diagonal_(1)
    model.save_pretrained(tmp_path)
    text = "the council town council met in town"
    found = NameFinder(str(tmp_path)).find(text)
    assert [name.of(text) for name in found] == ["council town", "council", "town"]


def test_lessons_teach_a_new_word_to_another_worker(model, tagger, task):
    marked = sentences(400, seed=3, words={"POS": ["splendid"], "NEG": ["dire"]})
    lessons = tagger.learn(task, [Solved(Content(t), {"spans": spans}) for t, spans in marked])
    text = TEXT.replace("rather dim", "dire")
    before, after = (
        run_extractor(extractor(model), Job(task, Content(text), lessons=each)).data
        for each in (None, lessons)
    )
    assert quoted(after, text) == [("dire", "NEG", "Cyrus")] != quoted(before, text)


def test_its_own_training_texts_neither_calibrate_nor_pass(tagger, task):
    (old, spans), (new, _) = sentences(1, seed=0)[0], sentences(1, seed=9)[0]
    made = run_extractor(tagger, Job(task, Content(old.upper())))
    assert ([problem.code for problem in made.problems], made.confidence) == (["trained_on"], None)
    examples = [
        Example(text, Content(text), {}, {made.extractor: made}, {"spans": spans}, turn=turn)
        for turn, text in enumerate([old, new])
    ]
    taught = teach([tagger], task, examples)
    assert [list(each.extractions) for each in taught.examples] == [[], [made.extractor]]
    assert tagger.learn(task, [Solved(Content(old), {"spans": spans})]) is None


def test_evaluate_refuses_the_training_corpus(model, corpus, home, capsys):
    assert command("evaluate", corpus, "--extractor", f"tagger:{model}", "--json") == 2
    assert "trained on all of these documents" in capsys.readouterr().err


def test_stated_chances_decide_what_is_easy(task):
    ladder, span = [Rung("t")], {"start": 0, "end": 4, "label": "POS"}

    def example(number, spans, chance, right):
        content = Content(f"text {number}")
        stated = Confidence((chance,) * len(spans), 0.01 if spans else 1 - chance)
        made = {"t": Extraction("t", {"spans": spans}, confidence=stated)}
        gold = spans if right else [span | {"label": "NEG"}]
        return Example(str(number), content, label(content), made, {"spans": gold}, turn=number)

    kinds = [(spans, *each) for spans in ([], [span]) for each in ((0.97, True), (0.6, False))]
    model = fit(task, ladder, Policy(), [example(n, *kinds[n % 4]) for n in range(240)])
    judged = [predict(task, ladder, Policy(), model, example(999, *kind)) for kind in kinds]
    assert [round(each.p_easy) for each in judged] == [1, 0, 1, 0]
    assert model.accepts


def test_replay_accepts_what_the_tagger_knows(model, task, triage, tmp_path):
    words = {"POS": ["splendid", "very wise"] * 5, "NEG": ["awful"] * 9 + ["in town"]}
    marked = sentences(90, seed=4, words=words)
    stream = write_corpus(tmp_path / "stream", marked)
    assert command("replay", stream, "--extractor", f"tagger:{model}", "--max-error", 0.2) == 0
    accepted = [result for result in triage.export() if result.state == "accepted"]
    gold = {f"t{number}": {"spans": spans} for number, (_, spans) in enumerate(marked)}
    wrong = sum(task.score(each.data, gold[each.names[0]]).level != "easy" for each in accepted)
    assert 10 < len(accepted) < 80
    assert wrong <= 0.2 * len(accepted)


def test_a_folder_that_cannot_serve_is_refused(model, tagger, task, tmp_path):
    with pytest.raises(UsageError, match="not a trained tagger"):
        extractor(tmp_path)
    with pytest.raises(UsageError, match="trained for the classes POS, NEG"):
        tagger.check(load_task("manipulation"))
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / "heads.safetensors").write_bytes(b"half")
    with pytest.raises(UsageError, match="missing or damaged"):
        extractor(copy).extract(Job(task, Content(TEXT)))


def test_a_replaced_tagger_does_not_answer_under_the_old_version(model, task, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    old = extractor(copy)
    shutil.rmtree(copy)
    corpus = write_corpus(tmp_path / "corpus", sentences(20, seed=6))
    assert command("spans", "train", corpus, "--out", copy, "--encoder", model, "--epochs", 1) == 0
    assert extractor(copy).rung.version != old.rung.version
    with pytest.raises(UsageError, match="has been replaced"):
        old.extract(Job(task, Content(TEXT)))
