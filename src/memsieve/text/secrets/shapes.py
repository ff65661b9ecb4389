"""What a value looks like: words, a stand-in, a reference to somewhere else, or noise."""

import re


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_SEGMENT = re.compile(r"[A-Za-z0-9]+")
_PRONOUNCEABLE = re.compile(r"(?i)(?=[a-z]*[aeiouy])(?![a-z]*(?:[^aeiouy]{5}|q[^ul]))[a-z]{3,}")
_PLAIN_SEGMENT = re.compile(r"(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})?[0-9]{0,4}[a-z]?")

_STAND_IN = re.compile(
    r"""(?x)
    (?:^|[/:_ -]) (?:\$\{|\$\(|\{\{|\#\{|<%|%\() | [$\#]\{[\w.]+\} | \*{4} | \.\.\. | … | [•●]{3}
    | \\s[*+]  # A pattern that finds secrets.
    | (?i: (?<![a-z0-9])x{3,}(?![a-z0-9]) | x{6} | redacted | placeholder | change[-_ ]?(?:me|this)
         | replace[-_ ]?(?:me|this|with) )
    | ^(?: <[^<>]*> | <[^\W\d][^\W\d]*(?:[_ -]\w+)*
         | \[[A-Za-z][A-Za-z _:-]*\]? | \{[A-Za-z_][\w.\[\]'"()]*\}? | \([a-z ]*\)?
         | (?:[\w-]*[-_])?(?:<[\w -]+>|\{\w+\}) | %[A-Za-z_]+% | %[sdv] | __\w+__ | @[A-Z_]+@
         | \\?\$(?:env:)?(?:[A-Z_]++(?:[0-9][A-Z_]*+)?[0-9]?|[a-z_][A-Za-z_]*|[0-9]) | [\W_0]* )$
    """
)
_STAND_IN_WORDS = word_set(
    "your yours example sample dummy fake mock here insert enter todo tbd fixme omitted hidden"
    " masked removed unused ihr dein votre"
)
# A value made only of these words names the slot that it stands in.
_SLOT_WORDS = word_set(
    "my the a an some new old current db database user username admin root test testing dev local"
    " api access auth app client bearer refresh session jwt github openai pass password passwd pwd"
    " passphrase secret token key apikey value string name id foo bar baz not no needed set sk"
    " mypassword mysecret mytoken mypass yourpassword yourtoken yoursecret yourkey yourapikey"
)
_DEFAULTS = word_set(
    "postgres mysql redis guest minioadmin default none null nil undefined true false empty"
)
_REFERENCE = re.compile(
    r"""(?x)
    [a-z][a-z0-9+.-]{1,20}:// | (?:arn|vault|env|file|ref|secretsmanager|ssm|keyring|op): | ENC[\[(]
    | (?:~|\.{1,2})[/\\] | [A-Za-z]:\\ | /[a-z_.-]{2,}(?:/|$) | [a-z_-]{2,}/[a-z_.-]{2,}(?:/|$)
    | \$[A-Z_]+/ | \.[a-z]+(?:[./][a-z]+)*$ | [\w.-]+@[a-z0-9-]+(?:\.[a-z]+)*\.(?:com|org|net|io)$
    | [\w./-]+\.
      (?:pem|key|json|ya?ml|txt|env|toml|md|py|csv|[jt]sx?|go|rs|sh|conf|ini|p12|kdbx|gpg)\b
    | (?:process\.env|os\.environ|import\.meta|secrets|settings|config|self|this|var|env)\.\w
    | \$(?:2[aby]|argon2\w*|[156y]|pbkdf2[\w-]*|scrypt)\$
    """
)
_DOTTED_NAME = r"[&*!@$]?(?P<name>[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*)"
_IDENTIFIER = re.compile(_DOTTED_NAME + r"[!?]?", re.ASCII)
_EXPRESSION = re.compile(
    _DOTTED_NAME
    + r"""!?[(\[<](?:$|[bfr]?["'`)\]{]|[A-Za-z_.]+(?:$|[,=(\[]|[)\]>]+(?:$|[.?!;]))"""
    + r"""|[\d:-]+[)\]]$)"""
)
_NOT_IN_CODE = re.compile(r"""[^"'`]+[#@^~$%]""")
_TYPE_ENDINGS = ("Str", "String", "Bytes", "Field", "Type", "Input", "Hash", "Key", "Base")
_VARIABLE_NAME = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")


def words_of(name: str) -> list[str]:
    """The lower-case words and numbers of an identifier, in any naming style."""
    return [piece.lower() for piece in _PIECE.findall(name)]


def _word_share(value: str) -> float:
    pieces = _PIECE.findall(value)
    in_words = sum(
        len(piece)
        for piece in pieces
        if len(piece) <= 15 and not piece.isupper() and _PRONOUNCEABLE.fullmatch(piece)
    )
    return in_words / max(1, sum(map(len, pieces)))


def is_wordy(value: str) -> bool:
    """Whether it reads as a name that someone chose: `retry-v2`, `getUserToken`, `DB_HOST`."""
    return all(
        _PLAIN_SEGMENT.fullmatch(segment) or _word_share(segment) >= 0.7
        for segment in _SEGMENT.findall(value)
    )


def is_random(value: str) -> bool:
    """Whether cases and digits alternate as they do in generated text and never in names.

    Shannon entropy cannot tell: a long camel-case name has as much as a short token.
    """
    if value.islower() or value.isupper() or len(set(value)) < 10:
        return False
    pieces = _PIECE.findall(value)
    return len(pieces) * 3.4 >= sum(map(len, pieces)) > 0 and _word_share(value) < 0.5


def is_stand_in(value: str) -> bool:
    """Whether it marks where a secret would go, or is a default that its vendor publishes."""
    if _STAND_IN.search(value) or value.lower() in _DEFAULTS:
        return True
    if not value.isascii() or not is_wordy(value):
        return False
    words = words_of(value)
    if not _STAND_IN_WORDS.isdisjoint(words):
        return True
    return _SLOT_WORDS.issuperset(words) and not value.endswith("!")


def is_reference(value: str) -> bool:
    """Whether it says where the secret is kept: a path, a URL, a variable's name, a hash."""
    return bool(_REFERENCE.match(value) or (_VARIABLE_NAME.fullmatch(value) and is_wordy(value)))


def is_expression(value: str) -> bool:
    """Whether it begins a call, a subscript or a generic type."""
    expression = _EXPRESSION.match(value)
    if expression is None or _NOT_IN_CODE.match(value):
        return False
    return not is_random(expression["name"].rpartition(".")[2])


def is_identifier(value: str) -> bool:
    """Whether it is spelled as code spells a variable or a type, and a single word is not."""
    identifier = _IDENTIFIER.fullmatch(value)
    if not identifier:
        return False
    name = identifier["name"]
    if name.endswith(_TYPE_ENDINGS) and _word_share(name) > 0.3:
        return True
    if not is_wordy(name):
        return False
    if any(map(str.isdigit, name)):
        return "." in name and name[0].islower() and not name[-2:].isdigit()
    return "." in name or "::" in name or (len(words_of(name)) > 1 and not name[0].isupper())


def is_literal(value: str) -> bool:
    return len(value) >= 3 and not is_stand_in(value) and not is_reference(value)


def is_opaque(value: str, shortest: int = 8) -> bool:
    """Whether it could be a generated token: no spaces, and neither words nor a stand-in."""
    return (
        len(value) >= shortest
        and value.isascii()
        and " " not in value
        and not (value.isdigit() and len(value) < 16)
        and not is_wordy(value)
        and is_literal(value)
    )
