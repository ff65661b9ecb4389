import pytest

from memsieve.text.sentences import POSSIBLE_END, SURE_END, sentence_around, sentence_spans


@pytest.mark.parametrize(
    "sentences",
    [
        ["Use a linter, e.g. Ruff, on src/a.py.", "then ship!", "Why?"],
        ["Ask Dr. Okafor or J. Smith.", "Run `git add . ` first"],
        ["Tests, docs etc. come last, as do lint etc.", 'Say "Stop."', "Go on."],
        ["先备份。", "再发布！"],
    ],
)
def test_a_sentence_is_not_cut_at_an_abbreviation_or_inside_a_name(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_a_sure_end_needs_a_capital_and_a_possible_end_only_a_space():
    text = "See step 2. Then wait. or not. Done"
    assert SURE_END.split(text) == ["See step 2. Then wait. or not.", "Done"]
    assert POSSIBLE_END.split(text) == ["See step 2.", "Then wait.", "or not.", "Done"]


def test_the_sentence_around_a_place_stops_at_its_ends():
    assert sentence_around("One. Never run ", " here\nTwo.") == ("Never run ", " here")
