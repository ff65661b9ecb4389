"""Credentials in sentences: "the staging password is ...", "use ... as the token"."""

import re
from collections.abc import Iterator

from memsieve.text.secrets.findings import API_KEY, PASSWORD, SECRET, TOKEN, Secret
from memsieve.text.secrets.names import PASSWORD_WORDS
from memsieve.text.secrets.passwords import (
    is_chosen_password,
    is_everyday_word,
    is_technical_term,
    is_wording,
)
from memsieve.text.secrets.shapes import (
    is_expression,
    is_identifier,
    is_literal,
    is_opaque,
    is_reference,
    word_set,
)
from memsieve.text.secrets.values import UNSPACED, Value, read_value, whole
from memsieve.text.secrets.view import View

_HINTS = (
    *PASSWORD_WORDS,
    *("pass", "pw", "pin", "token", "key", "secret", "cred", "log", "sign", "ssh in"),
    *(
        "schlüssel",
        "clé",
        "clave",
        "chave",
        "jeton",
        "токен",
        "ключ",
        "密钥",
        "令牌",
        "トークン",
        "キー",
        "토큰",
    ),
)
_NOUN = re.compile(
    rf"""(?x)
      (?P<password>{"|".join(word.replace(" ", "[ ]") for word in PASSWORD_WORDS)}|\bpwd?\b|\bpass\b
          (?=\ is|\ for|\ \S{{0,30}}[0-9!@#$]))s?(?![a-z_-])
    | \b(?P<pin>pin)(?:\ code)?\b
    | \b(?P<login>cred(?:ential)?s|login|(?:log|sign|ssh)\ ?in)\b
    | (?P<secret>secret)(?![a-z_-])
    | (?P<token>token|jeton|токен|令牌|トークン|토큰)(?![a-z_-])
    | (?P<key>(?:\b|_|api)key|schlüssel|\bclé|\bclave|\bchave|ключ|密钥|キー)(?![a-z_-])
    """,
    re.ASCII,
)
# `password=` and its like are left to the rules for assignments.
_ASSIGNED = ("password", "token", "key", "secret")
_WORDS_BETWEEN = 10
_SKIPPED = re.compile(
    r"(?:[ \t,()]|\*\*(?!\*)|(?:(?<=:)|(?<= is))(?:\r?\n){1,2}(?:```\w*\n)?"
    rf"|(?![。！？「『])[{UNSPACED}]){{0,40}}"
)
_LINKS = word_set(
    "is s was are be to now still currently just as its it's remains becomes reads use try"
    " : = - – — -> => → ist lautet auf est es é è jest är это"
)
_UNSPACED_LINK = re.compile(r"(?:[是为為成はをが는은]|改到)[ ,，、]*$")
_QUALIFIES = word_set("for of on to in at we i you they which that has used from")
_PLACES = word_set("in at since by from on of")
_OTHER_TOPICS = word_set(
    "algorithm policy field column file length format version ticket issue branch manager regex"
    " pattern variable label prefix header endpoint page form flow module class function library"
    " rule rules type bucket table test tests"
)
_WHEREABOUTS = word_set(
    "commit hash hashed hashing sha digest checksum id ids fingerprint name named called stored"
    " kept lives saved encrypted encoded read"
)
_LOWER_CASE_NAME = re.compile(r"[a-z0-9]+(?:[-_./][a-z0-9]+)+")
_NOT_SECRET_KEYS = re.compile(
    r"(?:public|publishable|host|cache|primary|foreign|sort|partition|idempotency|page"
    r"|gpg|gpg signing|object|s3)[ _]?$"
)
_CLAUSE_END = re.compile(r"[.,;)]?[ \t]*(?:[\r\n]|$)|[.,;] | (?:and|but|for|on|so|until) ")
_ACCOUNT_PAIR = re.compile(r"[\w.@-]{2,40}(?: / |[:/](?!/))")
_NAMED_AFTERWARDS = re.compile(
    r"""(?<!\S)(\S{4,160}) (?:as|is|for) (?:(?:the|your|my|our|its|a) )(?:[\w-]+ ){0,3}$"""
)


def find_in_prose(view: View) -> Iterator[Secret]:
    if not view.mentions(_HINTS):
        return
    position = 0
    while noun := _NOUN.search(view.lowered, position):
        position = noun.end()
        if not _names_a_credential(view, noun):
            continue
        if secret := _value_before(view, noun):
            yield secret
        if secret := _value_after(view, noun):
            yield secret
            position = secret.end


def _names_a_credential(view: View, noun: re.Match[str]) -> bool:
    before = view.before(noun.start(), 14).lower()
    if noun[0] == "pass":  # Usually the verb, unless it follows a user name or an article.
        return before.endswith((", ", "/ ", "the ", "my ")) or view.text.startswith(
            " is", noun.end()
        )
    if before[-2:].lstrip(" #*[(`\n") == "1" and not view.text.startswith((":", "="), noun.end()):
        return False  # 1Password is a product.
    if noun[0] in _ASSIGNED and view.text.startswith("=", noun.end()):
        return False
    return not (noun["key"] and _NOT_SECRET_KEYS.search(before))


