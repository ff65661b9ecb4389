"""Find sentences that cannot both be followed, among the files that an agent reads together.

They must say the same but for one thing. Rules under different subjects, examples, steps and rules
with an exception are never compared: a warning that is usually wrong teaches people to skip it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from memsieve.check.claims import Claim, Kind, clash, read_claims, words_of
from memsieve.check.discovery import CLIENT_FOLDERS, Role
from memsieve.check.ignores import Ignores
from memsieve.check.sources import Source
from memsieve.check.vocabulary import CONDITION, EXAMPLE, EXCEPTION, FILLER, NOT_A_RULE
from memsieve.domain.errors import ModelUnavailableError
from memsieve.domain.findings import Finding
from memsieve.text.negation import is_negative
from memsieve.text.sentences import LIKELY_END
from memsieve.worktree.instructions import Statement

_LONGEST_SENTENCE = 200
_QUOTED_LENGTH = 120
# More values than this for one thing are a list of them, and more mentions a generated file.
_MOST_VALUES = 2
_MOST_MENTIONS = 60
_SHORT_OPENING = 60
_WORDS_TO_STAND_ALONE = 4
_MAIN_FILE = re.compile(r"(?:claude|agents?|gemini|copilot-instructions)\.|\.\w+rules$", re.I)
_NOT_PROSE = re.compile(r"```|~~~|<!--|\d+\. ")
_EMPHASIS = re.compile(r"\*\*|^[^\w`]+")


@dataclass(frozen=True, eq=False)
class _Sentence:
    source: Source
    line: int
    text: str


_Clash = tuple[_Sentence, _Sentence, tuple[str, str]]
"""The earlier, the later, and their texts without secrets."""


def find_contradictions(
    sources: Sequence[Source],
    ignores: Mapping[str, Ignores],
    redact: Callable[[str], str],
    warnings: list[str],
) -> Iterator[Finding]:
    """Among the sources of one repository. Each is reported on the later or more specific line."""
    certain: list[_Clash] = []
    possible: list[_Clash] = []
    for kind, earlier, later in _clashes(sources, ignores):
        texts = redact(earlier.text), redact(later.text)
        if texts[0] != texts[1]:
            (possible if kind is Kind.CHOICE else certain).append((earlier, later, texts))
    try:
        verdicts = _judged([texts for _, _, texts in possible]) if possible else []
        certain += (pair for pair, conflicts in zip(possible, verdicts, strict=True) if conflicts)
    except ModelUnavailableError as error:
        warnings.append(f"Some contradictions may have been missed: {error}")
    reported = set()
    for earlier, later, (quoted, _) in certain:
        if (later.source.name, later.line) not in reported:
            reported.add((later.source.name, later.line))
            reason = f"It conflicts with {earlier.source.name}:{earlier.line}: “{_quote(quoted)}”"
            yield later.source.finding(later.line, "contradiction", reason)


def _clashes(
    sources: Sequence[Source], ignores: Mapping[str, Ignores]
) -> Iterator[tuple[Kind, _Sentence, _Sentence]]:
    by_frame = defaultdict(list)
    for source in sorted(sources, key=lambda s: (s.role is not Role.INSTRUCTIONS, s.home, s.name)):
        for sentence, claim in _claims(source):
            if not ignores[source.name].covers(sentence.line, "contradiction"):
                by_frame[claim.kind, claim.frame].append((sentence, claim))
    for (kind, _), made in by_frame.items():
        values = defaultdict(set)
        for sentence, claim in made:
            values[sentence.source.name].add(claim.value)
        single = [each for each in made if len(values[each[0].source.name]) <= _MOST_VALUES]
        for (earlier, one), (later, other) in combinations(single[:_MOST_MENTIONS], 2):
            is_apart = earlier.source is not later.source or earlier.line != later.line
            if is_apart and clash(one, other) and _read_together(earlier.source, later.source):
                yield kind, earlier, later


def _read_together(outer: Source, inner: Source) -> bool:
    if outer is inner or outer.role is inner.role is Role.MEMORY:
        return True
    # A skill outside every client's folder is shipped to other projects.
    is_shipped = inner.role is Role.TASK and CLIENT_FOLDERS.isdisjoint(inner.folder.split("/"))
    return (
        outer.role is Role.INSTRUCTIONS and inner.home.is_relative_to(outer.home) and not is_shipped
    )


def _claims(source: Source) -> Iterator[tuple[_Sentence, Claim]]:
    lines = source.text.split("\n")
    # The name and title of a rules file say what its rules are for. Other titles name the project.
    is_topical = source.role is Role.INSTRUCTIONS and not _MAIN_FILE.match(source.path.name)
    topic = re.sub(r"[\W\d_]+", " ", source.path.stem) if is_topical else ""
    title = "" if is_topical else _title(source.statements, lines)
    for statement in source.statements:
        leads = statement.text.removesuffix(statement.body)
        context = f"{statement.heading or ''} > {leads}".replace(title, "")
        is_row_or_quote = lines[statement.line - 1].lstrip().startswith(("|", '> "'))
        if is_row_or_quote or is_negative(context) or EXAMPLE.search(context):
            continue
        headings = frozenset(words_of(f"{topic} {context}".replace(" > ", " "))) - {":"}
        for text in _sentences(statement.body):
            sentence = _Sentence(source, statement.line, text)
            yield from ((sentence, claim) for claim in read_claims(text, headings))


def _title(statements: Sequence[Statement], lines: Sequence[str]) -> str:
    """The first-level heading that every other stands under."""
    tops = {each.heading.partition(" > ")[0] for each in statements if each.heading}
    first = next((line for line in lines if line.startswith("#")), "")
    return tops.pop() if len(tops) == 1 and first.startswith("# ") else ""


def _sentences(body: str) -> Iterator[str]:
    """Those that lay something down, and mean the same without the ones before them."""
    prose = re.split(r"\n(?:```|~~~)", body)[0]
    if _NOT_PROSE.match(prose) or EXCEPTION.search(prose):
        return
    opening = ""
    for part in LIKELY_END.split(prose.replace("**", "").replace("; ", ";\n")):
        text = _EMPHASIS.sub("", part).strip()
        is_plain = len(text) <= _LONGEST_SENTENCE and not NOT_A_RULE.search(text)
        if is_plain and not EXAMPLE.search(part) and not part.startswith(("❌", "✗", "🚫")):
            is_free = len(opening) <= _SHORT_OPENING and ":" not in opening
            if is_free or len(set(words_of(text)) - FILLER) >= _WORDS_TO_STAND_ALONE:
                yield text
        if CONDITION.search(part):
            return
        opening += part


def _judged(pairs: Sequence[tuple[str, str]]) -> list[bool]:
    """Nothing dates two lines, so they must clash in both orders."""
    from memsieve.inference.judge.interface import Pair, Relation
    from memsieve.inference.judge.local import LocalJudge

    relations = LocalJudge().judge([Pair(*each) for a, b in pairs for each in ((a, b), (b, a))])
    both_ways = zip(relations[::2], relations[1::2], strict=True)
    return [forward is backward is Relation.CONFLICT for forward, backward in both_ways]


def _quote(text: str) -> str:
    text = "".join(filter(str.isprintable, " ".join(text.split())))
    return text if len(text) <= _QUOTED_LENGTH else text[: _QUOTED_LENGTH - 1] + "…"
