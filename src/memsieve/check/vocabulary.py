"""The English that contradictions are read with. What is not listed makes two lines differ."""

import re
from functools import cache

import Stemmer

_STEMMER = Stemmer.Stemmer("english", 0)


@cache
def stem(word: str) -> str:
    """Only plain words: `Foo`, `foo()` and `foos` may be three things."""
    plain: str = _STEMMER.stemWord(word) if word.isalpha() and word.islower() else word
    return _SYNONYMS.get(word, plain)


def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


_SYNONYMS = {
    word: words.split()[0]
    for words in (
        "max maximum limit limited most under below exceed exceeding longer <= < ≤",
        "min minimum least later newer higher above + >= ≥",
        "char chars character characters column columns cols",
        "node node.js nodejs",
        "dev development",
        "postgres postgresql",
        "db database",
    )
    for word in words.split()
}

FILLER = stems(
    "a an the this our we you your all any every each always must should shall please do does be"
    " is are to of for in on at as by with via using and or use uses used prefer preferred ever"
    " project repo repository codebase code everywhere throughout exclusively instead make sure"
    " ensure important critical note required requires require need needs"
)
"""Words that a rule means the same without."""

TOPICS = FILLER | stems(
    "claude agent agents.md claude.md gemini copilot cursor codex ai assistant instruction guide"
    " guideline guidance rule convention standard style formatting practice best principle policy"
    " general common key core basic essential main other misc additional overview summary quick"
    " start started getting reference setup set up install installation prerequisite requirement"
    " environment development developing coding workflow command tool tooling stack tech technology"
    " build building run running configuration config dependency package manager management tip"
    " gotcha reminder preference context memory feedback information detail quality contributing"
    " working work how what know local & architecture structure"
)
"""Words of headings that sort rules. Any other word names a subject, which limits them."""

MEASURING = stems("run runs listen serve start keep set version target pinned length long than")
"""Words that only lead up to a number."""

UNITS = stems("ms s second minute hour day week month kb mb gb char %")

RIVALS = tuple(
    (stems(choices), stems(implied))
    for choices, implied in (
        ("npm pnpm yarn bun", "package manager management install dependency run script command"),
        ("pip uv poetry pipenv pdm", "python package manager management install dependency run"),
        ("tabs spaces", "indent indentation indented char"),
        ("single-quotes double-quotes", "string literal"),
        ("camelcase pascalcase snake_case kebab-case", "name naming"),
        ("jest vitest mocha", "test framework runner run write"),
        ("pytest unittest", "test framework runner run write"),
        ("lf crlf", "line ending"),
    )
)
"""Choices of which a project makes one, each with the words that go without saying."""

EXAMPLE = re.compile(
    r"\b(?:examples?|e\.g|for instance|such as|samples?|good|correct|options?|alternativ\w+|either"
    r"|step \d+|before/after|previously|formerly|used to)\b|[✅✓]",
    re.I,
)
EXCEPTION = re.compile(r"\b(?:except\w*|unless|however|but|otherwise|overrid\w+)\b", re.I)
CONDITION = re.compile(
    r"\b(?:if|when\w*|while|where|only|before|after|until|once|during|without)\b", re.I
)
NOT_A_RULE = re.compile(
    r"\b(?:it|its|they|them|these|those|here|there|also|too|may|might|can|could|optional\w*|was|were"
    r"|supports?|supported|this(?! (?:project|repo|codebase)))\b|[?\"“]",
    re.I,
)
