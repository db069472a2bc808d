import pytest
from hypothesis import given
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

from sector_cli.text.quantities import quantities


def same(one, other, language="en"):
    wanted, found = quantities(one, language), quantities(other, language)
    assert wanted and found
    return all(any(map(number.equals, found)) for number in wanted)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("24,000", "24000"),
        ("1,20,000", "1.2 lakh"),
        ("three", "3"),
        ("two hundred and five thousand", "205k"),
        ("March 5", "5 March"),
        ("the 5th of March 2024", "2024-03-05"),
        ("$50", "fifty dollars"),
        ("Rs. 500", "₹500"),
        ("14 days", "two weeks"),
        ("six months", "half a year"),
        ("1,800 g", "1.8 kg"),
        ("5 km", "3.1 miles"),
        ("17:00", "5 p.m."),
        ("noon", "12 pm"),
        ("3 to 5 business days", "three–five working days"),
        ("1914-1918", "1914–18"),
        ("2.5 hours", "2½ hours"),
        ("२४", "24"),
    ],
)
def test_equal_values(one, other):
    assert same(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("$50", "€50"),
        ("1,200 rupees", "200 rupees"),
        ("-5", "5"),
        ("1.5", "15"),
        ("18 months", "18 weeks"),
        ("9 am", "9 pm"),
        ("March 5", "May 5"),
        ("5 kg", "5 lbs"),
        ("100 g", "0.101 kg"),
        ("2.1.3", "2.1.4"),
        ("4000123412341234001", "4000123412341234002"),
    ],
)
def test_different_values(one, other):
    assert not same(one, other)


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [("hi", "चौबीस हज़ार", "24,000"), ("de", "1.200,50 €", "1200,5 Euro"), ("es", "veinticinco días", "25 días")],
)
def test_other_languages(language, one, other):
    assert same(one, other, language)


@given(st.integers(2, 999_999_999))
def test_a_spelled_number_equals_its_digits(number):
    spelled = RbnfEngine.for_language("en").format_number(number).text.replace(",", "")
    assert same(f"{number:,}", spelled)


@given(st.text(st.sampled_from([*"0123456789.,:/-$€ ½hk\u200b", "२"])) | st.text(), st.sampled_from(["en", "de", "hi"]))
def test_any_text_gives_slices_of_itself(text, language):
    assert all(0 <= found.start < found.end <= len(text) for found in quantities(text, language))
