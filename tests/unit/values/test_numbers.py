from decimal import Decimal

import pytest
from babel.numbers import format_currency, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from doctriage_shared.values import Ambiguous, BadValue, Conventions, find_numbers, parse_number

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
LOCALES = ["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "nl_NL", "pl_PL", "ru_RU", "sv_SE", "pt_BR"]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("41,80", 41.8),
        ("GBP2,310.75", 2310.75),
        ("0,00 zł", 0),
        ("7.450,25 €", 7450.25),
        ("7 450,25", 7450.25),
        ("7\u202f450,25", 7450.25),
        ("CHF 7'450.25", 7450.25),
        ("₹ 9,87,654.00", 987654),
        ("1.234.567", 1234567),
        ("0,125", 0.125),
        ("$.50", 0.5),
        ("Fr. 12.50", 12.5),
        ("12,-", 12),
        ("12,50 €/m2", 12.5),
        ("１２３", 123),
        ("١٢٣٫٤٥", 123.45),
        ("1e3", 1000),
    ],
)
def test_any_grouping_mark_or_currency_is_read(written, value):
    assert parse_number(written) == value


@pytest.mark.parametrize("written", ["(5.20)", "5,20-", "−5.20", "-€5.20", "€ -5,20", "▲5.20"])
def test_accountants_negatives_keep_their_sign(written):
    assert parse_number(written) == -5.2


@pytest.mark.parametrize(
    "written",
    [
        "#DIV/0!",
        "Err:502",
        "7 or 8",
        "NaN",
        "inf",
        "3-5",
        "1/2",
        "2.5M",
        "3 Mio",
        "<5",
        "1,2,3",
        "9" * 50,
    ],
)
def test_what_is_not_one_number_is_invalid(written):
    with pytest.raises(BadValue) as raised:
        parse_number(written)
    assert raised.value.code == "invalid"


def test_three_figures_after_one_mark_are_never_guessed():
    with pytest.raises(Ambiguous, match=r"2\.3450 or 2345"):
        parse_number("2,345")


@pytest.mark.parametrize(
    ("text", "locale", "value"),
    [
        ("", "de_DE", 2345),
        ("", "en_US", 2.345),
        ("Summe 19,90", None, 2345),
        ("Sum 19.90", None, 2.345),
        ("19,90 and 5,00", "en_US", 2345),
    ],
)
def test_the_document_and_then_the_locale_settle_the_decimal_mark(text, locale, value):
    assert parse_number("2.345", Conventions(text, locale).decimal) == value


@pytest.mark.parametrize(("text", "locale"), [("19,90", "en_US"), ("19,90 and 5.00", None)])
def test_clues_that_disagree_settle_nothing(text, locale):
    assert Conventions(text, locale).decimal is None


def test_figures_a_space_apart_are_found_whole_and_in_parts():
    assert [each.readings for each in find_numbers("2 150.00")] == [(2150,), (2,), (150,)]


def test_a_dash_between_words_is_no_minus():
    assert [each.readings for each in find_numbers("Item A-4 - 20.00")] == [(4,), (20,)]


@seeded
@given(st.integers(-(10**11), 10**11), st.sampled_from(LOCALES))
def test_money_as_any_locale_prints_it_is_read_without_the_locale(cents, locale):
    assert parse_number(format_currency(Decimal(cents) / 100, "EUR", locale=locale)) == cents / 100


@seeded
@given(st.integers(0, 10**9), st.sampled_from(LOCALES))
def test_a_number_is_right_with_its_locale_and_never_wrong_without(thousandths, locale):
    written = format_decimal(Decimal(thousandths) / 1000, locale=locale)
    assert parse_number(written, Conventions("", locale).decimal) == thousandths / 1000
    assert thousandths / 1000 in next(find_numbers(written)).readings


@seeded
@given(st.text("0123456789.,'-−() €$e%²٣", max_size=14))
def test_any_text_gives_a_number_or_a_clear_problem(text):
    assert all(each.start < each.end and each.readings for each in find_numbers(text))
    try:
        assert abs(parse_number(text)) >= 0
    except BadValue as problem:
        assert str(problem).startswith(("is not", "could be"))


@pytest.mark.parametrize("written", ["5.00 CR", "5.00CR", "Cr. 5.00", "$5.00 DR", "5 (credit)"])
def test_a_credit_or_debit_mark_leaves_the_sign_open(written):
    with pytest.raises(Ambiguous, match=r"could be 5(\.00)? or -5"):
        parse_number(written)


def test_a_mark_is_no_doubt_beside_a_sign_or_a_zero_or_inside_a_currency():
    written = ["-5.00 CR", "+5.00 CR", "0.00 CR", "5.00 CRC", "IDR 5"]
    assert [parse_number(each) for each in written] == [-5, 5, 0, 5, 5]


def test_both_numbers_that_an_ambiguity_offers_can_be_typed_back():
    with pytest.raises(Ambiguous, match=r"could be 1\.2340 or 1234: write one of them"):
        parse_number("1,234")
    assert (parse_number("1.2340"), parse_number("1234")) == (1.234, 1234)


@pytest.mark.parametrize("written", ["Sub-total 5.00", "5.00 EUR - paid", "(net) 5.00 (EUR)"])
def test_a_hyphen_or_bracket_among_words_is_no_minus(written):
    assert parse_number(written) == 5


@pytest.mark.parametrize("written", ["$5K", "5B", "$5MM"])
def test_a_scaled_figure_is_never_taken_at_face_value(written):
    with pytest.raises(BadValue):
        parse_number(written)


def test_full_width_figures_are_found_whole_and_a_spreadsheet_s_error_is_no_zero():
    assert [found.readings for found in find_numbers("１，０４０．２５ #DIV/0!")] == [(1040.25,)]
