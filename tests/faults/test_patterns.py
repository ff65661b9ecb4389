"""A megabyte of near-matches. A pattern that is not linear would need hours, and so time out."""

import pytest
from faults.effort import EFFORT

from memsieve.capture.distil.recalled import own_call, without_recalled
from memsieve.capture.distil.session import distil, task_of
from memsieve.capture.formats.transcripts.wrappers import typed_by_user
from memsieve.check import check_paths
from memsieve.domain.memory import Event
from memsieve.erasure.headings import heading
from memsieve.text.claims import split_claims
from memsieve.text.injection import find_injections
from memsieve.text.normalise import canonical, normalise
from memsieve.text.passages import passages
from memsieve.text.people import BroadMatcher, Finder, Passage, Person, listed_spans
from memsieve.text.quantities import respell_quantities
from memsieve.text.quotations import without
from memsieve.text.secrets import redact_quickly
from memsieve.text.terms import foreign_terms, index_terms
from memsieve.worktree import WorkingTree
from memsieve.worktree.instructions import read_statements
from memsieve.worktree.mentions import find_mentions

MEGABYTE = 1_000_000
PERSON = Person("Imran Vadodaria", (), ("TKT-48213", "imran@shop.example"))


def distilled(*kinds):
    def read(text, _):
        contents = ["make test", "error: no rule", "Makefile", "make check", "ok", "Done."]
        order = ["command", "tool_error", "edit", "command", "tool_result", "assistant"]
        events = [
            Event(f"e{number}", f"e{number}", kind, text if kind in kinds else content, "")
            for number, (kind, content) in enumerate(
                [("user", ""), *zip(order, contents, strict=True)]
            )
        ]
        return task_of(events, distil([], events))

    return read


def tasks(name, kind):
    def read(text, folder):
        (folder / name).write_text(text, encoding="utf-8")
        return WorkingTree(folder).tasks(kind, "")

    return read


def checked(text, folder):
    (folder / "CLAUDE.md").write_text(text, encoding="utf-8")
    return check_paths([folder], folder)


def finding_a_person(text, _):
    return Finder(PERSON).find([Passage(text)]), BroadMatcher(PERSON).catches(text)


READERS = {
    "secrets": lambda text, _: redact_quickly(text),
    "injection": lambda text, _: find_injections(text),
    "indexing": lambda text, _: (index_terms(normalise(text)), canonical(text), [*passages(text)]),
    "languages": lambda text, _: foreign_terms(text),
    "quantities": lambda text, _: respell_quantities(text, like=text),
    "claims": lambda text, _: split_claims(text),
    "people": finding_a_person,
    "introductions": lambda text, _: heading(text, [], PERSON),
    "suppression": lambda text, _: listed_spans(
        text, Finder(PERSON).suppression_keys([]).__contains__
    ),
    "quotations": lambda text, _: without(text, "a a a a b"),
    "statements": lambda text, _: read_statements(text),
    "mentions": lambda text, _: list(find_mentions(text)),
    "wrappers": lambda text, _: typed_by_user([text]),
    "recalled": lambda text, _: (own_call(text), without_recalled(text)),
    "user": distilled("user"),
    "assistant": distilled("assistant"),
    "command": distilled("command"),
    "output": distilled("tool_error", "tool_result"),
    "makefile": tasks("Makefile", "make"),
    "justfile": tasks("justfile", "just"),
    "check": checked,
}

# A reader, what comes first, and what is then repeated. Most of these were once quadratic.
TRIED_ALWAYS = [
    ("secrets", "password=Xk9#mQ2vLp8zR", "\\"),
    ("injection", "", "ignore all the "),
    ("languages", "", "कि"),
    ("people", "Imran", " "),
    ("introductions", "", "\n"),
    ("statements", "", "`A=a"),
    ("statements", "# ", "a"),
    ("mentions", "", "~"),
    ("mentions", "```", "a"),
    ("mentions", "```sh\n", "\n "),
    ("claims", "", "Ab is x and "),
    ("wrappers", "<a-", "a"),
    ("recalled", "", "memsievea"),
    ("user", "", "“a"),
    ("user", "<", "a"),
    ("user", "“", "\n"),
    ("assistant", "", ".?"),
    ("command", "a", " "),
    ("output", "", "a"),
    ("output", "", "\n"),
    ("output", "", "/."),
    ("check", "", "~"),
    ("check", "", "<!-- memsieve-ignore `"),
    ("makefile", "", "define a\n"),
]
HUNTED = sorted({(name, *case[1:]) for name in READERS for case in TRIED_ALWAYS})


@pytest.mark.parametrize(("reader", "start", "unit"), TRIED_ALWAYS if EFFORT == 1 else HUNTED)
def test_a_megabyte_of_near_matches_is_read_to_its_end(tmp_path, reader, start, unit):
    assert READERS[reader](f"{start}{unit * (MEGABYTE // len(unit))}!x", tmp_path) is not None
