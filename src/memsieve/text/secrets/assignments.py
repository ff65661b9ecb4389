"""A credential under its name: in code, env files, JSON, YAML, XML, headers, queries and flags."""

import re
import string
from collections.abc import Iterator

from memsieve.text.secrets.findings import Secret
from memsieve.text.secrets.names import NAME_HINTS, PASSWORD_WORDS, Slot, slot_of
from memsieve.text.secrets.passwords import is_chosen_password, is_everyday_word, is_wording
from memsieve.text.secrets.shapes import (
    is_expression,
    is_identifier,
    is_literal,
    is_opaque,
    words_of,
)
from memsieve.text.secrets.values import Value, read_value, whole
from memsieve.text.secrets.view import View

_HINT = re.compile("|".join(NAME_HINTS))
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
_QUOTE = r"""(?:\\{0,7}["']|&quot;)"""
_LINK = re.compile(
    rf"""(?x)
      (?P<pair> {_QUOTE}?,?\s{{1,24}}{_QUOTE}?(?i:value){_QUOTE}?\ ?[:=]\ ?
              | </(?:key|name)>\s{{0,24}}<(?:string|value)> )
    | (?P<block> :\ [|>][-+]?\r?\n[ ]{{1,24}} )
    | (?P<assigned> (?:{_QUOTE}|`|\*\*)?\]?
        (?::\ ?&?(?i:str|string|SecretStr)(?=\ ?=)|\ string(?=\ =))?
        [ \t]{{0,24}}(?:(?:=>|={{2,3}})(?=[ "'])|:=|\?=|=|:-(?!\s)|:(?!:)|%3[dD])
        (?:\*\*(?=\ ))?[ \t]{{0,24}}
        (?:\r?\n[ \t]{{0,24}}(?="[^"\n]{{1,200}}"(?!\ ?:)))?
        (?:(?:SecretStr|Secret|String::from|\[\]byte)\((?={_QUOTE}))? )
    | (?P<element> (?:\ [^<>\n]{{1,60}})?>\s{{0,24}}(?:<!\[CDATA\[)?(?=[^<>]{{1,1024}}+(?:</|></)) )
    | (?P<argument> (?:\(|{_QUOTE},\ ?|{_QUOTE}[)\]]\ (?:or|\|\||\?\?)\ |\ (?:\|\||\?\?)\ )
        (?={_QUOTE}) )
    | (?P<cell> `?\ {{0,24}}\|\ {{1,24}} )
    | (?P<spaced> [ \t]{{1,8}}(?!=|--|-\w\b|-[a-z-]+\b|-\ ) )
    """
)
_SETTER = re.compile(r"(?i)(?:\b(?:ENV|ARG|setx?|setenv)|^|\n) *$")
_MORE_WORDS = re.compile(r" +[^\s#/]")
# On a line of an env file, closing punctuation belongs to the value.
_ENV_LINE_END = re.compile(r"[,;:)\]}>]+(?=[\r\n]|$)")
_SYMBOL = re.compile(r"[!@#$%^&*]")
_PHRASE = re.compile(r"[a-z]+(?: [a-z]+){2,23}(?=[ \t]*(?:[\r\n]|$))")
_BLOCK_LINES = re.compile(r"[^\n]*(?:\n[ ]+[^\s:]+(?=\r?\n|$))*")
_ACCOUNT = re.compile(r"""(?i)user(?:_?name)?["']? ?[:=] ?["']?([a-z]{3,30})\b""")


def find_assignments(view: View) -> Iterator[Secret]:
    text = view.text
    accounts: frozenset[str] | None = None
    position = 0
    while hint := _HINT.search(view.lowered, position):
        name, position = _name_around(view, hint)
        link = _LINK.match(text, position)
        slot = slot_of(name) if link else None
        if link is None or slot is None:
            continue
        secret = _secret_after(view, name, slot, link)
        if secret is None:
            continue
        if accounts is None:
            accounts = frozenset(_ACCOUNT.findall(text))
        # A password that repeats a plain user name is a development default.
        if text[secret.start : secret.end] not in accounts:
            yield secret
        position = secret.end


def _name_around(view: View, hint: re.Match[str]) -> tuple[str, int]:
    head = view.before(hint.start(), 40)
    tail = view.text[hint.start() : hint.start() + 40]
    start = hint.start() - len(head) + len(head.rstrip(_NAME_CHARACTERS + "."))
    end = hint.start() + len(tail) - len(tail.lstrip(_NAME_CHARACTERS))
    return view.text[start:end], max(end, hint.end())


