"""The one place where a user's bytes become text."""

from collections.abc import Collection

from memsieve.domain.errors import InvalidInputError

# UTF-32 comes first, since its little-endian mark starts with UTF-16's.
_UNICODE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
_WESTERN = "cp1252"
# The others are there to be told from Windows-1252 and refused. With more, short texts are misread.
_CODE_PAGES = (_WESTERN, "cp1250", "cp1251", "cp932", "gbk")
# A few accents say little, so another code page must score twice as well to count.
_SHARE_OF_BEST = 0.5


def decode(data: bytes, errors: str = "strict") -> str:
    """Without a byte order mark. InvalidInputError is worded to follow the file's name."""
    encoding = encoding_of(data)
    try:
        return data.decode(encoding, errors).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding).count("\n") + 1
        raise InvalidInputError(
            f"is not {encoding.upper()} (line {line}): it is cut short, damaged or in another"
            " encoding. Save it as UTF-8."
        ) from None


def encoding_of(sample: bytes) -> str:
    """UTF-8 unless it is plainly UTF-16, UTF-32 or Windows-1252.

    The codec keeps a byte order mark as a character, so text encodes back to the same bytes.
    """
    for encoding in _UNICODE:
        if sample.startswith("\ufeff".encode(encoding)):
            return encoding
    if b"\0" in sample and (unmarked := _guesses(sample, _UNICODE)):
        return unmarked[0]
    lines = [line for line in sample.splitlines() if not line.isascii()]
    # To a detector, one damaged byte would make a code page of all the UTF-8 around it.
    if any(_lead_of_utf8(line) > 0 for line in lines) or not any(map(_lead_of_utf8, lines)):
        return "utf-8"
    data = b"\n".join(lines)
    readings = [data.decode(each, "ignore") for each in _guesses(data, _CODE_PAGES)]
    return _WESTERN if data.decode(_WESTERN, "replace") in readings else "utf-8"


def is_misread(line: str, encoding: str) -> bool:
    """Whether it is UTF-8, from beyond the sample that showed its file to be Windows-1252."""
    return encoding == _WESTERN and _lead_of_utf8(line.encode(encoding, "ignore")) > 0


def _guesses(data: bytes, among: Collection[str]) -> list[str]:
    import chardet

    found = chardet.detect_all(
        data, ignore_threshold=True, include_encodings={*among, _WESTERN}, compat_names=False
    )
    least = _SHARE_OF_BEST * found[0]["confidence"]
    likely = (guess["encoding"] for guess in found if guess["confidence"] >= least)
    return [name for name in likely if name and name in among]


def _lead_of_utf8(line: bytes) -> int:
    """Its characters beyond ASCII that are sound UTF-8, less its bytes that are not."""
    text = line.decode("utf-8", "ignore")
    return len(text) - len(text.encode("ascii", "ignore")) - (len(line) - len(text.encode()))
