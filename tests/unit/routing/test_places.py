import pytest

from doctriage_shared import places
from doctriage_shared.content import Content
from doctriage_shared.places import Places

TEXT = "Straße 7, ﬁne oak\nTotal: 1,234.50 on 5 March 2025\nOak shelf 1,234.50"


def printed(value, kind):
    return [TEXT[p.start : p.end] for p in Places(Content(TEXT)).find(value, kind)]


@pytest.mark.parametrize("budget", [0, 10**9], ids=["indexed", "scanned"])
def test_text_is_found_whatever_its_case_spacing_or_ligatures(budget, monkeypatch):
    monkeypatch.setattr(places, "_SCAN_BUDGET", budget)
    assert printed("STRASSE 7 fine", "string") == ["Straße 7, ﬁne"]
    assert printed("oak", "string") == ["oak", "Oak"]


def test_numbers_and_dates_are_found_by_value():
    assert printed(1234.5, "number") == ["1,234.50"] * 2
    assert printed("2025-03-05", "date") == ["5 March 2025"]


def test_a_misspelt_text_gets_its_nearest_likeness():
    (place,) = Places(Content(TEXT)).find("Oak shelv", "string")
    assert ("Oak shel" in TEXT[place.start : place.end], place.likeness < 1) == (True, True)


@pytest.mark.parametrize(("value", "kind"), [(1234.5, "number"), ("oak", "string")])
def test_a_search_keeps_within_its_bounds(value, kind):
    index, last_line = Places(Content(TEXT)), TEXT.rindex("\n")
    assert index.first(value, kind, last_line, len(TEXT)).start > last_line
    assert index.first(value, kind, 0, 9) is None
