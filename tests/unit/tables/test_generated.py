import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doctriage_shared.content import Content
from doctriage_workers.extractors.extractor import Solved
from doctriage_workers.readers.formats import read as read_file
from tests.unit.tables.domains import DOMAINS
from tests.unit.tables.layouts import generate, task_of
from tests.unit.tables.support import INVOICE, lessons_from, read


# The later kinds have many headings that only gold can explain.
@pytest.mark.parametrize("domain", DOMAINS[:9], ids=lambda domain: domain.name)
def test_generated_layouts_are_read(domain):
    task, scores = task_of(domain), []
    for seed in range(12):
        sample = generate(domain, seed)
        found = read(task, read_file(sample.data, sample.format))
        scores.append(task.score({"rows": found.rows}, {"rows": sample.rows}).value)
    assert sum(scores) / len(scores) >= 0.97


@pytest.mark.parametrize("valign", ["top", "middle", "bottom"])
def test_wrapped_text_joins_its_figures_wherever_they_stand_in_the_row(valign):
    style = {"form": "table", "font": "Helvetica", "padding": 0.7, "wrap": 22, "valign": valign}
    sample = generate(DOMAINS[0], 1, count=30, **style)
    assert read(task_of(DOMAINS[0]), read_file(sample.data, sample.format)).rows == sample.rows


PIECES = ["Qty", "Description", "Total", "Amount", "Price:", "Unit price", "Page 1 of 9", "Item"]
PIECES += ["2", "3x", "10.50", "²", "$", "-", "|", "\t", ":", "/", ";", "....", "2025-01-14", "**"]
PIECES += [" ", "  ", "     ", "\n", "\n", "\n\n", "Oak shelf", "(", "Qty / Price", "#", "9" * 50]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=60))
def test_any_text_gives_rows_from_its_own_lines(pieces):
    content = Content("".join(pieces))
    found = read(INVOICE, content)
    assert found.lines <= set(range(len(content.lines)))
    assert bool(found.lines) >= bool(found.rows)


@pytest.mark.parametrize("domain", DOMAINS, ids=lambda domain: domain.name)
def test_mangled_documents_can_be_read_and_learned_from(domain):
    task = task_of(domain)
    for seed in range(8):
        rng, sample = random.Random(seed), generate(domain, seed, count=6, font=None)
        lines = [line[rng.choice([0, 0, 3]) :] for line in sample.data.decode().split("\n")]
        content = Content("\n".join(rng.sample(lines, len(lines)) if seed % 3 else lines))
        lessons = lessons_from(task, [Solved(content, {"rows": sample.rows})])
        assert len(read(task, content, lessons=lessons).rows) <= len(lines)
