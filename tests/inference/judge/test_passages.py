import pytest
from hypothesis import given, strategies as st

from memsieve.inference.judge.encoding import TEXT_TOKENS, tidy
from memsieve.inference.judge.interface import Pair
from memsieve.inference.judge.passages import MAX_EXCERPTS, compare

FILLER = [f"Shelf {number} holds the boxes of year {1000 + number}." for number in range(700)]


def count_words(text):
    return len(text.split())


def count_characters(text):
    return len(tidy(text)) + 1 if tidy(text) else 0


def test_a_pair_that_fits_is_judged_whole():
    pair = Pair("Kiln listens on 7410.", "Kiln listens on 7411.")
    assert compare(pair, count_words).main == pair


@pytest.mark.parametrize("position", [1, 350, 700])
def test_the_sentence_that_changed_is_found_and_keeps_its_context(position):
    older, newer = (
        " ".join([*FILLER[:position], f"The key is in drawer {drawer}.", *FILLER[position:]])
        for drawer in (3, 4)
    )
    comparison = compare(Pair(older, newer), count_words)
    assert comparison.main.older.startswith(FILLER[0])
    assert comparison.main.older.endswith(f"{FILLER[position - 1]} The key is in drawer 3.")
    assert comparison.main.newer == comparison.main.older.replace("drawer 3", "drawer 4")
    assert comparison.coverage >= 0.5


def test_a_short_statement_meets_its_counterpart_but_does_not_cover_a_long_text():
    older = " ".join([*FILLER, "The key is in drawer 3."])
    comparison = compare(Pair(older, "The key is in drawer 4."), count_words)
    assert comparison.excerpts[0].older.endswith("drawer 3.")
    assert comparison.coverage < 0.5


def test_an_insertion_is_found_in_a_long_text_without_punctuation():
    words = " ".join(FILLER).replace(".", "").split()
    older, newer = " ".join(words), " ".join([*words[:4000], "never", *words[4000:]])
    assert "never" in compare(Pair(older, newer), count_words).main.newer


def test_sentences_that_differ_are_read_together():
    older, newer = (
        " ".join([*FILLER[:9], f"Name: {name}.", *FILLER[9:], f"Port: {port}."])
        for name, port in (("Kiln", 7410), ("Forge", 7411))
    )
    comparison = compare(Pair(older, newer), count_words)
    assert comparison.main.newer.endswith("Name: Forge. Port: 7411.")
    assert comparison.excerpts == []


RUNS = st.builds(
    lambda text, times: text * times, st.text(max_size=30) | st.just("ﷺ a."), st.integers(1, 60)
)


@given(RUNS, RUNS, RUNS)
def test_passages_are_few_and_always_fit_the_window(shared, older, newer):
    comparison = compare(Pair(shared + older, shared + newer), count_characters)
    assert len(comparison.excerpts) <= MAX_EXCERPTS
    for passage in filter(None, [comparison.main, *comparison.excerpts]):
        assert count_characters(passage.older) + count_characters(passage.newer) <= TEXT_TOKENS
