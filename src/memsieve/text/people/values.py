"""Values that could single someone out, as opposed to dates, amounts, products and versions.

Some have a shape, as a phone has. Rarity finds the others, such as a login or a nickname, and a
label is needed only to be certain of one.
"""

import re
from collections.abc import Iterator, Sequence

from memsieve.text.people.fields import label_of
from memsieve.text.people.frequencies import frequency, is_common, is_rare, is_word, language_of
from memsieve.text.people.identifiers import EMAIL, HANDLE, NUMBER_LAST_STREET, STREET, glue
from memsieve.text.people.numbers import write_reference
from memsieve.text.people.postal import NAME, labelled_addresses, numbered_places, stretches
from memsieve.text.people.records import Claim, Shape
from memsieve.text.people.unspaced import UNSPACED
from memsieve.text.people.vocabulary import CALENDAR, FUNCTION_WORDS, PERSON_VERBS, TITLES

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
_TOKEN = re.compile(rf"(?<![^\W{UNSPACED}])@?[^\W_{UNSPACED}]++(?:[._-][^\W_{UNSPACED}]++){{0,3}}+")
_LOGIN_LABEL = re.compile(
    r"(?:\b|_)(?:user(?:[ _]?(?:name|id))?|log-?in|handle|screen name|uid|account|github|gitlab"
    r"|slack|ldap|sso|(?:log|sign)(?:s|ged|ed) (?:in|on)\w*(?: \w+){0,4} as)"
    r"(?: name| id)?(?:(?: (?:on|for|in)(?: \w+){1,2})? (?:is|was))?\W{0,4}$"
    r"|\b(?:his|her|their|my) \w+ id(?: is| was)?\W{0,4}$",
    re.IGNORECASE,
)
_USER_NAME_LABEL = re.compile(
    r"(?:\b(?:user ?name|screen name)(?: is)?|\b(?:log-?in|handle)(?: is|:)|\((?:log-?in|handle)"
    r"|\b(?:log|sign)(?:s|ged|ed)? in as)[\s:=\"'`]{1,4}$",
    re.IGNORECASE,
)
_CODE_OR_BIRTHDAY = re.compile(
    r"\b([A-Z]{1,3}\d{1,2}[A-Z]? \d?[A-Z]{1,3}\d?|[A-Z]{1,3}(?: \d{2,4}){2,4}(?: [A-Z])?)\b"
    r"|(?<![\w.])(?!(?:0|10|127|192\.168)\.)(\d{1,3}(?:\.\d{1,3}){3})(?!\.?\w)"
    r"|(?i:\b(?:born|birth\w*|dob)\b[^\d\n]{1,8})(\d{1,4}[-./ ]\w{1,9}[-./ ]\d{1,4})\b"
)
_NICKNAME_LABEL = re.compile(
    r"\b(?:nick(?:name)?d?|a\.?k\.?a\.?|alias|know[ns]?(?: \w+){0,3} as|goes by|go by|answers to"
    r"|calls? (?:him|her|them|me)|(?:be|is|also) called)(?: is)?[\s:=\"'“‘`]{1,4}$",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<![\w.:/+-])(?<!\d,)\d(?:[ -]?\d){6,19}(?![\w%]|[.,:-]\d)")
_PHONE_LABEL = re.compile("phone|mobile|^tel", re.IGNORECASE)
_HUMPED = re.compile(r"[a-z][._]?[A-Z]|[A-Z]_")
_KEY_ENDS = re.compile(r'":|[:=(]\S|(?<=-by):')
_TIMESTAMP = re.compile(r"1[5-9]\d{8}(?:\d{3})?|20\d\d[01]\d[0-3]\d(?:\d{6})?")
_MACHINE_MADE = re.compile(
    r"[0-9a-f-]{7,}|[vx]?\d[\d._-]*(?:[a-z]{0,3}|x\d+)|.{25,}|.*\.(?:[a-z]{1,3}|[a-z]{3}x|json|[yt].ml|html|lock|jpeg)",
    re.I,
)
_BEFORE_A_PLACE = re.compile(r"\b(?:in|at|from|to|near|the|on) $", re.IGNORECASE)
_CAPITAL_BEFORE = re.compile(rf"(?<![.!?:\n] )(?<!^)\b({NAME}) $")
_CAPITAL_AFTER = re.compile(rf" {NAME}")
_SELDOM = 3.6


