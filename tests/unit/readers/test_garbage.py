import pytest

from doctriage_workers.readers.garbage import marked, soundness

PROSE = "Please pay the amount of this invoice within thirty days of its date."


@pytest.mark.parametrize(
    ("text", "lost", "expected"),
    [
        (PROSE, 0, "sound"),
        ("Total ........ $ (12) 5% #7", 0, "sound"),
        ("Счёт № 12 請求書", 0, "sound"),
        ("", 0, "sound"),
        (PROSE + "\x01\x04", 0, "doubtful"),
        (PROSE, 1, "doubtful"),
        ("".join(chr(ord(letter) - 29) for letter in PROSE), 0, "garbage"),
        (PROSE.upper(), 1, "garbage"),
        ("".join(chr(33 + list(dict.fromkeys(PROSE)).index(x)) for x in PROSE), 0, "garbage"),
    ],
)
def test_a_text_layer_is_judged_by_what_its_fonts_make_of_it(text, lost, expected):
    assert soundness(text, lost) == expected


def test_a_glyph_without_a_letter_stays_visible():
    assert marked("1\0 \x80") == "1\ufffd €"
