"""Spans that could identify one customer, as opposed to dates, amounts, products and versions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from memsieve.text.people.identifiers import EMAIL, HANDLE, NUMBER_LAST_STREET, STREET, glue
from memsieve.text.people.lexicon import is_common
from memsieve.text.people.references import write_reference
from memsieve.text.people.vocabulary import FUNCTION_WORDS, PERSON_VERBS

_ROLE_MAILBOX = re.compile(
    r"(?:^|[._-])(?:support|help|helpdesk|info|sales|billing|admin|contact|hello|office|team|care"
    r"|no-?reply|service|services|accounts?|hr|legal|privacy|security|orders?|returns|refunds"
    r"|finance|ops|it|dpo|alerts?|notifications?|enquiries|feedback|marketing|press|jobs|git|root"
    r"|escalations?|invoices?|payments?|reception|everyone|here|channel|all|oncall|user|test)(?:$|[._-])",
    re.IGNORECASE,
)
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b")
_PHONE = re.compile(
    r"(?<![0-9A-Za-z./+#-])(?<!\b\d,)\(?\+?\d(?:[ .()/-]{0,2}\d){6,14}"
    r"(?:(?=x\d)|(?![0-9A-Za-z]|[-.:]\d|,\d{3}\b(?![ -])))"
)
_TOLL_FREE = re.compile(r"(?:1|0|44|91)?1?8(?:00|88|77|66)\d{6,7}")
_EXTENSION = re.compile(r"x\d{1,5}\b")
_PHONE_CUE = re.compile(
    r"(?:phone|mobile|cell|\btel|call|\bring|reach|whatsapp|text|sms|fax|contact|number|电话|手机|電話"
    r"|전화)[^\d.]{0,25}\.?\s?$",
    re.IGNORECASE,
)
_DATE = re.compile(
    r"(?:19|20)\d\d[-./]\d\d?[-./]\d\d?\b|\d\d?[-./]\d\d?[-./](?:19|20)?\d\d(?![-./]?\d)"
)
_DOTTED = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}|\d{1,3}(?:\.\d{3})+|\d+\.\d+")
_CODE = re.compile(
    r"(?<![0-9A-Za-z_@.$€£₹-])[A-Za-z0-9]++(?:[-_/][A-Za-z0-9]++){0,5}+(?![@]|[.,:]\d)"
)
_SPACED_DIGITS = re.compile(r"(?: \d{3,6}\b){1,4}")
_REFERENCE_CUE = re.compile(
    r"(?:\b(?:ticket|case|order|account|acct|a/c|customer|client|member|membership|policy|booking"
    r"|reservation|claim|invoice|passport|licen[cs]e|employee|patient|loyalty|reference|ref|ssn|pan"
    r"|opened|raised|filed|logged|(?:filed|logged|tracked) (?:as|under)"
    r"|aadhaar|mrn|tracking|contract|subscription|user|complaint|id|card|loan)s?\b\.?"
    r"(?:[ _](?:id|number|no\.?|nr\.?|ref|reference|code)){0,2}(?: is| was)?"
    r"|工单|订单号?|账号)[\s:=#\"(]{0,4}$",
    re.IGNORECASE,
)
_THING_CUE = re.compile(
    r"\b(?:product|sku|model|version|part|item|error|firmware|build|release|plan|promo|coupon"
    r"|voucher|discount|commit|port|article|isbn|batch)s?(?: (?:code|number|no\.?|id))?(?: is)?"
    r"[\s:=#]{0,3}$",
    re.IGNORECASE,
)
_PERSONAL_PREFIX = re.compile(
    r"(?:tkt|tck|tick|ticket|case|cs|inc|req|sr|ord|order|acc|acct|cus|cust|cid|mem|pol|clm|inv|emp"
    r"|mrn|usr|bk|ref)[-_]?(?:[a-z]{1,3}-)?\d",
    re.IGNORECASE,
)
_QUANTITY = re.compile(
    r" ?(?:%|(?:units|items|pieces|usd|eur|inr|gbp|euros|dollars|rupees)\b)", re.I
)
_HANDLE_CUE = re.compile(
    r"\b(?:handle|user ?name|twitter|x|github|gitlab|slack|instagram|telegram|discord|tiktok)\b"
    r"[^.@]{0,15}$|\w \($|\b(?:as|is|am|goes by) $",
    re.IGNORECASE,
)
_SHORTEST = 4


class Shape(Enum):
    MAIL = auto()
    PHONE = auto()
    PLACE = auto()
    ACCOUNT = auto()
    REFERENCE = auto()
    """A ticket or an order, which staff handle without its becoming theirs."""
    LOGIN = auto()
    NICKNAME = auto()


@dataclass(frozen=True, slots=True)
class Claim:
    start: int
    end: int
    value: str
    shape: Shape
    firm: bool = True
    """Its form or its label says what it is. Otherwise it is merely rare."""
    role: bool = False
    """A toll-free number or a mailbox such as support@, which is seldom one person's."""


