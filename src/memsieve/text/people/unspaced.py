"""Names in scripts that put no space between words: Chinese, Japanese, Korean, Thai."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, product

from memsieve.text.people.fields import is_introduced
from memsieve.text.people.frequencies import han_variants, is_common, simplified
from memsieve.text.people.records import Kind, Sighting
from memsieve.text.people.vocabulary import STREETS

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_HANGUL = "\uac00-\ud7a3"
_THAI_AND_KIN = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"
UNSPACED = f"{_HAN}\u3041-\u3096{_KATAKANA}{_HANGUL}{_THAI_AND_KIN}"

_UNIT = re.compile(f"[{_KATAKANA}]+|[{UNSPACED}]")
_PART = re.compile(f"[{UNSPACED}]+")
_SEPARATOR = r"[\s・·=,_-]{0,3}"
_SEPARATORS = re.compile(_SEPARATOR)
_IS_HAN = re.compile(f"[{_HAN}]")
_IS_HANGUL = re.compile(f"[{_HANGUL}]")
_IS_KATAKANA = re.compile(f"[{_KATAKANA}]")
_IS_THAI = re.compile(f"[{_THAI_AND_KIN}]")
_HONORIFIC = re.compile(
    " ?(?:さん|さま|様|氏|くん|君|ちゃん|殿|先生|部長|課長|社長|女士|小姐|太太|老师|老師|经理|經理"
    "|总|總|医生|教授|씨|님|선생|과장|부장|대리|팀장|사장|교수|고객)"
)
_KOREAN_ENDING = re.compile(
    "[은는이가을를의에와과도만께한랑로으씨님아야입였예라부까처보측]|선생|대리|팀장|사장|교수|고객"
)
# Characters that often end a Chinese given name, unless they begin one of these words.
_GIVEN_NAME_ENDING = re.compile(
    "(?!明[天年日白确確]|文[件档章]|平[时時台]|成[功为]|安[排装]|建[议議]|强[调烈]|新[的增]|东西)"
    "[明华華强強伟偉芳娜敏静靜丽麗军軍杰傑涛濤超霞平刚剛英文辉輝玲红紅鹏飞宇浩轩峰龙龍国國民林"
    "海波斌婷燕萍梅兰珍荣生成安建新东東亮志俊豪怡欣慧琳雪云祥德光子郎美]"
)
_CHINESE_SURNAMES = frozenset(
    "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅郑鄭梁谢謝宋唐许許韩韓冯馮邓鄧曹彭"
    "曾肖董袁潘蒋蔡余杜叶葉程苏蘇魏吕丁沈姚卢姜崔钟谭陆汪范廖贾夏韦邹孟熊秦邱尹薛段雷侯陶贺顾毛郝"
)
_OPENING_NAME = re.compile(f"[{_HAN}]{{2,3}}?(?=[是的住,，:： ])")
_SPACED_GIVEN_NAME = re.compile(f" [{UNSPACED}]{{1,4}}(?![{UNSPACED}])")
_SPACED_SURNAME = re.compile(f"(?<![{UNSPACED}])[{_HAN}]{{1,3}} $")
# One character that stands apart with a given name, and is no "ask", "to" or "little".
_SURNAME_BEFORE = re.compile(f"(?<![{UNSPACED}])(?![给給找问問请請和跟叫致是小老阿])[{_HAN}]$")
_STREET = re.compile(rf" (?:{'|'.join(sorted(STREETS)).title()})\b")
_MOST_SPELLINGS = 64
_MOST_UNITS = 12
_MOST_THAI_UNITS = 32


def is_unspaced(name: str) -> bool:
    return _PART.search(name) is not None and not any(map(str.isalpha, _PART.sub("", name)))


class UnspacedName:
    def __init__(self, name: str) -> None:
        parts: list[str] = _PART.findall(name)
        self.whole = "".join(parts)
        if len(parts) == 1:
            parts = _split(self.whole)
        self._spellings = {self.whole, "".join(reversed(parts))}
        if len(self.whole) == 2:
            self._spellings = {self.whole}
        given_first = _IS_THAI.match(self.whole) or _IS_KATAKANA.match(self.whole)
        ordered = parts[::-1] if given_first else parts
        self._surname, self._given = (ordered[0], ordered[-1]) if len(parts) > 1 else ("", "")
        wholes = [_SEPARATOR.join(map(_any_form, each)) for each in sorted(self._spellings)]
        given, surname = ("".join(map(_any_form, part)) for part in (self._given, self._surname))
        self._pattern = re.compile(
            f"{'|'.join(wholes)}|(?P<given>{given or '(?!)'})|(?P<surname>{surname or '(?!)'})"
        )

    def keys(self) -> set[str]:
        return {f"name:{each}" for spelling in self._spellings for each in variants(spelling)}

    def traces(self) -> set[str]:
        parts = {self._surname, self._given} - {""} or {self.whole}
        return {each for part in parts for each in variants(part)}

    def sightings(self, text: str) -> Iterator[Sighting]:
        for match in self._pattern.finditer(text):
            start, end = match.span()
            if match.lastgroup == "surname":
                kind = self._surname_kind(text, start, end)
            elif match.lastgroup == "given":
                kind = self._given_kind(text, start, end)
            else:
                kind = _whole_kind(text, start, end)
            if not kind:
                continue
            sighting = Sighting(start, end, kind, common=is_common(match.group()))
            surname = _SURNAME_BEFORE.search(text, max(start - 2, 0), start)
            if match.lastgroup == "given" and surname and not _PART.match(text, end):
                introduced = is_introduced(text, surname.start(), end)
                sighting = replace(sighting, companion=surname[0], introduced=introduced)
            yield sighting

    def _surname_kind(self, text: str, start: int, end: int) -> Kind | None:
        short = len(self._surname) == 1
        if _HONORIFIC.match(text, end):
            if start and _IS_HANGUL.match(text, start - 1):
                return None
            return Kind.COMMON_SURNAME if short else Kind.SURNAME
        if short or _inside_word(text, start, end) or _STREET.match(text, end):
            return None
        if (
            _SPACED_GIVEN_NAME.match(text, end)
            or _IS_HAN.match(text, end)
            or (start and _IS_KATAKANA.match(text, max(start - 2, 0)))
        ):
            return Kind.OTHER_WITH_SURNAME
        return Kind.COMMON_SURNAME

    def _given_kind(self, text: str, start: int, end: int) -> Kind | None:
        if _SPACED_SURNAME.search(text[max(start - 5, 0) : start]):
            return None if _inside_word(text, start, end) else Kind.OTHER_WITH_GIVEN
        if len(self._given) < 2:
            running = _PART.match(text, end) or (start and _PART.match(text, start - 1))
            return None if running else Kind.DOUBTFUL
        if _inside_word(text, start, end):
            return None
        before = text[max(start - 2, 0) : start]
        japanese = len(self._surname) > 1 and len(_IS_HAN.findall(before)) == 2
        if japanese or before[-1:] in _CHINESE_SURNAMES or text[end : end + 1] in ("・", "·"):
            return Kind.OTHER_WITH_GIVEN
        if _straddles(text, start, end):
            return None
        return Kind.DOUBTFUL if _is_a_word(text, start, end) else Kind.GIVEN


def opening_chinese_name(text: str) -> tuple[int, int] | None:
    match = _OPENING_NAME.match(text)
    is_name = match and simplified(text[0]) in _CHINESE_SURNAMES and not is_common(match.group())
    return match.span() if match and is_name else None


def variants(name: str) -> list[str]:
    """In simplified and traditional characters."""
    forms = [han_variants(each) if _IS_HAN.match(each) else each for each in name]
    return ["".join(each) for each in islice(product(*forms), _MOST_SPELLINGS)]


def _any_form(character: str) -> str:
    return f"[{''.join(variants(character))}]"


def listed_unspaced(text: str, is_listed: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    units = list(_UNIT.finditer(text))
    for index, first in enumerate(units):
        most = _MOST_THAI_UNITS if _IS_THAI.match(first.group()) else _MOST_UNITS
        spelling, end = "", first.start()
        for unit in units[index : index + most]:
            if unit.start() > end and not _SEPARATORS.fullmatch(text, end, unit.start()):
                break
            spelling, end = spelling + unit.group(), unit.end()
            if is_listed(f"name:{spelling}") and _whole_kind(text, first.start(), end) is Kind.FULL:
                yield first.start(), end


def _split(whole: str) -> list[str]:
    if _IS_HANGUL.match(whole):
        cut = 1 if len(whole) < 4 else 2
    elif _IS_HAN.match(whole):
        chinese = simplified(whole[0]) in _CHINESE_SURNAMES or not is_common(whole[:2])
        cut = 1 if len(whole) < 4 and chinese else 2
    else:
        return [whole]
    return [part for part in (whole[:cut], whole[cut:]) if part]


def _whole_kind(text: str, start: int, end: int) -> Kind | None:
    if _inside_word(text, start, end):
        long_korean = (
            end - start > 2 and text[start:end].isalpha() and _IS_HANGUL.match(text, start)
        )
        return Kind.DOUBTFUL if long_korean else None
    if end - start > 2:
        return Kind.DOUBTFUL if _is_a_word(text, start, end) else Kind.FULL
    if (joins := _straddles(text, start, end)) == 2:
        return None
    longer = _GIVEN_NAME_ENDING.match(text, end)
    return Kind.DOUBTFUL if joins or longer or _is_a_word(text, start, end) else Kind.FULL


def _straddles(text: str, start: int, end: int) -> int:
    """How many of its ends make a word with their neighbour, as both of 高明 do in 提高明年."""
    pairs = (text[max(start - 1, 0) : start + 1], text[end - 1 : end + 1])
    return sum(len(_IS_HAN.findall(pair)) == 2 and is_common(pair) for pair in pairs)


def _is_a_word(text: str, start: int, end: int) -> bool:
    """A dictionary word in running text, where no honorific makes it a name."""
    if not _IS_HAN.match(text, start) or _HONORIFIC.match(text, end):
        return False
    running = _PART.match(text, end) or (start and _PART.match(text, start - 1))
    return bool(running) and is_common(text[start:end])


def _inside_word(text: str, start: int, end: int) -> bool:
    for script in (_IS_KATAKANA, _IS_HANGUL):
        if start and script.match(text, start) and script.match(text, start - 1):
            return True
        if script.match(text, end - 1) and script.match(text, end):
            return not _KOREAN_ENDING.match(text, end)
    return False
