import pytest
from hypothesis import given, strategies as st

from memsieve.text.claims import GAP, split_claims


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        (
            "Marit lives in Tromsø. She is tall. Her manager is Dr. Osei.",
            ["Marit lives in Tromsø.", "Marit is tall.", "Marit's manager is Dr. Osei."],
        ),
        ("lives in Tromsø; allergic to nuts", ["lives in Tromsø.", "allergic to nuts."]),
        (
            "The relay runs on Kiln, is owned by Ada and listens on 80.",
            ["The relay runs on Kiln.", "The relay is owned by Ada.", "The relay listens on 80."],
        ),
        (
            "CI runs on Jenkins and the cache is Redis.",
            ["CI runs on Jenkins.", "the cache is Redis."],
        ),
        (
            "Ada:\n- likes tea\n  - with milk\n- is tall",
            ["Ada:\nlikes tea\n  - with milk.", "Ada:\nis tall."],
        ),
        ("Use pnpm and run tests with Jest.", ["Use pnpm.", "run tests with Jest."]),
        ("1. Build it\n2. Ship it", ["Build it.", "Ship it."]),
        ("Port: 80\nHost: kiln", ["Port: 80.", "Host: kiln."]),
        ("[erased] lives in Oslo. He is tall.", ["[erased] lives in Oslo.", "[erased] is tall."]),
        ("她住在北京。她对花生过敏。", ["她住在北京.", "她对花生过敏."]),
    ],
)
def test_each_claim_can_be_read_alone(text, claims):
    found = split_claims(text)
    assert [found.alone(number) for number in range(len(found))] == claims


@pytest.mark.parametrize(
    "text",
    [
        "Marit likes cats and dogs.",
        "Install Kiln and run it.",
        "The frontend and the backend are in Go.",
        "Kiln restarts if the disk is full and the queue is empty.",
        "Use pnpm. It is faster than npm.",
        "Kiln listens on 80. This avoids a proxy.",
        "Run `make; make install` (once; as root).",
        "Kiln is deployed to\nFrankfurt on Fridays.",
        "Build with:\n```\nmake a\nMake b\n```",
    ],
)
def test_what_makes_sense_only_together_is_one_claim(text):
    assert len(split_claims(text)) == 1


@pytest.mark.parametrize(
    ("text", "newer", "rest"),
    [
        ("Marit lives in Oslo. She is tall.", "Lives in Bergen", "Marit […]. She is tall."),
        ("Kiln uses Go. Logs are kept.", "Kiln uses Rust.", "Kiln […]. Logs are kept."),
        ("Jest is the runner. Logs are kept.", "Vitest is the runner.", "[…]. Logs are kept."),
        ("Marit wohnt in Oslo. Sie ist groß.", "Marit wohnt in Bern.", "Marit […]. Sie ist groß."),
    ],
)
def test_the_rest_keeps_its_subject_and_not_the_old_value(text, newer, rest):
    assert split_claims(text).without({0}, [newer]) == rest


PIECES = [
    "Ada is",
    "She",
    "it has",
    " ",
    ". ",
    "; ",
    "\n",
    "- ",
    "1. ",
    ":",
    "`",
    " and ",
    "。",
    "X",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_any_text_splits_into_claims_that_do_not_overlap(text):
    claims = split_claims(text)
    ends = [end for span in claims.spans for end in span]
    assert ends == sorted(ends)
    for number in range(len(claims)) if len(claims) > 1 else ():
        assert claims.alone(number)
        assert GAP in claims.without({number}, [])
