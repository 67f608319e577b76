from datetime import date

import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from doctriage_shared.values import Ambiguous, BadValue, Conventions, find_dates, parse_date

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
LOCALES = [
    "en_US",
    "en_GB",
    "de_DE",
    "de_AT",
    "fr_FR",
    "es_ES",
    "it_IT",
    "nl_NL",
    "pl_PL",
    "pt_BR",
    "ru_RU",
    "sv_SE",
    "ja_JP",
]
DAYS = st.dates(date(1970, 1, 1), date(2068, 12, 31))


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-27",
        "20240327",
        "2024-03-27T10:00:00Z",
        "27/03/2024",
        "03/27/24",
        "27 / 03 / 2024",
        "27 03 2024",
        "27–03–2024",
        "27. 3. 2024",
        "27/03/2024 11:05:16 PM",
        "27/03/2024-13:30",
        "27-MAR-24",
        "Wednesday, March 27th, 2024",
        "the 27th day of March, 2024",
        "27. März 2024",
        "27 Mrz 2024",
        "27 de marzo de 2024",
        "27 marca 2024 r.",
        "«27» марта 2024 г.",
        "2024. március 27.",
        "2024年3月27日",
        "令和6年3月27日",
    ],
)
def test_a_day_is_read_however_it_is_spelt(written):
    assert parse_date(written) == "2024-03-27"


@pytest.mark.parametrize(
    "written",
    ["2023-02-29", "31/04/2025", "June 2025", "1-5 March 2025", "1.2.2025 - 3.2.2025", "soon"],
)
def test_what_is_not_one_calendar_day_is_invalid(written):
    with pytest.raises(BadValue) as raised:
        parse_date(written)
    assert raised.value.code == "invalid"


def test_the_order_of_day_and_month_is_never_guessed():
    with pytest.raises(Ambiguous, match="2025-06-05 or 2025-05-06"):
        parse_date("05/06/2025")


@pytest.mark.parametrize(
    ("text", "locale", "day"),
    [
        ("", "en_GB", "2025-06-05"),
        ("", "en_US", "2025-05-06"),
        ("due 19/06/2025", None, "2025-06-05"),
        ("due 06/19/2025", None, "2025-05-06"),
    ],
)
def test_the_document_or_the_locale_settles_the_order(text, locale, day):
    assert parse_date("05/06/2025", Conventions(text, locale).day_first) == day


def test_english_without_a_country_settles_no_order():
    assert Conventions("", "en").day_first is None


def test_dots_mean_that_the_day_comes_first():
    assert parse_date("05.06.2025") == "2025-06-05"


@pytest.mark.parametrize("text", ["2 Set 15,00", "192.168.10.12", "10:12:25", "1.2.3.4"])
def test_other_figures_are_not_dates(text):
    assert not list(find_dates(text))


@seeded
@given(DAYS, st.sampled_from(LOCALES), st.sampled_from(["short", "medium", "long", "full"]))
def test_a_day_as_any_locale_prints_it_is_read_with_that_locale(day, locale, length):
    written = format_date(day, length, locale)
    assert parse_date(written, Conventions("", locale).day_first) == day.isoformat()


@seeded
@given(DAYS, st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%y"]))
def test_without_a_locale_the_true_day_is_among_the_readings(day, pattern):
    (found,) = find_dates(f"Paid on {day.strftime(pattern)}, with thanks")
    assert day.isoformat() in found.readings


@seeded
@given(st.text("0123456789./- :,年月日MarT", max_size=16))
def test_any_text_gives_a_real_day_or_a_clear_problem(text):
    try:
        assert date.fromisoformat(parse_date(text))
    except BadValue as problem:
        assert str(problem).startswith(("is not", "could be"))
