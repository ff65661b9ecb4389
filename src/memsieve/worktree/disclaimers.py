"""Tell, from the words around it, that a text does not claim a path or command exists."""

import re

from memsieve.text.sentences import sentence_around

_GONE = (
    r"(?:removed|deleted|dropped|retired|renamed|moved|replaced|merged|superseded|deprecated"
    r"|obsolete|gone|split|folded|archived)"
)
_MADE = r"(?:generated|created|written|produced|emitted|saved|built|downloaded|output)"
_CLAUSE_BREAK = re.compile(
    r"[;；]|, (?:but|so|and now|use|run|see)\b| [—–-] (?:use|run|see)\b| so that "
)
_EXAMPLE = re.compile(
    r"\be\.g\b|\beg\b|\bfor (?:example|instance)\b|\bsuch as\b|\blike\b|\bsay,|\bsuppose\b"
    r"|\bexamples?\W{0,3}[:>]|\(ex\b|\b(?:bad|good|wrong|correct)\W{0,3}:|[❌]|例|比如|z\. ?B\.",
    re.I,
)
_GONE_BEFORE = re.compile(
    rf"\b(?:{_GONE}|no longer|formerly|previously|used to|there is no|there's no|migrated)\b"
    r"|\b(?:old|former|legacy|no|not|never|without|instead of|rather than|replaces)"
    r"(?: (?:the|an?|in))? \W*$"
    r"|\b(?:never|don['’]t|do not|avoid|forbidden)\W+(?:(?:re)?(?:use|using|run|creat|add|commit"
    r"|call|put|check|look|introduc)\w*\b|$)|\b(?:delete|remove|rename)(?: the| any)? \W*$"
    r"|削除|废弃|删除|移除",
    re.I,
)
_SUCCESSOR = re.compile(
    rf"\b(?:{_GONE}|migrated)\b.*\b(?:to|into|by|with|in favou?r of|now(?: in)?)(?: the)? \W*$",
    re.I,
)
_GONE_AFTER = re.compile(
    rf"\b(?:was|were|is|are|been|got|be|has|have)(?: \w+)? {_GONE}\b|^\W*(?:\w+ )?{_GONE}\b"
    rf"|\({_GONE}|\bno longer\b|\bany ?more\b|\bused to\b|\b(?:not|n['’]t|never) (?:yet )?exist"
    r"|n['’]t exist|削除|廃止|废弃|删除|移除",
    re.I,
)
_ABSENT_BEFORE = re.compile(
    rf"\b(?:creat(?:e|es|ing)|generat(?:e|es|ing)|produces?|emits?|outputs?|scaffolds?|{_MADE}"
    r"|a new|new files?|will|would|planned|todo|optional(?:ly)?|upstream|git-?ignored?|ignores"
    r"|excludes?|naming|named|branch(?:es)?|their|your own)\b"
    r"|\b(?:writes?|saves?|logs?|copy|copies|exports?|dumps?|compiles?|builds?)\b.*\b(?:to|into|as)"
    r" \W*$|\b(?:add|write|writes|touch|new)(?: an?| the)?(?: file)? \W*$|(?:→|->) \W*$"
    r"|作成|生成|创建",
    re.I,
)
_ABSENT_AFTER = re.compile(
    rf"\b(?:is|are|be|gets?)(?: \w+)? (?:{_MADE}|added|ignored)\b|\((?:auto-?)?(?:{_MADE}|new)"
    r"|\(create|\bif (?:it |one |they )?(?:exists?|present|any|missing|available)"
    r"|\boptional\b|git-?ignored"
    r"|\bnot (?:committed|tracked|checked in)|\bplanned\b|^\W*(?:branch|method|request|endpoint)"
    r"|^\W*exists\b|\b(?:in|of|from) (?:the |our )?(?:other|upstream|[^\s]+) repo|作成|生成",
    re.I,
)
# What a thing is generated from, or with, must exist.
_MEANS = re.compile(r"\b(?:from|by|with|using|via|run|see)\W*$", re.I)
_THIS_REPOSITORY = re.compile(r"\b(?:this|the) repo\w*", re.I)


def is_hedged(before: str, after: str) -> bool:
    """Whether the mention between the two is an example, gone, forbidden or yet to be made."""
    sentence, after = sentence_around(before.replace("\n", " "), after.replace("\n", " "))
    if _EXAMPLE.search(re.sub(r"\([^()]*\)", "", sentence)):
        return True
    before = _CLAUSE_BREAK.split(sentence)[-1]
    after = _CLAUSE_BREAK.split(after, maxsplit=1)[0]
    after = _THIS_REPOSITORY.sub("", after)
    if _SUCCESSOR.search(before):
        return False
    return bool(
        _GONE_BEFORE.search(before)
        or (_ABSENT_BEFORE.search(before) and not _MEANS.search(before))
        or _GONE_AFTER.search(after)
        or _ABSENT_AFTER.search(after)
    )