def claims(text: str) -> list[Claim]:
    """Where two overlap, the more specific shape wins."""
    found = []
    taken: set[int] = set()
    for match in EMAIL.finditer(text):
        taken.update(range(*match.span()))
        if "." in match[2] and not match[2][-1].isdigit():
            role = _ROLE_MAILBOX.search(match[1]) is not None
            found.append(Claim(*match.span(), match.group(), Shape.MAIL, role=role))
    for claim in (
        *_ibans(text),
        *_handles(text),
        *_streets(text),
        *_references(text),
        *_phones(text),
    ):
        place = range(claim.start, claim.end)
        if taken.isdisjoint(place) and len(glue(claim.value).lstrip("0")) >= _SHORTEST:
            taken.update(place)
            found.append(claim)
    return sorted(found, key=lambda claim: claim.start)


def _before(match: re.Match[str]) -> str:
    return match.string[max(match.start() - 45, 0) : match.start()]


def _ibans(text: str) -> Iterator[Claim]:
    for match in _IBAN.finditer(text):
        glued = glue(match.group())
        checksum = int("".join(str(int(each, 36)) for each in glued[4:] + glued[:4])) % 97
        if checksum == 1 or "iban" in _before(match).lower():
            yield Claim(*match.span(), match.group(), Shape.ACCOUNT)


def _handles(text: str) -> Iterator[Claim]:
    for match in HANDLE.finditer(text):
        name = match.group()[1:]
        is_code = text.startswith(("/", "("), match.end()) or name[0].isdigit()
        is_anyones = is_code or _ROLE_MAILBOX.search(name) or is_common(name)
        if not is_anyones and _HANDLE_CUE.search(_before(match)):
            yield Claim(*match.span(), match.group(), Shape.LOGIN)


def _streets(text: str) -> Iterator[Claim]:
    for pattern in (STREET, NUMBER_LAST_STREET):
        for match in pattern.finditer(text):
            words = match.group().split()
            prose = (FUNCTION_WORDS | PERSON_VERBS).intersection(words[1:-1])
            if any(map(str.istitle, words)) and not prose:
                yield Claim(*match.span(), match.group(), Shape.PLACE)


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
            is_phone = phonenumbers.is_possible_number(parsed)
        else:
            free = _TOLL_FREE.fullmatch(digits) is not None
            is_phone = bool(_PHONE_CUE.search(before)) or (
                len(digits) >= 10 and not number.isdigit()
            )
        if is_phone:
            end = (_EXTENSION.match(text, match.end()) or match).end()
            yield Claim(match.start(), end, number, Shape.PHONE, role=free)


def values_in(text: str, names: Sequence[tuple[int, int]], *, own: bool) -> list[Claim]:
    """The shaped ones, and whatever is rare between them. `own` is for one of their records."""
    found = claims(text)
    breaks = [*names, *((each.start, each.end) for each in found if each.shape is not Shape.PLACE)]
    found += [*labelled_addresses(text, found), *(stretches(text, breaks) if own else ())]
    taken = {at for each in found if each.firm for at in range(each.start, each.end)}
    loose = (*_numbers(text), *numbered_places(text), *_tokens(text, own=own))
    found += [each for each in loose if taken.isdisjoint(range(each.start, each.end))]
    return sorted(found, key=lambda claim: claim.start)


def in_a_longer_name(text: str, start: int, end: int) -> bool:
    before = _CAPITAL_BEFORE.search(text[max(start - 40, 0) : start])
    return bool(_CAPITAL_AFTER.match(text, end) or (before and before[1].lower() not in TITLES))


def is_made_of_words(token: str) -> bool:
    """As the names in a program are: in_progress, ctx.sessionID."""
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", token)
    known = [each for each in pieces if each.isalpha() and (len(each) < 4 or not is_rare(each))]
    return len(pieces) > 1 and known == pieces


