"""Credentials that announce themselves with a vendor's prefix.

Lengths and checksums are not checked: a token that was cut short or mistyped still gives most of
the real one away.
"""

import re
from collections.abc import Iterator

from memsieve.text.secrets.findings import PRIVATE_KEY, Secret
from memsieve.text.secrets.shapes import is_stand_in, is_wordy
from memsieve.text.secrets.view import View, views

_BODY = r"[\w-]{16,}"
_UNBROKEN = r"[A-Za-z0-9]{20}[\w-]*"
_DOTTED = r"[\w-]{16,}(?:\.[\w-]{4,})*"
_BASE64 = r"[\w+/-]{20,}={0,2}"
_JWT = r"[\w-]{8,2048}+={0,2}\.{1,2}[\w=-]{8,}(?:\.[\w=-]+){0,3}"

# The kind, the prefix, and the rest. No prefix may hold a capturing group.
_FORMATS = (
    ("Memsieve API key", r"msk_", _BODY),
    ("GitHub token", r"gh[pousr]_|github_pat_", r"\w{12,}"),
    ("GitLab token", r"gl(?:pat|dt|rt|ptt|cbt|oas|ft|agent)-", _DOTTED),
    ("Anthropic API key", r"sk-ant-", _BODY),
    ("Stripe key", r"[sr]k_(?:live|test|prod)_", r"\w{10,}"),
    ("OpenAI API key", r"sk-(?:proj|svcacct|admin)-", _BODY),
    ("API key", r"sk[-_]|gsk_|xai-|pplx-|tvly-|nvapi-|pcsk_|lsv2_|sk\.(?=eyJ)", _DOTTED),
    ("API key", r"r8_|fw_|key-|lin_api_|ntn_|secret_|sbp_|sb_secret_|phx_|dapi|NRAK-", _UNBROKEN),
    ("webhook secret", r"whsec_", _BASE64),
    ("Slack token", r"xox[a-z][-.]|xapp-", r"[\w-]{10,}(?:\.[\w-]{4,})*"),
    (
        "AWS access key",
        r"AKIA|ASIA|ABIA|ACCA",
        r"(?:[A-Z]{16}(?![A-Z])|(?=[A-Z]{0,24}[0-9])[A-Z0-9]{12,})(?![a-z0-9])",
    ),
    ("Google credential", r"AIza|GOCSPX-|ya29\.|1//0", _DOTTED),
    ("Hugging Face token", r"hf_", _UNBROKEN),
    ("package registry token", r"npm_|pypi-|rubygems_", _UNBROKEN),
    ("Docker token", r"dckr_[po]at_", _BODY),
    ("SendGrid API key", r"SG\.", _DOTTED),
    ("Shopify token", r"shp(?:at|ca|pa|ss)_", _BODY),
    ("DigitalOcean token", r"do[opr]_v1_", _BODY),
    ("Vault token", r"hv[sbr]\.", _BODY),
    ("Atlassian token", r"ATATT|ATBB", r"[\w=-]{20,}"),
    ("Grafana token", r"glsa_|glc_", _BASE64),
    ("Sentry token", r"sntry[su]_", _BASE64),
    ("Twilio key", r"SK", r"[0-9a-f]{32}"),
    ("Telegram token", r"(?:bot)?[0-9]{8,10}:AA", r"[\w-]{30,}"),
    ("token", r"dp\.(?:pt|st|sa)\.|pscale_(?:pw|tkn)_|tskey-|sq0(?:atp|csp)-|figd_|PMAK-", _DOTTED),
    (PRIVATE_KEY, r"AGE-SECRET-KEY-", _BODY),
    ("JWT", r"eyJ", _JWT),
)
# An escape (`\n`, `%20`) ends in a letter or digit and still is a boundary.
_PREFIX = re.compile(
    r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?=gh[pousr]_\w{36}|msk_[\w-]{43}))(?:"
    + "|".join(f"({prefix})" for _, prefix, _ in _FORMATS)
    + ")",
    re.ASCII,
)
_BODIES = tuple(re.compile(body, re.ASCII) for _, _, body in _FORMATS)
_LONG_RUN = re.compile(r"[\w+/=.:%-]{15,}", re.ASCII)


def find_vendor_tokens(view: View) -> Iterator[Secret]:
    for run in _LONG_RUN.finditer(view.text):
        position = run.start()
        while prefix := _PREFIX.search(view.text, position, run.end()):
            secret, position = _token_after(view.text, prefix)
            if secret:
                yield secret


def _token_after(text: str, prefix: re.Match[str]) -> tuple[Secret | None, int]:
    """The token that this prefix begins, if any, and where to look for the next."""
    index = (prefix.lastindex or 1) - 1
    kind = _FORMATS[index][0]
    body = _BODIES[index].match(text, prefix.end())
    if not body:
        return None, prefix.end()
    beginning = body[0][:200]
    # A key id is short enough to come out as nothing but capitals, which reads as a word.
    is_name = is_wordy(beginning) and not (kind == "AWS access key" and len(beginning) == 16)
    if is_name or is_stand_in(beginning):
        return None, body.end()
    return Secret(prefix.start(), body.end(), kind), body.end()


def is_known_token(name: str) -> bool:
    """Whether an id or a name holds a vendor-prefixed credential. Randomness alone is not one."""
    return any(any(find_vendor_tokens(view)) for view in views(name))
