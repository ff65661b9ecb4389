"""Runs the rules over a text and replaces what they find."""

import base64
import re
from collections.abc import Callable, Iterator, Sequence

from memsieve.domain.errors import InvalidInputError
from memsieve.text.invisible import without_invisible
from memsieve.text.secrets.assignments import find_assignments
from memsieve.text.secrets.bare import find_bare_tokens
from memsieve.text.secrets.findings import SECRET, Redaction, Secret, merge, replace
from memsieve.text.secrets.kingfisher import Kingfisher
from memsieve.text.secrets.passwords import is_chosen_password
from memsieve.text.secrets.private_keys import find_private_keys
from memsieve.text.secrets.prose import find_in_prose
from memsieve.text.secrets.protocols import find_in_protocols
from memsieve.text.secrets.repeats import find_repeats
from memsieve.text.secrets.values import with_edges
from memsieve.text.secrets.vendors import find_vendor_tokens, is_known_token
from memsieve.text.secrets.view import View, views

_Rule = Callable[[View], Iterator[Secret]]

# From the most specific: where two findings start together, the first names the kind.
_LABELLED = (
    find_private_keys,
    find_vendor_tokens,
    find_in_protocols,
    find_assignments,
    find_in_prose,
)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{20,}={0,2}")
_MOST_PASSES = 6


def _find_unlabelled(view: View) -> Iterator[Secret]:
    """Random tokens, and base64 with a credential inside. Base64 of harmless text is neither."""
    harmless = set()
    for run in _BASE64.finditer(view.text):
        if decoded := _decoded(run[0]):
            inside = (any(rule(inner)) for inner in views(decoded) for rule in _LABELLED)
            if any(inside) or _is_account(decoded):
                yield Secret(*run.span(), "encoded secret")
            harmless.add(run.span())
    for secret in find_bare_tokens(view):
        if (secret.start, secret.end) not in harmless:
            yield secret


def _is_account(decoded: str) -> bool:
    """`user:password`, as HTTP's basic scheme encodes it."""
    user, _, password = decoded.strip().partition(":")
    return user.isalnum() and not password.isdigit() and is_chosen_password(password[:200])


def _decoded(run: str) -> str | None:
    digits = run.rstrip("=")
    data = base64.b64decode(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")
    text = data.decode("utf-8", "replace")
    return text if "\ufffd" not in text and _is_printable(text) else None


def _is_printable(text: str) -> bool:
    """A hidden character or two must not make a text pass for binary data."""
    visible = without_invisible(text)
    return len(visible) * 10 >= len(text) * 9 and "".join(visible.split()).isprintable()


_OWN_RULES = (*_LABELLED, _find_unlabelled)


def _find(text: str, rules: Sequence[_Rule]) -> list[Secret]:
    if not text:
        return []
    return merge(secret for view in views(text) for secret in _find_in(view, rules))


def _find_in(view: View, rules: Sequence[_Rule]) -> list[Secret]:
    found = [secret for rule in rules for secret in rule(view)]
    if not found:
        return []
    secrets = merge([*found, *find_repeats(view.text, found)])
    return [view.in_original(with_edges(view.text, secret)) for secret in secrets]


def _redact(text: str, rules: Sequence[_Rule]) -> Redaction:
    """Repeat until nothing is found, since a placeholder changes its neighbours' context."""
    kinds: dict[str, None] = {}
    for _ in range(_MOST_PASSES):
        secrets = _find(text, rules)
        if not secrets:
            return Redaction(text, tuple(kinds))
        kinds |= dict.fromkeys(secret.kind for secret in secrets)
        text = replace(text, secrets)
    return Redaction(replace(text, [Secret(0, len(text), SECRET)]), tuple(kinds))


class Redactor:
    """Kingfisher's rules and ours. Offline and thread-safe.

    Raises `MemsieveError` when Kingfisher cannot run, so that no text passes unscanned.
    """

    def __init__(self) -> None:
        self._rules = (*_LABELLED, Kingfisher().find, _find_unlabelled)

    def find(self, text: str) -> list[Secret]:
        """The secrets in `text`, in order and without overlaps."""
        return _find(text, self._rules)

    def redact(self, text: str) -> Redaction:
        return _redact(text, self._rules)


def redact_quickly(text: str) -> Redaction:
    """Our own rules alone: for every read, log line and error message."""
    return _redact(text, _OWN_RULES)


def outbound(text: str) -> str:
    """For stored text that leaves outside a verdict."""
    return redact_quickly(text).text


def require_plain_names(*names: str | None) -> None:
    """A name is an identity, so a secret in one is refused: redacting would change it."""
    if any(name and is_known_token(name) for name in names):
        raise InvalidInputError("an id, scope, person or agent name looks like a credential")
