import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doctriage_shared.content import Content, Page
from doctriage_shared.errors import Outage
from doctriage_shared.tasks.load import parse_task
from doctriage_workers.extractors.hosted.parts import MAX_PART_IMAGES, Cutter
from tests.provider import Failure, Say
from tests.unit.extractors.support import NUMBER, TEXT, Ledger, codes, table_of, task_of

TRIPS = task_of(
    {"carrier": TEXT, "total": NUMBER, "trips": table_of(unit=TEXT, place=TEXT, miles=NUMBER)}
)
SMALL = {"max_output_tokens": 1_200}
COLUMNS = "No.   Place   Miles"
ROW = re.compile(r"^\d+ +(\w+) +([\d.]+)$")


def log(units, gap="   "):
    """A mileage log and its rows. `units` holds each unit's distances."""
    lines, rows = ["Carrier: Northwind", COLUMNS.replace("   ", gap)], []
    for unit, distances in enumerate(units):
        lines.append(f"Unit U{unit}")
        for number, miles in enumerate(distances):
            lines.append(gap.join((str(number), f"P{miles}", f"{miles}.5")))
            rows.append({"unit": f"U{unit}", "place": f"P{miles}", "miles": miles + 0.5})
    return "\n".join(lines), rows


def read_log(asked):
    """A model that knows a row's unit only from a heading that it is shown."""
    unit, trips = None, []
    for line in asked.turns[-1].splitlines():
        if line.startswith("Unit "):
            unit = line[5:]
        elif row := ROW.match(line):
            trips.append({"unit": unit, "place": row[1], "miles": row[2]})
    return {"carrier": "Northwind" if "Northwind" in asked.turns[-1] else None, "trips": trips}


@pytest.mark.parametrize("gap", ["   ", " "])
def test_long_table_is_joined_with_its_group_headings(extract, provider, gap):
    text, rows = log([range(70), range(100, 103), range(200, 250)], gap)
    provider.answer = read_log
    extraction = extract(text, TRIPS, settings=SMALL)
    assert extraction.data == {"carrier": "Northwind", "total": None, "trips": rows}
    assert not extraction.problems
    assert len(provider.asked) > 4
    assert all(COLUMNS.replace("   ", gap) in asked.turns[-1] for asked in provider.asked)


def test_rows_that_the_document_repeats_are_all_kept(extract, provider):
    text, rows = log([[7] * 60])
    provider.answer = read_log
    extraction = extract(text, TRIPS, settings=SMALL)
    assert (extraction.data["trips"], extraction.problems) == (rows, ())


def test_row_repeated_from_the_context_is_not_doubled(extract, provider):
    text, rows = log([range(60)])
    last = []

    def echo(asked):
        trips = last + read_log(asked)["trips"]
        last[:] = trips[-1:]
        return {"trips": trips}

    provider.answer = echo
    extraction = extract(text, TRIPS, settings=SMALL | {"concurrency": 1})
    assert (extraction.data["trips"], extraction.problems) == (rows, ())


def in_two_parts(extract, provider, text, task, first, second):
    provider.script += [Failure(400, "Over the context window."), first, second]
    return extract(text, task)


def test_record_that_runs_over_the_cut_is_completed(extract, provider):
    task = task_of({"claims": table_of(number=TEXT, note=TEXT, paid=NUMBER)})
    begun = {"number": "C-17", "note": "Gate hit", "paid": None}
    whole = {"number": "C-17", "note": "Gate hit while parking", "paid": "80"}
    text = "C-17  Gate hit\nwhile parking  80"
    extraction = in_two_parts(
        extract, provider, text, task, {"claims": [begun]}, {"claims": [whole]}
    )
    assert (extraction.data, extraction.problems) == ({"claims": [whole | {"paid": 80}]}, ())
    assert '"note":"Gate hit"' in provider.asked[-1].turns[-1]


def test_group_that_runs_over_the_cut_stays_one_group(extract, provider):
    task = task_of({"units": table_of(name=TEXT, trips=table_of(place=TEXT))})

    def unit(name, *places):
        return {"name": name, "trips": [{"place": place} for place in places]}

    first, second = [unit("A", "Oslo")], [unit("A", "Rome"), unit("B", "Bern")]
    extraction = in_two_parts(
        extract, provider, "A Oslo\nRome B Bern", task, {"units": first}, {"units": second}
    )
    assert extraction.data == {"units": [unit("A", "Oslo", "Rome"), unit("B", "Bern")]}


@pytest.mark.parametrize(
    ("second", "total", "problems"),
    [
        ({"total": "1,200.00"}, 1200, []),
        ({"total": "N/A"}, 1200, []),
        ({"total": "3400"}, 3400, ["parts_differ"]),
        ({"trips": "many"}, 1200, ["invalid"]),
        ({"error": "busy"}, 1200, ["invalid"]),
        (Say("No.", "refused"), 1200, ["refused"]),
    ],
)
def test_parts_that_disagree_or_fail_are_a_problem(extract, provider, second, total, problems):
    extraction = in_two_parts(extract, provider, "a\nb", TRIPS, {"total": "1200"}, second)
    assert (extraction.data["total"], codes(extraction)) == (total, problems)


