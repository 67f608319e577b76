from functools import cache
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doctriage_shared.content import Content
from doctriage_shared.merging.opinions import Opinion
from doctriage_shared.spans.span import spans_of
from tests.unit.tasks.support import span_task, spans

TEXT = Content("Ada and Bo called the plan a very bad joke at the old mill.")
ADA, BO = (0, 3), (8, 10)


def merge(*markups, policy="default", skills=None, content=TEXT):
    task = span_task(targets=True, review={"merge": policy})
    reviews = [Opinion(f"r{n}", task.typed(spans(*marks)).data) for n, marks in enumerate(markups)]
    merged = task.merge(reviews, content, skills)
    assert merged == task.merge(reviews[::-1], content, skills)
    return merged


def simulate(count, seed):
    """Names among plain words, marked by one careful reviewer and three who miss, cut and err."""
    random = Random(seed)
    for _ in range(count):
        text, gold = "", []
        for _ in range(3):
            text += " ".join(random.sample(["saw", "the", "old", "mill", "near", "us"], 2)) + " "
            number = random.randrange(60)
            gold.append((len(text), len(text) + 8, "ABC"[number % 3], (0, 2)))
            text += f"Na{number:02} Bel "
        reviews = []
        for name, errs in enumerate([0.05, 0.35, 0.35, 0.35]):
            marks = [
                (start, end - 4 * (random.random() < errs), label, target)
                for start, end, true, target in gold
                for label in [random.choice("ABC") if random.random() < errs else true]
                if random.random() > errs
            ]
            reviews.append(Opinion(f"r{name}", spans(*marks)))
        yield Content(text), reviews, spans(*gold)


@cache
def learned():
    history = [(content, reviews) for content, reviews, _ in simulate(150, seed=0)]
    return span_task(targets=True).learn_reviewers(history)


@pytest.fixture(params=["vote", "learned"])
def skills(request):
    return learned() if request.param == "learned" else None


def test_learned_merge_beats_a_vote_on_new_documents():
    task = span_task(targets=True)

    def mistakes(skills):
        return sum(
            len(set(spans_of(task.merge(reviews, content, skills).data)) ^ set(spans_of(gold)))
            for content, reviews, gold in simulate(60, seed=1)
        )

    assert mistakes(learned()) < mistakes(None) / 3


def test_little_history_teaches_nothing_and_skills_for_other_classes_are_ignored():
    history = [(content, reviews) for content, reviews, _ in simulate(5, seed=0)]
    assert span_task().learn_reviewers(history) is None
    content, reviews = history[0]
    wider = span_task("ABCD", targets=True)
    assert wider.merge(reviews, content, learned()) == wider.merge(reviews, content)


def test_boundaries_alone_are_no_conflict(skills):
    data, conflicts = merge([(29, 42, "A", ADA)], [(34, 42, "A", (0, 7))], skills=skills)
    assert (len(data["spans"]), conflicts) == (1, ())
    assert not merge([(0, 10, "A")], [(0, 3, "A"), (8, 10, "A")], skills=skills).conflicts


def test_nested_spans_and_a_second_target_survive(skills):
    shared = [(27, 42, "A", ADA), (27, 42, "A", BO), (34, 37, "B", BO)]
    merged = merge(shared, shared, shared[:1] + shared[2:], skills=skills)
    assert merged == (spans(*shared), ())


@pytest.mark.parametrize(
    ("other", "said"),
    [
        ([], "nothing"),
        ([(34, 42, "B", ADA)], 'B aimed at "Ada"'),
        ([(34, 42, "A", BO)], 'A aimed at "Bo"'),
    ],
)
def test_two_reviewers_who_differ_in_substance_make_one_conflict(other, said):
    data, [conflict] = merge([(34, 42, "A", ADA)], other)
    assert (len(data["spans"]), conflict.path) == (1, ("spans", 0))
    assert conflict.text == f'"bad joke": 1 reviewer has A aimed at "Ada", 1 has {said}'


def test_majority_settles_a_span_its_class_and_its_boundaries():
    merged = merge([(29, 42, "A"), (0, 3, "C")], [(34, 42, "B")], [(34, 42, "A")])
    assert merged == (spans((34, 42, "A")), ())


def test_thesis_keeps_all_takes_the_longer_and_draws_the_class_by_its_seed():
    markups = [(29, 42, "A"), (0, 3, "C")], [(34, 42, "B")], [(34, 42, "B")]
    kept = merge(*markups, policy="thesis").data["spans"]
    assert [(span["start"], span["end"]) for span in kept] == [(0, 3), (29, 42)]
    policies = ({"label": "random", "seed": seed} for seed in range(20))
    assert {merge(*markups, policy=p).data["spans"][0]["label"] for p in policies} == {"A", "B"}


def test_policy_can_drop_the_unmatched_and_take_the_shorter():
    policy = {"unmatched": "drop", "fragment": "shorter"}
    merged = merge([(29, 42, "A"), (0, 3, "C")], [(34, 42, "A")], policy=policy)
    assert merged.data == spans((34, 42, "A"))
    assert [conflict.path for conflict in merged.conflicts] == [("spans",)]


MARK = st.builds(
    lambda start, length, label, target: (start, start + length, label, target),
    st.integers(0, 40),
    st.integers(1, 12),
    st.sampled_from("AB"),
    st.sampled_from([ADA, BO]),
)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(MARK, max_size=4), min_size=1, max_size=4), MARK, st.booleans())
def test_what_all_marked_is_kept_and_without_conflicts_most_back_every_span(markups, shared, learn):
    markups = [[*marks, shared] for marks in markups]
    data, conflicts = merge(*markups, skills=learned() if learn else None)
    assert span_task(targets=True).typed(data, TEXT).data == data
    assert any(map(spans_of(spans(shared))[0].agrees, spans_of(data)))
    for span in spans_of(data) if not conflicts else ():
        backers = sum(any(map(span.agrees, spans_of(spans(*marks)))) for marks in markups)
        assert 2 * backers > len(markups)
