"""Credentials whose place is fixed by a protocol or a program: URLs, headers and command lines."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from memsieve.text.secrets.findings import PASSWORD, TOKEN, Secret
from memsieve.text.secrets.passwords import is_chosen_password, is_everyday_word
from memsieve.text.secrets.shapes import is_literal, is_opaque, is_random, is_stand_in
from memsieve.text.secrets.values import read_value, whole
from memsieve.text.secrets.view import View

_FLAG = re.compile(r"--?[A-Za-z][a-z-]*(?:=.*)?")


def _is_password(value: str) -> bool:
    return is_literal(value) and not is_everyday_word(value) and not _FLAG.fullmatch(value)


def _is_long_token(value: str) -> bool:
    return is_opaque(value, 16)


def _is_bearer(value: str) -> bool:
    return is_opaque(value, 10) and (any(map(str.isdigit, value)) or is_random(value))


@dataclass(frozen=True)
class _Place:
    """`pattern` reads lower-cased text. It captures a `value`, or ends where one starts."""

    hints: tuple[str, ...]
    pattern: str
    accepts: Callable[[str], bool] = _is_password
    kind: str = PASSWORD

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.ASCII)


_ARGUMENTS = r"(?:[^\n|;]|(?<=\\)\n){0,200}?"
_SESSION = r"\w{0,30}(?:sess(?:ion)?_?(?:id)?|sid|auth|jwt)"

_PLACES = (
    _Place(
        ("@",),
        r":(?://|\\/\\/)(?P<user>[^\s/:\"'`<>]{0,100}+):(?![0-9]{2,5}[/?,])"
        r"(?P<value>@?[^\s\"`@]{1,256}+"
        r"(?:@(?:[^\s\"`@/]{0,64}+|[^\s\"`@.:]{0,64}+)(?=@)){0,4})@(?=[\w\[$<{/])",
        lambda value: not is_stand_in(value),
    ),
    _Place(("@",), r"://(?P<value>[\w-]{16,256}+)(?::(?:x-oauth-basic)?)?@", _is_long_token, TOKEN),
    _Place(("@tcp(", "@unix("), r"\b(?P<user>\w{1,40}):(?P<value>[^\s\"']{1,100}?)@(?:tcp|unix)\("),
    _Place(("jdbc:oracle",), r"oracle:\w{1,9}:\w{1,40}/(?P<value>\S{1,99})@"),
    _Place(
        ("hook",),
        r"(?:://hooks?\.[\w.-]{1,60}/(?:[a-z]{1,12}/)?|/(?:incoming)?(?:web)?hooks?(?:b2)?/)"
        r"(?P<value>[\w/@-]{16,})",
        _is_long_token,
        "webhook secret",
    ),
    _Place(
        ("sig", "code=", "sess", "sid=", "jwt="),
        rf"[?&;](?:sig|(?:x-amz-|x-goog-)?signature|code|{_SESSION})=(?P<value>[\w%+/=.~-]{{16,}})",
        _is_long_token,
        TOKEN,
    ),
    _Place(
        ("authorization",),
        r"authorization[\\\"'\]]{0,4} ?[:=,] ?[\\\"'`]{0,4}"
        r"(?:(?:bearer|basic|token|bot|api-?key|key|oauth|ssws|negotiate|ntlm|splunk) +)?+"
        r"(?P<value>[\w+/=.~:|%-]{6,}(?<!\.))",
        lambda value: is_opaque(value, 6) or is_chosen_password(value),
        TOKEN,
    ),
    _Place(("bearer",), r"bearer(?: +|%20)(?P<value>[\w+/=.~|%-]{10,}(?<!\.))", _is_bearer, TOKEN),
    _Place(
        ("sess", "sid=", "jwt="),
        rf"\b(?!ssid|bssid|session_id){_SESSION}=(?P<value>[\w%+/=.:-]{{16,}}(?<!\.))",
        lambda value: _is_long_token(value) and value.count("-") != 4,
        "session cookie",
    ),
    _Place(
        ("mysql", "mariadb", "7z"),
        rf"\b(?:mysql\w{{0,8}}|mariadb|7z)\b{_ARGUMENTS} -p(?!\s|[0-9]{{1,5}}(?:[\s:]|$))",
    ),
    _Place(
        (" -p",),
        r"\b(?:sshpass(?= -p)|(?:docker|podman|helm registry|az|oc|cf) login|mongo\w{0,7}(?= -)"
        rf"|sqlcmd|bcp|mosquitto_[ps]ub|(?:un)?zip(?= -p)){_ARGUMENTS} -p ?(?![0-9]{{1,5}}[\s:])",
    ),
    _Place(("redis-cli",), rf"redis-cli{_ARGUMENTS} (?:-a|auth) "),
    _Place(("ldap",), rf"\bldap[a-z]{{3,6}}\b{_ARGUMENTS} -w "),
    _Place(("htpasswd",), r"htpasswd -\w{0,3}b\w{0,3} \S{1,99} \S{1,40} "),
    _Place(("smb",), rf"\bsmb\w{{1,8}}{_ARGUMENTS} -u ?[^\s%]{{1,60}}%"),
    _Place(("securestring",), r"to-securestring (?:-string )?(?=[\"'])"),
    _Place(
        ("keys", "tokens", "secrets"),
        r"(?:api_?keys|tokens|secrets)[\"']? ?[:=] ?\[\s{0,20}[\"']"
        r"(?P<value>[\w+/=.-]{16,200}+(?:[\"'],\s{0,20}[\"'][\w+/=.-]{16,200}+)*)",
        lambda value: _is_long_token(re.split("[\"']", value)[0]),
        TOKEN,
    ),
    _Place(("pass:",), r" -pass(?:in|out|word)? pass:"),
    _Place(
        (" -u", "-user", "--auth", " -a "),
        rf"\b(?:curl|wget|https?(?= )){_ARGUMENTS} (?:-[ua] ?|--(?:proxy-)?user[ =]|--auth[ =])"
        r"[\"']?(?P<user>[^\s:\"']{0,100}+):",
    ),
    _Place(
        ("sudo -s", "-stdin", "chpasswd"),
        r"\b(?:echo|printf) (?:-n )?(?=[^\n|]{1,200}+\|[^\n|]{0,100}(?:sudo -s|-stdin|chpasswd))",
    ),
    _Place(("identified ",), r"identified (?:with \w{1,40} )?by (?=['\"])"),
    _Place(
        ("auth", "login(", "credential"),
        r"(?:auth ?= ?|auth|\.login|credentials?)\([\"'](?P<user>[^\"'\n]{1,100})[\"'], ?(?=[\"'])",
    ),
    _Place(("machine ",), r"\bmachine \S{1,100}\s{1,9}login (?P<user>\S{1,100})\s{1,9}password "),
    _Place((":5432:",), r":5432:[\w*-]{1,63}:(?P<user>[\w-]{1,63}):"),
)
_COOKIE_HEADER = re.compile(r"""cookie["']?(?::| (?=["'])) ?["']?([^\n"']*)""")
_COOKIE = re.compile(r"(?:^|; ?)([\w.-]+)=([^\s;]+)")
_HARMLESS_COOKIES = ("expires", "domain", "path", "_ga", "_gid")
_ALL_HINTS = tuple({hint for place in _PLACES for hint in place.hints})


def find_in_protocols(view: View) -> Iterator[Secret]:
    if view.mentions(_ALL_HINTS):
        for place in _PLACES:
            if view.mentions(place.hints):
                yield from _find_at(place, view)
    if "cookie" in view.lowered:
        yield from _find_cookies(view)


def _find_at(place: _Place, view: View) -> Iterator[Secret]:
    pattern = place.compiled
    position = 0
    while match := pattern.search(view.lowered, position):
        position = match.end()
        if "value" in pattern.groupindex:
            secret = Secret(*match.span("value"), place.kind)
        else:
            secret = whole(view.text, read_value(view.text, position), place.kind)
            position = max(position, secret.end)
        value = view.text[secret.start : secret.end]
        # A password that repeats a plain user name is a development default.
        is_default = value.isalpha() and value == match.groupdict().get("user")
        if not is_default and place.accepts(value[:200]):
            yield secret


def _find_cookies(view: View) -> Iterator[Secret]:
    for header in _COOKIE_HEADER.finditer(view.lowered):
        offset = header.start(1)
        for cookie in _COOKIE.finditer(view.text[offset : header.end()]):
            if cookie[1].lower() not in _HARMLESS_COOKIES and is_opaque(cookie[2][:200], 10):
                yield Secret(offset + cookie.start(2), offset + cookie.end(2), "session cookie")