def test_span_task_with_nothing_marked_in_any_part_is_whole(extract, provider):
    task, nothing = parse_task({"spans": {"classes": ["blame"]}}, "opinions"), {"spans": []}
    extraction = in_two_parts(extract, provider, "Rain.\nSun.", task, nothing, nothing)
    assert (extraction.data, extraction.problems) == (nothing, ())


@pytest.mark.parametrize(
    "overflow", [Say('{"trips": []}', "cut_off"), Failure(400, "The input token count exceeds it.")]
)
def test_part_that_overflows_is_split_and_asked_again(extract, provider, overflow):
    text, rows = log([range(100)])
    provider.answer = lambda asked: overflow if asked.document.count("\n") > 20 else read_log(asked)
    extraction = extract(text, TRIPS)
    assert (extraction.data["trips"], extraction.problems) == (rows, ())
    assert len(provider.asked) <= 12


def test_model_that_is_always_cut_off_costs_a_few_calls(extract, provider):
    provider.answer = lambda asked: Say('{"trips": [', "cut_off")
    assert codes(extract(log([range(5_000)])[0], TRIPS)) == ["cut_off", "incomplete"]
    assert len(provider.asked) <= 8


def test_document_past_the_limit_is_refused_without_a_call(extract, provider):
    assert codes(extract(log([range(11_000)])[0], TRIPS, settings=SMALL)) == ["too_long"]
    assert not provider.asked


def test_outage_midway_repeats_no_paid_call(extract, provider):
    text, rows = log([range(100)])
    provider.answer = lambda asked: Failure(503) if len(provider.asked) == 3 else read_log(asked)
    ledger = Ledger()
    with pytest.raises(Outage):
        extract(text, TRIPS, settings=SMALL, pay=ledger)
    assert extract(text, TRIPS, settings=SMALL, pay=ledger).data["trips"] == rows
    assert len(provider.asked) == len(ledger) + 1


def test_parts_of_a_plain_table_are_asked_at_once_and_each_paid_once(extract, provider):
    text, rows = log([range(70), range(100, 103), range(200, 290)])
    provider.answer, provider.delay = read_log, 0.2
    extraction = extract(text, TRIPS, settings=SMALL | {"concurrency": 4})
    assert (extraction.data["trips"], extraction.problems) == (rows, ())
    assert 1 < provider.most_at_once <= 4
    assert len(provider.asked) == len({asked.document for asked in provider.asked})


@pytest.mark.parametrize("guess", [None, "U9"])
def test_part_that_needed_the_row_before_it_is_asked_again_with_it(extract, provider, guess):
    text, rows = log([range(300)])

    def forgetful(asked):
        knows = "Unit U0" in asked.document or '"unit":"U0"' in asked.turns[-1]
        trips = read_log(asked)["trips"]
        return {"trips": [trip | {"unit": "U0" if knows else guess} for trip in trips]}

    provider.answer = forgetful
    extraction = extract(text, TRIPS, settings=SMALL | {"concurrency": 3})
    assert (extraction.data["trips"], extraction.problems) == (rows, ())
    assert len(provider.asked) == len({asked.document for asked in provider.asked}) + 3


def test_records_of_several_lines_are_asked_in_turn(extract, provider):
    text = "".join(f"{n}   P{n}   {n}.5\nby way of the old road\n" for n in range(100))
    provider.answer = read_log
    assert len(extract(text, TRIPS, settings=SMALL).data["trips"]) == 100
    assert ["<items-" in asked.turns[-1] for asked in provider.asked].count(False) == 1


def test_long_scan_is_cut_between_pages_and_shows_each_once():
    page = "Smudged\n1   Oslo   2.5\n2   Rome   3.5\n"
    pages = tuple(Page(number * len(page), 600, 800, poor=True) for number in range(30))
    cutter = Cutter(Content(page * 30, pages), 8_000)
    shown = [cutter.poor_pages(part) for part in cutter.plan()]
    assert [number for numbers in shown for number in numbers] == list(range(30))
    assert max(map(len, shown)) <= MAX_PART_IMAGES


_LINES = ["", " ", "\r", "Unit 7", COLUMNS, "1   Oslo   2.5", "Some words. " * 120, "字" * 1_500]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(_LINES), max_size=40).map("\n".join), st.integers(1, 300))
def test_parts_and_their_halves_cover_the_text_exactly(text, tokens):
    cutter = Cutter(Content(text), tokens)
    parts = [half for part in cutter.plan() for half in cutter.halves(part) or [part]]
    assert "".join(map(cutter.text, parts)) == text
    for part in parts:
        assert set(cutter.outline.headings_before(part.first)) <= {*text, "\n"}


def test_repeated_row_is_kept_when_most_of_its_values_come_from_a_heading(extract, provider):
    task = task_of({"trips": table_of(unit=TEXT, year=TEXT, miles=TEXT)})
    part = {"trips": [{"unit": "U1", "year": "2024", "miles": "7.5"}]}
    text = "U1 2024\nOslo   Rome   7.5\nOslo   Rome   7.5\n\n"
    extraction = in_two_parts(extract, provider, text, task, part, part)
    assert (extraction.data["trips"], extraction.problems) == (part["trips"] * 2, ())


def test_part_is_shown_the_top_the_columns_and_only_the_open_group():
    outline = Cutter(Content(log([range(30)] * 3)[0]), None).outline
    assert outline.headings_before(50).splitlines() == ["Carrier: Northwind", COLUMNS, "Unit U1"]