def _numbers(text: str) -> Iterator[Claim]:
    for match in _CODE_OR_BIRTHDAY.finditer(text):
        group = match.lastindex or 0
        yield Claim(*match.span(group), match[group], Shape.ACCOUNT, firm=False)
    for match in _NUMBER.finditer(text):
        number = match.group()
        if not (_DATE.match(number) or _TIMESTAMP.fullmatch(number)):
            label = label_of(text, *match.span()) or ""
            dialled = (number[0] == "0" and len(number) > 9) or bool(_PHONE_LABEL.search(label))
            yield Claim(*match.span(), number, Shape.PHONE, firm=dialled)


def _tokens(text: str, *, own: bool) -> Iterator[Claim]:
    tokens = list(_TOKEN.finditer(text))
    language = language_of(token.group() for token in tokens[:60])
    for token in tokens:
        value, (start, end) = token.group(), token.span()
        before = text[max(start - 40, 0) : start]
        label = label_of(text, start, end) if len(value) > 2 else None
        lead_in = f"{label}: " if label else before
        if _NICKNAME_LABEL.search(lead_in) and len(value) > 2 and not value.islower():
            if not in_a_longer_name(text, start, end) and value.lower() not in FUNCTION_WORDS:
                yield Claim(start, end, value, Shape.NICKNAME)
        elif _is_a_user_name(value, lead_in):
            yield Claim(start, end, value, Shape.LOGIN)
        elif _is_rare(value, language) and not _is_code(text, token, own=own):
            labelled = _LOGIN_LABEL.search(lead_in) or _NICKNAME_LABEL.search(lead_in)
            if (labelled and label) or not value.istitle():
                yield Claim(start, end, value, Shape.LOGIN, firm=bool(labelled))
            elif not (_BEFORE_A_PLACE.search(before) or in_a_longer_name(text, start, end)):
                yield Claim(start, end, value, Shape.NICKNAME, firm=False)
        elif _may_be_a_nickname(text, start, end, before, language):
            yield Claim(start, end, value, Shape.NICKNAME, firm=False)


def _is_code(text: str, token: re.Match[str], *, own: bool) -> bool:
    """As in "full_name":, run(x) and .docx. Outside their records, also VCARD and getPrice."""
    word = token.group()
    is_a_suffix = text.endswith(".", 0, token.start()) and len(word) < 5
    if not any(map(str.isdigit, word)) and (is_a_suffix or _KEY_ENDS.match(text, token.end())):
        return True
    humps = len(_HUMPED.findall(word))
    constant = word.isupper() and word.isalpha()
    return not own and (constant or humps > 1 or (humps == 1 and is_made_of_words(word)))


def _is_a_user_name(token: str, lead_in: str) -> bool:
    """After so plain a label, even an ordinary word is."""
    grammar = token.lower() in FUNCTION_WORDS or re.fullmatch(r"\d+|[a-z]{3,}(?:ed|ing)", token)
    return len(token) > 2 and not grammar and _USER_NAME_LABEL.search(lead_in) is not None


def _is_rare(token: str, language: str) -> bool:
    if len(token) < _SHORTEST or _MACHINE_MADE.fullmatch(token):
        return False
    if not (token.isascii() or token.istitle() or any(map(str.isdigit, token))):
        return False
    pieces = re.split(r"[-._]", token.lstrip("@"))
    if "-" in token and not any(is_rare(piece, language) and piece.isalnum() for piece in pieces):
        return False
    return token[0] == "@" or is_rare(token, language)


def _may_be_a_nickname(text: str, start: int, end: int, before: str, language: str) -> bool:
    """A name of one word that is set off in quotes, or else is seldom heard."""
    word = text[start:end]
    if len(word) < 3 or not (word.istitle() and word.isalpha()) or word.lower() in CALENDAR:
        return False
    if before.endswith(('"', "“", "'", "‘", " as ")) and not re.search(r"[:=,{\[] ?.$", before):
        return not in_a_longer_name(text, start, end) and text[end + 1 : end + 2] != ":"
    inside = re.search(r"[^\W\d],? $", before) and not _BEFORE_A_PLACE.search(before)
    seldom = language != "de" and frequency(word) < _SELDOM and not is_word(word)
    return bool(inside) and seldom and not in_a_longer_name(text, start, end)
