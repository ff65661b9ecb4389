"""Tokens with no prefix and no label, known only by how random they are."""

import re
from collections.abc import Iterator

from memsieve.text.secrets.findings import Secret
from memsieve.text.secrets.shapes import is_random, is_stand_in, word_set, words_of
from memsieve.text.secrets.view import View

_KIND = "random token"
_SHORTEST = 24
# Longer runs are images, signatures and archives. Private keys have rules of their own.
_LONGEST = 256
_RUN = re.compile(rf"[\w+/-]{{{_SHORTEST},}}={{0,2}}", re.ASCII)
_PUBLIC_OR_TOKEN = re.compile(
    rf"""(?x)
    -----BEGIN\ [A-Z ]{{0,24}}(?:PUBLIC\ KEY|CERTIFICATE|SIGNATURE|MESSAGE)[A-Z ]{{0,12}}-----
        (?:[\w+/=\\:]++|\s(?=\s{{0,12}}[\w+/=]{{20}})|\r)*+
    | (?:://|\b(?:www|[a-z]{{2,20}}\.(?:com|org|net|io|dev))(?=[./]))[^\s"'<>`)\x80-\U0010ffff]*+
    | (?P<token>[\w+/-]{{{_SHORTEST},}}+={{0,2}})
    """,
    re.ASCII,
)
_PUBLIC_FORM = re.compile(
    r"""(?x)
    (?i:sha-?(?:1|224|256|384|512)|md5|blake\w{1,3})[-_] | AAAA[BCE] | Qm\w{44}$ | 0x[0-9a-fA-F]+$
    | MII | MFkw | MCow | iVBOR | R0lGOD | /9j/ | [A-Z][a-z]?_kw | [A-Z]{1,7}_(?:kw|l[AQ])[DH]
    | ABCDEFGH | abcdefgh
    | (?:toolu|srvtoolu|msg|msgbatch|req|call|chatcmpl|cmpl|resp|run|thread|asst|file|fc|rs|ftjob
        |batch|vs|org|proj|user|usr|team|acct|cus|sub|price|prod|pi|pm|ch|evt|in|cs|txn|pk|dpl|prj
        |job|task|trace|span|session|conv|order|id)[-_]
    """
)
_PATH = re.compile(r"(?:^|/)[a-z][a-z_-]{2,}/|^/[A-Z][a-z]{3,}/")
_HASH_PART = re.compile(r"(?<![^-_/])(?:[0-9a-f]{4,}+|[0-9A-Z]{26}|[0-9TZ]{2,16}+)(?![^-_/])")
_ACRONYM = re.compile(r"HTTPS?|TLS|SSL|SHA\d|AES\d|RSA|ECDSA|UTF\d|JSON|UUID|GPTQ|GGUF")
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{1,4}\b")
_PUBLIC_LABELS = word_set(
    "id ids uuid uid guid cid sid hash hashes sha md digest checksum integrity fingerprint etag"
    " commit revision nonce cursor signature public pub pubkey publishable sitekey idempotency"
)
_NAMED_THINGS = word_set(
    "address wallet folder document doc sheet spreadsheet video playlist trace request page"
    " verification"
)
_DIGEST_LEAD = re.compile(r"(?:\bh1:|base64,|\$[\w./]*)$")


def find_bare_tokens(view: View) -> Iterator[Secret]:
    text = view.text
    if not _RUN.search(text):
        return
    for match in _PUBLIC_OR_TOKEN.finditer(text):
        token = match["token"]
        if token and _is_generated(token) and not _is_public(view, match):
            after_escape = token[0] in "nrt" and view.before(match.start(), 1) == "\\"
            yield Secret(match.start() + after_escape, match.end(), _KIND)


def _is_generated(token: str) -> bool:
    """A name with a hash, a UUID or acronyms in it is still a name."""
    rest = _ACRONYM.sub("", _HASH_PART.sub("", token))
    return _SHORTEST - 4 <= len(rest) <= _LONGEST and is_random(rest)


def _is_public(view: View, match: re.Match[str]) -> bool:
    token = match[0]
    before = view.before(match.start(), 40).rpartition("\n")[2]
    label = [word for word in words_of(before) if not word.isdigit()][-3:]
    return bool(
        _PUBLIC_FORM.match(token)
        or ("+" not in token and _PATH.search(token))
        or _EXTENSION.match(view.text, match.end())
        or _DIGEST_LEAD.search(before)
        or not _PUBLIC_LABELS.isdisjoint(label)
        or not _NAMED_THINGS.isdisjoint(label[-2:] if label[-1:] == ["is"] else label[-1:])
        or is_stand_in(token)
    )
