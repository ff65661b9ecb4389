"""Tell, from the words around it, that a text does not claim that a name exists.

History says what the repository held, and not what a sentence says of it. A name that it held
is dead whatever is said, unless the sentence tells of its going, or forbids it.
"""

import re
from typing import Literal

from memsieve.text.sentences import sentence_around

Stance = Literal["used", "aside", "gone", "forbidden"]
"""An aside is an example, a tale of the past, or yet to be made."""

_GONE = r"(?:removed|deleted|dropped|retired|renamed|moved|replaced|merged|deprecated|gone)"
_CLAUSE_BREAK = re.compile(
    r"[;；]|, (?:but|so|and now|use|run|see)\b| [—–-] (?:use|run|see)\b| so that "
)
_EXAMPLE = re.compile(
    r"\be\.g\b|\beg\b|\bfor (?:example|instance)\b|\bsuch as\b|\blike\b|\bsay,|\bsuppose\b"
    r"|\bexamples?\W{0,3}[:>]|\(ex\b|\b(?:bad|good|wrong|correct)\W{0,3}:|[❌]|例|比如|z\. ?B\.",
    re.I,
)
# In these, a row of underscores stands for each other name.
_GONE_BEFORE = re.compile(
    rf"\b(?:{_GONE}|formerly|previously|old|former|legacy|replaces|delete|remove|rename)"
    r"(?:[\W_]|\b(?:the|any|and|or|from|files?|it)\b)*$|\bno longer\b|\bused to be\b"
    r"|削除|删除|移除",
    re.I,
)
_FORBIDS = re.compile(
    r"\bban(?:ned| on)\b|"
    r"\b(?:no|not|never|without|instead of|rather than|over|avoid)"
    r"(?: \w+ing)?(?: (?:the|an?|in))? \W*$"
    r"|\b(?:never|don['’]t|do not|avoid|forbidden)\W+(?:(?:re)?(?:use|using|run|creat|add|commit"
    r"|call|put|check|look|introduc|import|pass|set)\w*\b|$)",
    re.I,
)
_GONE_AFTER = re.compile(
    rf"\b(?:was|were|been|got)(?: \w+)? {_GONE}\b|^[\W_]*(?:(?:is|are) (?:now )?)?{_GONE}(?! \w)"
    r"|\bno longer\b|\bany ?more\b|(?:\bnot|n['’]t) exist|削除|廃止|废弃|删除|移除",
    re.I,
)
_PAST = re.compile(r"\b(?:was|were|until|retired|gone|legacy|historical\w*|there is no)\b", re.I)
_MADE = r"(?:creat|generat|writ|produc|emit|sav|output|cop[yi]|export)\w*"
_NOT_YET_BEFORE = re.compile(
    rf"\b(?:{_MADE}\b(?!.*\b(?:from|by|with|using|via|run|see)\W*$)|will|would|plan\w*|todo"
    r"|optional|their|a new\b)|\b(?:add|new)(?: an?| the)?(?: file)? \W*$|(?:→|->) \W*$"
    r"|作成|生成|创建",
    re.I,
)
_NOT_YET_AFTER = re.compile(
    rf"(?:\b(?:is|are|be|gets?)(?: \w+)? |\()(?:auto-?)?(?:{_MADE}|added|new)|\boptional\b|ignored"
    r"|\bif (?:\w+ )?(?:exists?|present|any|missing)|^\W*exists\b|(?<!this)(?<!the) repo|作成|生成",
    re.I,
)


def stance_between(before: str, after: str) -> Stance:
    sentence, after = sentence_around(before.replace("\n", " "), after.replace("\n", " "))
    before = _CLAUSE_BREAK.split(sentence)[-1]
    after = _CLAUSE_BREAK.split(after, maxsplit=1)[0]
    if _FORBIDS.search(before):
        return "forbidden"
    if _GONE_BEFORE.search(before) or _GONE_AFTER.search(after):
        return "gone"
    is_example = _EXAMPLE.search(re.sub(r"\([^()]*\)", "", sentence))
    is_to_come = _NOT_YET_BEFORE.search(before) or _NOT_YET_AFTER.search(after)
    is_of_the_past = _PAST.search(f"{before} {after}")
    return "aside" if is_example or is_to_come or is_of_the_past else "used"