def is_date(text: str) -> bool:
    return _DATE.match(text) is not None


def claims(text: str) -> list[Claim]:
    """Where two overlap, the more specific shape wins."""
    found: list[Claim] = []
    taken = bytearray(len(text))
    for match in EMAIL.finditer(text):
        taken[match.start() : match.end()] = b"\1" * len(match.group())
        if "." in match[2] and not match[2][-1].isdigit():
            role = _ROLE_MAILBOX.search(match[1]) is not None
            found.append(Claim(*match.span(), match.group(), Shape.MAIL, role=role))
    for shape in (_ibans, _handles, _streets, _references, _phones):
        for claim in shape(text):
            if (
                not any(taken[claim.start : claim.end])
                and len(glue(claim.value).lstrip("0")) >= _SHORTEST
            ):
                taken[claim.start : claim.end] = b"\1" * (claim.end - claim.start)
                found.append(claim)
    return sorted(found, key=lambda claim: claim.start)


def _claim(match: re.Match[str], shape: Shape) -> Claim:
    return Claim(*match.span(), match.group(), shape)


def _before(match: re.Match[str]) -> str:
    return match.string[max(match.start() - 45, 0) : match.start()]


def _ibans(text: str) -> Iterator[Claim]:
    for match in _IBAN.finditer(text):
        glued = glue(match.group())
        checksum = int("".join(str(int(each, 36)) for each in glued[4:] + glued[:4])) % 97
        if checksum == 1 or "iban" in _before(match).lower():
            yield _claim(match, Shape.ACCOUNT)


def _handles(text: str) -> Iterator[Claim]:
    for match in HANDLE.finditer(text):
        code = text[match.end() : match.end() + 1] in ("/", "(") or match.group()[1].isdigit()
        role = _ROLE_MAILBOX.search(match.group()[1:])
        if not (code or role or is_common(match.group()[1:])) and _HANDLE_CUE.search(
            _before(match)
        ):
            yield _claim(match, Shape.LOGIN)


def _streets(text: str) -> Iterator[Claim]:
    for pattern in (STREET, NUMBER_LAST_STREET):
        for match in pattern.finditer(text):
            words = match.group().split()
            prose = (FUNCTION_WORDS | PERSON_VERBS).intersection(words[1:-1])
            if any(map(str.istitle, words)) and not prose:
                yield _claim(match, Shape.PLACE)


def _references(text: str) -> Iterator[Claim]:
    for match in _CODE.finditer(text):
        code, end = match.group(), match.end()
        if sum(map(str.isdigit, code)) < 3 or _DATE.match(code) or _QUANTITY.match(text, end):
            continue
        before = _before(match)
        if _THING_CUE.search(before) or re.fullmatch(r"(?:19|20)\d\d|[vV]\d.*", code):
            continue
        if code.isdigit() and re.search(r"(?:ed|as|under) $", before):
            continue
        if (cue := _REFERENCE_CUE.search(before)) or _PERSONAL_PREFIX.match(code):
            if code[-1].isdigit() and (more := _SPACED_DIGITS.match(text, end)):
                end = more.end()
            value = text[match.start() : end]
            if value.isdigit():
                word = re.split(r"[\W_]", cue.group().lower())[0] if cue else ""
                value = write_reference(word, value)
            yield Claim(match.start(), end, value, Shape.REFERENCE)


def _phone(match: re.Match[str], *, free: bool) -> Claim:
    extension = _EXTENSION.match(match.string, match.end())
    return Claim(match.start(), (extension or match).end(), match.group(), Shape.PHONE, role=free)


def _phones(text: str) -> Iterator[Claim]:
    import phonenumbers

    for match in _PHONE.finditer(text):
        number, before = match.group(), _before(match)
        if _DATE.match(number) or _DOTTED.fullmatch(number) or _THING_CUE.search(before):
            continue
        digits = glue(number)
        if "+" in number:
            try:
                parsed = phonenumbers.parse(number)
            except phonenumbers.NumberParseException:
                continue
            free = phonenumbers.number_type(parsed) == phonenumbers.PhoneNumberType.TOLL_FREE
            if phonenumbers.is_possible_number(parsed):
                yield _phone(match, free=free)
        elif _PHONE_CUE.search(before) or (len(digits) >= 10 and not number.isdigit()):
            yield _phone(match, free=_TOLL_FREE.fullmatch(digits) is not None)
