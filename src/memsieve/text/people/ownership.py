"""Whose an identifier is, as far as its own sentence says."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from memsieve.text.people.fields import label_of
from memsieve.text.people.records import Mention
from memsieve.text.people.unspaced import opening_chinese_name
from memsieve.text.people.vocabulary import PERSON_VERBS, PLACES
from memsieve.text.people.words import CASELESS, Word, opens_sentence, split_words
from memsieve.text.sentences import LIKELY_END

_REACH = 160
_MOST_WORDS_IN_A_NAME = 3
_CASELESS_RUN = re.compile(rf"[{CASELESS}]++(?: [{CASELESS}]++)*+")
_SHARED = re.compile(
    r"\b(?:(?:support|help|service|care|billing|sales|main|office|shared|team|general|emergency)"
    r"[ -]?(?:line|desk|number|mailbox|inbox|address|phone|team|cent(?:re|er))|hotline|helpline"
    r"|switchboard|reception|toll[- ]free|warehouse|headquarters|head office|depot|outage"
    r"|(?:call|called|rang|phoned|contact|contacted|emailed|reach) (?:support|us)|support (?:at|on)"
    r"|our|shared|known issue|(?:master|parent) (?:ticket|incident))\b",
    re.IGNORECASE,
)
_THIRD_PARTY = re.compile(
    r"\b(?:wife|husband|spouse|partner|brother|sister|mother|father|son|daughter|friend|colleague"
    r"|neighbou?r|landlord|lawyer|solicitor|accountant|assistant|manager|agent|courier|technician"
    r"|engineer|doctor|emergency contact|next of kin"
    r"|(?:another|other|different) (?:customer|client|user)|someone else)\b",
    re.IGNORECASE,
)
_VISITS = re.compile(r"\b(?:courier|technician|engineer)(?: [a-z]+){0,4} (?:at|to) $")
_THEIR_RELATION = re.compile(rf"{_THIRD_PARTY.pattern} (?:for|of) $", re.IGNORECASE)
_LABEL = (
    r"(?:e-?mail|mail|phone|mobile|mob|cell|tel\w*|number|no|id|add?ress?e?|street|account|ticket"
    r"|case|order|iban|handle|user|username|login|contact|customer|reference|ref|policy|booking"
    r"|primary|secondary|preferred|backup"
    r"|home|work|personal|private|direct|new|nickname|github|slack|тел\w*|почта|адрес"
    r"|correo|courriel|邮箱|郵箱|电话|電話|手机|地址|住所|メール|이메일|전화|주소)"
)
_PERSONAL_LABEL = re.compile(rf"[emtpa]|(?:{_LABEL}s?[\W\d_]*+){{1,3}}", re.IGNORECASE)
# What may stand between a party and an identifier that is stated to be theirs.
_BRIDGE = re.compile(
    rf"(?:'s(?: [\w-]++){{1,3}})?(?:\W++|(?:{_LABEL}|is|was|now|at|on|can|be|reached|reachable"
    r"|whose|has|have|holds|uses|lives|live|opened|raised|filed|placed|with|from|his|her|their"
    r"|an?|as|(?:logs|signs) in|(?:called|calls|emailed|wrote|writes) from)\b"
    r"|[的是のは의는]|邮箱|郵箱|电话|電話|手机|地址|住所|メール|이메일|전화|주소)*+",
    re.IGNORECASE,
)
_POSSESSED = re.compile(
    r"(?:\b(?:his|her|their|my)(?: [\w-]+){1,3}|\b(?:him|her|me) (?:at|on)"
    rf"|(?:^|[,;])\W*(?:{_LABEL} ?){{1,3}}"
    r"(?: is)?|\blives? at)\W{0,4}$",
    re.IGNORECASE,
)
_FIRST_PERSON = re.compile(r"\b(?:my|me|I)\b", re.IGNORECASE)
_ADDRESSED = re.compile(
    r"\b(?:call(?:ed)?|dial(?:led|ed)?|r[ai]ng|to (?:email|contact)|emailed|contacted|cc|given"
    r"|(?:write|wrote|forwarded|transferred|escalated|assigned|referred) to|duplicate of"
    r"|(?:related|similar|linked) to|same (?:\w+ )?as|see also)"
    r"(?: ticket| case| order)?:? #?$",
    re.IGNORECASE,
)
_HANDLED = re.compile(
    r"\b(?:handl|clos|resolv|escalat|work|updat|review|answer|refund|ship|cancel|approv|process"
    r"|took|pick|about\b|regarding\b)",
    re.IGNORECASE,
)
_AFTERWARDS = re.compile(
    r"\)?,? \(?(?:which |that )?(?:belongs to|belonging to|is owned by|is"
    r"|(?:was )?(?:opened|raised|filed) by|of|for|from)? ?([^,.;()]{3,40})"
)
_OWNING = re.compile(r"belong|owned by|opened by|raised by|filed by|'s\b|^ \(")
_INTRODUCES = PERSON_VERBS | {"at", "on", "can", "uses", "opened", "raised", "filed", "s"}


class Owner(Enum):
    PERSON = auto()
    OTHER = auto()
    RELATION = auto()
    """Someone's wife or landlord, who in another's record may be the person."""
    SHARED = auto()
    SPEAKER = auto()
    """Whoever the text is about: "his phone is", "Email:"."""
    NEARBY = auto()
    """Someone else is named before it in the sentence, but not as its owner."""
    HANDLER = auto()
    """Someone else works on it, as staff do on a ticket."""
    ADDRESSEE = auto()
    """It is called, written to or referred to."""
    UNSTATED = auto()


def continues_a_list(between: str) -> bool:
    """As the words between two values do in "at x@y.example or on 0123"."""
    joint = re.match(r"[)>]?(?:,? (?:or else|or|and) |, | / )", between)
    return joint is not None and _BRIDGE.fullmatch(between, joint.end()) is not None


def is_personal_label(label: str) -> bool:
    return _PERSONAL_LABEL.fullmatch(label) is not None


def owner(text: str, start: int, end: int, mentions: Sequence[Mention]) -> Owner:
    """The party named last before it, unless it or the words after it name one."""
    if any(m.certain and not m.by_identifier and start <= m.start < end for m in mentions):
        return Owner.PERSON
    if _is_made_of_anothers_name(text, start, end, mentions):
        return Owner.OTHER
    if stated := _named_afterwards(text, end, mentions):
        return stated
    floor = max(start - _REACH, 0)
    ends = (gap.end() for gap in LIKELY_END.finditer(text, floor, start))
    floor = max((at for at in ends if not text.endswith(("no. ", "No. "), 0, at)), default=floor)
    near = [each for each in mentions if floor <= each.start < start]
    parties = [
        (m.end, Owner.RELATION if _THEIR_RELATION.search(text, floor, m.start) else Owner.PERSON)
        for m in near
    ]
    for pattern, party in ((_SHARED, Owner.SHARED), (_THIRD_PARTY, Owner.RELATION)):
        parties += [(found.end(), party) for found in pattern.finditer(text, floor, start)]
    parties += [(at, Owner.OTHER) for at in strangers(text, floor, start, near)]
    at, party = max(parties, key=lambda each: each[0], default=(floor, Owner.UNSTATED))
    whose = _by_bridge(party, text[at:start], named=bool(near))
    return Owner.HANDLER if whose is Owner.NEARBY and _VISITS.search(text, floor, start) else whose


def _by_bridge(party: Owner, bridge: str, *, named: bool) -> Owner:
    others = (Owner.OTHER, Owner.RELATION)
    if party is Owner.SHARED and named and bridge.endswith(" from "):
        return Owner.PERSON
    if party is not Owner.UNSTATED and _BRIDGE.fullmatch(bridge):
        return party
    if _POSSESSED.search(bridge) and (party not in others or ";" in bridge):
        return Owner.PERSON if named and not _FIRST_PERSON.search(bridge) else Owner.SPEAKER
    if party in (*others, Owner.SHARED):
        handles = party is Owner.SHARED or _HANDLED.search(bridge)
        return Owner.HANDLER if handles and not _ADDRESSED.search(bridge) else Owner.NEARBY
    return Owner.ADDRESSEE if _ADDRESSED.search(bridge) else Owner.UNSTATED


def _is_made_of_anothers_name(text: str, start: int, end: int, mentions: Sequence[Mention]) -> bool:
    """Of one that stands near it, as priya.nair@ is beside Priya."""
    if "@" not in text[start:end]:
        return False
    inside = {word.key for word in split_words(text[start:end].lstrip("@").partition("@")[0])}
    floor = max(start - _REACH, 0)
    for word in split_words(text[floor : end + _REACH]):
        at = floor + word.start
        theirs = start <= at < end or any(each.start <= at < each.end for each in mentions)
        if word.key in inside and word.name_like and not theirs:
            return True
    return False


def _named_afterwards(text: str, end: int, mentions: Sequence[Mention]) -> Owner | None:
    after = _AFTERWARDS.match(text, end)
    if not after:
        return None
    if re.match(r" (?:is|\()", after.group()) and _SHARED.search(after[1][:25]):
        return Owner.SHARED
    if not _OWNING.search(after.group()):
        return None
    if any(after.start(1) == each.start for each in mentions):
        return Owner.PERSON
    words = split_words(after[1])
    full_name = len(words) > 1 and (words[1].name_like or words[1].key == "s")
    if words and words[0].name_like and (full_name or " (" not in after.group()[:2]):
        return Owner.OTHER
    return None


def strangers(text: str, floor: int, start: int, mentions: Sequence[Mention]) -> list[int]:
    """Where the names of other people end, between two offsets."""
    words = split_words(text[floor:start])
    return [*_caseless_strangers(text, floor, start, mentions)] + [
        floor + word.end
        for at, word in enumerate(words)
        if (word.name_like or _ends_a_name(text, words, at, floor))
        and not any(each.start <= floor + word.start < each.end for each in mentions)
        and _is_party(words, at, text[floor + word.end : start])
    ]


def _caseless_strangers(
    text: str, floor: int, start: int, mentions: Sequence[Mention]
) -> Iterator[int]:
    """With no capitals to go by, a name is a few letters that stand apart from the rest."""
    for run in _CASELESS_RUN.finditer(text, floor, start):
        theirs = any(each.overlaps(*run.span()) for each in mentions)
        if theirs or len(run.group().split()) > _MOST_WORDS_IN_A_NAME or _BRIDGE.fullmatch(run[0]):
            continue
        if run[0].endswith("是") and not opening_chinese_name(run[0]):
            continue
        among_latin = re.match(r" [a-z(<]|'s", text[run.end() : run.end() + 2])
        if among_latin or label_of(text, *run.span()) is not None:
            yield run.end()


def _ends_a_name(text: str, words: Sequence[Word], at: int, floor: int) -> bool:
    """Plain words can be a name too: Tom Price, or Chase Field before an address."""
    word = words[at]
    if not (at and word.gap == " " and word.text.istitle() and words[at - 1].text.istitle()):
        return False
    return words[at - 1].name_like or text.startswith(" <", floor + word.end)


def _is_party(words: Sequence[Word], at: int, rest: str) -> bool:
    """A full name, or one word that owns or does something; not a place or a product."""
    word = words[at]
    if _is_product(words, at) and not rest.startswith("'s"):
        return False
    placed = word.key in PLACES and not re.match(r" [(<]| (?:\w+ed|prefers|can)\b", rest)
    if placed or rest[:1] in ("@", "-", "_") or word.gap[-1:] in ("@", "."):
        return False
    second = at > 0 and word.gap == " " and words[at - 1].text.istitle()
    second = second and (
        words[at - 1].name_like or rest == " <" or not opens_sentence(words[at - 1])
    )
    lead = words[at - 1 - second].key if at > second else ""
    if lead in ("in", "at", "the", "a", "on", "via") or word.gap[-2:-1].isdigit():
        return False
    if second or rest.startswith("'s"):
        return True
    if rest.strip() in ("(", "<"):
        return not opens_sentence(word)
    return (
        at + 1 < len(words)
        and words[at + 1].gap == " "
        and words[at + 1].key in _INTRODUCES
        and (not opens_sentence(word) or words[at + 1].key not in ("is", "was", "at", "on"))
    )


def _is_product(words: Sequence[Word], at: int) -> bool:
    """As in "WhatsApp", or "Imran's Acme Cloud account"."""
    first = at - 1 if at and words[at - 1].name_like else at
    return at > 0 and (words[at].gap == "" or (first > 0 and words[first - 1].key == "s"))