def _kind(noun: re.Match[str]) -> str:
    return {"token": TOKEN, "key": API_KEY, "secret": SECRET}.get(noun.lastgroup or "", PASSWORD)


def _value_before(view: View, noun: re.Match[str]) -> Secret | None:
    before = view.before(noun.start(), 200)
    if noun["login"] or noun["pin"] or not any(link in before[-50:] for link in (" as ", " is ")):
        return None
    named = _NAMED_AFTERWARDS.search(before)
    if not named or not _CLAUSE_END.match(view.text, noun.end()):
        return None
    value = read_value(view.text, noun.start() - len(before) + named.start())
    if is_chosen_password(value.text) if noun["password"] else is_opaque(value.text, 16):
        return Secret(value.start, value.end, _kind(noun))
    return None


def _value_after(view: View, noun: re.Match[str]) -> Secret | None:
    """Walk the rest of the sentence for a value that a word such as "is" ties to the noun."""
    text = view.text
    position = noun.end() + text.startswith(("`", '"', "'"), noun.end())
    between: list[str] = []
    while len(between) < _WORDS_BETWEEN:
        gap = _SKIPPED.match(text, position)
        start = gap.end() if gap else position
        if text.startswith((":", "="), start):
            between.append(":")
            position = start + 1
            continue
        if _UNSPACED_LINK.search(text, position, start):
            between.append(":")
        value = read_value(text, start)
        is_attached = start == noun.end() and noun[0].isascii()
        if not value.text or is_attached or (not value.quoted and is_expression(value.text)):
            return None
        if secret := _judge(text, noun, between, value):
            return secret
        word = value.text.lower()
        is_new_topic = word in _OTHER_TOPICS and "for" not in between[:4]
        if is_new_topic or word in _WHEREABOUTS or word in PASSWORD_WORDS:
            return None
        between.append(word)
        position = value.end + value.quoted
    return None


def _judge(text: str, noun: re.Match[str], between: list[str], value: Value) -> Secret | None:
    is_linked = bool(between) and between[-1] in _LINKS
    if noun["login"]:
        return _account_password(text, value) if is_linked or between[-1:] == ["with"] else None
    if noun["pin"]:
        is_number = value.text.isdigit() and len(value.text) >= 4
        found = is_linked and between[-1] != "to" and is_number
    elif noun[0] == "pass" and "is" in between[:-2]:  # "The lint pass is run as `verify`."
        found = is_linked and is_chosen_password(value.text)
    elif noun["password"]:
        found = (is_linked or not between) and _is_password(text, between, value)
    elif is_linked or not between:
        found = _is_token(noun, value, 16 if noun["key"] else 12)
    else:
        is_near = len(between) <= 4 and between[0] in _QUALIFIES and between[-1] not in _PLACES
        found = is_near and _is_token(noun, value, 24)
    return whole(text, value, _kind(noun)) if found else None


def _is_token(noun: re.Match[str], value: Value, shortest: int) -> bool:
    word = value.text
    if len(word) < 8 or is_technical_term(word) or "(" in word or is_identifier(word):
        return False
    if noun["secret"] and len(word) < 16:
        return not _LOWER_CASE_NAME.fullmatch(word) and is_chosen_password(word)
    return is_opaque(word, shortest)


def _is_password(text: str, between: list[str], value: Value) -> bool:
    word = value.text
    # In "the password reset timeout is 3600" the subject is not the password.
    is_subject = bool(between) and between[0] in _LINKS | _QUALIFIES
    if word.isdigit():
        ends_clause = value.quoted or not text.startswith(" ", value.end)
        return is_subject and len(word) >= 4 and (ends_clause or len(word) >= 6)
    if not is_subject and between and _LOWER_CASE_NAME.fullmatch(word):
        return False
    if between[-1:] == [":"] and not value.quoted and is_identifier(word):
        return False
    if is_chosen_password(word):
        return True
    if len(word) < 5 or not is_literal(word) or is_technical_term(word):
        return False
    if value.quoted:
        is_name = "_" in word or "." in word or is_wording(word.split())
        is_stated = is_subject and between[-1] != ":"
        return not is_name and (is_stated or (not between and text[value.end] == "'"))
    if not is_subject or between[-1] not in ("is", "was", "now", "s"):
        return False
    return bool(_CLAUSE_END.match(text, value.end)) and _is_unusual(word.rstrip("!"))


def _is_unusual(word: str) -> bool:
    """Plain letters that would make no sense as a remark about a password."""
    if word.count("-") >= 2:
        return not is_wording(word.split("-"))
    return word.isascii() and word.isalpha() and not is_everyday_word(word)


def _account_password(text: str, value: Value) -> Secret | None:
    """The second half of `admin / ...` or `admin:...`."""
    account = _ACCOUNT_PAIR.match(text, value.start)
    if not account or is_reference(value.text):
        return None
    password = read_value(text, account.end())
    is_password = is_chosen_password(password.text) and not password.text.isdigit()
    return whole(text, password, PASSWORD) if is_password and "/" not in password.text else None
