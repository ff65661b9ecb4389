import pytest
from hypothesis import given, strategies as st

from memsieve.text.quantities import find_quantities, respell_quantities


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("15 minutes", "900 seconds"),
        ("1.5 hours", "90 min"),
        ("an hour and a half", "90 minutes"),
        ("two and a half hours", "150 minutes"),
        ("half an hour", "30 minutes"),
        ("a quarter of an hour", "15 minutes"),
        ("500ms", "0.5s"),
        ("a fortnight", "14 days"),
        ("2 years", "twenty-four months"),
        ("1 MiB", "1024 KiB"),
        ("2 GB", "2048 MB"),
        ("2 GB", "2000 MB"),
        ("three", "3"),
        ("a dozen", "12"),
        ("10k", "10,000"),
        ("1.2 million", "1200000"),
        ("two hundred and five", "205"),
        ("two thousand five hundred", "2500"),
        ("3pm", "15:00"),
        ("12:30 a.m.", "00:30"),
        ("noon", "12 PM"),
        ("09:00", "9 am"),
        ("10:00 CET", "09:00 UTC"),
        ("9am PDT", "12:00 (EDT)"),
        ("14:30 IST", "11:00 UTC+2"),
        ("18:00 Asia/Tokyo", "04:00 GMT-05:00"),
        ("9am PT", "noon ET"),
        ("23:30 UTC", "00:30 CET"),
        ("80%", "eighty percent"),
        ("2.5 km", "2500 metres"),
        ("hourly", "every 60 minutes"),
        ("every day", "every 24 hours"),
        ("5m", "300s"),
        ("1.80 m", "180 cm"),
        ("quarterly", "once every three months"),
    ],
)
def test_an_equal_quantity_takes_the_other_spelling(one, other):
    assert respell_quantities(f"Limit: {one} now", like=f"It is {other}.") == f"Limit: {other} now"
    assert respell_quantities(f"Limit: {other}.", like=f"It is {one} now") == f"Limit: {one}."


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("15 minutes", "15 seconds"),
        ("15 minutes", "901 seconds"),
        ("1 month", "30 days"),
        ("1 GiB", "1000 MiB"),
        ("100 Mb", "100 MB"),
        ("3am", "15:00"),
        ("Python 3.10", "Python 3.1"),
        ("version 2.0", "version 2"),
        ("1.2.3", "1.2"),
        ("node-3", "three"),
        ("007", "7"),
        ("-5", "five"),
        ("60", "a minute"),
        ("5M", "300s"),
        ("10:00:30", "10 am"),
        ("10:00 CEST", "09:00 UTC"),
        ("10:00 CET", "10:00 UTC"),
        ("10:00 CST", "11:00 CST"),
        ("10:00 CET", "09:00"),
        ("10:00 CET", "09:00 UTC+2"),
        ("10:00 Mars/Olympus", "09:00 UTC"),
        ("Monday 23:30 UTC", "Monday 00:30 CET"),
    ],
)
def test_a_different_quantity_is_left_alone(one, other):
    assert respell_quantities(one, like=other) == one
    assert respell_quantities(other, like=one) == other


def test_a_spelling_that_both_texts_use_is_kept():
    text = "Warn at 60 seconds, stop at 1 minute."
    assert respell_quantities(text, like=text) == text


def test_an_endless_number_is_no_quantity():
    assert find_quantities("9" * 30_000) == []


WORDS = ["a", "an", "half", "and", "one", "ninety", "hundred", "million", "dozen", "k", "1", "0.5"]
WORDS += ["hour", "every", "pm", "GB", "%", "12:30", "ſ", "-", ",", "٣", "noon", "m"]


@given(st.lists(st.sampled_from(WORDS)).map(" ".join) | st.text())
def test_any_text_respelled_like_itself_is_unchanged(text):
    assert respell_quantities(text, like=text) == text