def _secret_after(view: View, name: str, slot: Slot, link: re.Match[str]) -> Secret | None:
    text = view.text
    value = read_value(text, link.end())
    form = link.lastgroup
    if form == "element":
        closing = text.index("<", link.end())
        content = text[link.end() : closing].removesuffix("]]>").rstrip()
        value = Value(link.end(), link.end() + len(content), content, quoted=True)
    if form in ("assigned", "block") and (phrase := _passphrase(text, name, value)):
        return phrase
    if not _holds_secret(view, name, slot, link, value):
        return None
    if form == "block" and (lines := _BLOCK_LINES.match(text, value.start)):
        return Secret(value.start, lines.end(), slot.value)
    if name.isupper() and link[0] == "=" and (line := _ENV_LINE_END.match(text, value.end)):
        return Secret(value.start, line.end(), slot.value)
    return whole(text, value, slot.value)


def _passphrase(text: str, name: str, value: Value) -> Secret | None:
    """Several bare words to the end of the line, none of which belongs in a sentence."""
    phrase = _PHRASE.match(text, value.start)
    if not phrase or not name.lower().endswith(("phrase", "mnemonic", "password")):
        return None
    return None if is_wording(phrase[0].split()) else Secret(*phrase.span(), Slot.PASSWORD.value)


def _holds_secret(view: View, name: str, slot: Slot, link: re.Match[str], value: Value) -> bool:
    form = link.lastgroup
    is_flag = name.startswith("-")
    if form == "spaced" and not is_flag:
        lead = view.before(link.start() - len(name), 12)
        is_setting = "_" in name or name.startswith("require") or name.isupper()
        if not is_setting or not (_SETTER.search(lead) or lead.endswith("set ")):
            return False
    if not is_literal(value.text) or (not value.quoted and _is_code(name, link, value)):
        return False
    # "pass: 12" and "| 1 pass | 1000 requests |" count something.
    is_counted = view.before(link.start() - len(name), 2).strip().isdigit() and form == "cell"
    if name.lower() == "pass" and (value.text.isdigit() or is_counted):
        return False
    if slot is Slot.ANY_KEY:
        return form != "pair" and is_opaque(value.text, 20) and _is_unbroken(name, value.text)
    if slot in (Slot.TOKEN, Slot.API_KEY):
        return is_opaque(value.text) or (form == "assigned" and _is_made_up_token(name, value))
    if form in ("argument", "cell") or (form == "spaced" and not is_flag):
        is_setter = name.rpartition(".")[2].startswith(("set", "with"))
        return is_setter or is_chosen_password(value.text)
    return is_chosen_password(value.text) or _is_plain_password(view, name, slot, link, value)


def _is_unbroken(name: str, value: str) -> bool:
    """Maps and caches have keys too, and theirs are UUIDs or have parts."""
    return not (":" in value or "." in value) and (name.isupper() or value.count("-") < 4)


def _is_made_up_token(name: str, value: Value) -> bool:
    """Typed by a person. Lexers and style sheets have tokens too, so the name must be clear."""
    text = value.text
    if len(text) < 8 or " " in text or not text.isascii() or text.isdigit():
        return False
    if _SYMBOL.search(text):
        return "\\" not in text and any(map(str.isdigit, text)) and is_chosen_password(text)
    if text.isalnum() and sum(map(str.isdigit, text)) >= 3:
        return True
    if "/" in text or text.lower().endswith(("key", "token", "secret")):
        return False
    is_clear = name.isupper() or "key" in name.lower()
    if not is_clear or len(words_of(name)) < 2:
        return value.quoted and len(text) >= 16 and text.isalnum() and text.islower()
    return len(text) >= 12 and (value.quoted or name.isupper()) and not is_wording(words_of(text))


def _is_code(name: str, link: re.Match[str], value: Value) -> bool:
    """In a shell or a properties file, a bare word is a literal however it is spelled."""
    is_flag = name.startswith("-") and ":" not in link[0]
    in_shell = (link[0] == "=" and (name.isupper() or name.count(".") > 1)) or is_flag
    return is_expression(value.text) or (not in_shell and is_identifier(value.text))


def _is_plain_password(
    view: View, name: str, slot: Slot, link: re.Match[str], value: Value
) -> bool:
    """Ordinary words count only where nothing but a password could stand."""
    words = value.text.split()
    if (
        len(value.text) < 4
        or ("==" in link[0] and not value.quoted)
        or words_of(name) in (["pass"], ["pw"], ["pwd"])
    ):
        return False
    if len(words) > 1:
        is_message = any(map(is_everyday_word, words)) or _HINT.search(value.text.lower())
        return not is_message
    if is_everyday_word(value.text) or value.text.lower() in PASSWORD_WORDS:
        return False
    if slot is Slot.SECRET and not (value.quoted or name.isupper() or len(words_of(name)) > 1):
        return False
    if link.lastgroup == "spaced" and not value.quoted:
        return not value.text.endswith("s") and not value.text.isupper()
    if value.quoted or link[0] == "=":
        return value.text.isascii() or link[0] == "="
    return not _MORE_WORDS.match(view.text, value.end)
