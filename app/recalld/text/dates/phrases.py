"""A language's phrases for relative dates. They come from dateparser, and its number words from unicode-rbnf."""

import re
import runpy
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from typing import Any, NamedTuple

from recalld.text.dates.grammar import WEEKDAYS, one_of

LANGUAGES = frozenset({"de", "es", "fr", "it", "ja", "pl", "pt", "ru", "tr", "zh"})
UNSPACED = frozenset({"ja", "zh"})

_MEANING = re.compile(r"(?P<ahead>in )?(?P<count>\d+|#|\\1) (?P<unit>day|weekend|week|month|year)(?: ago)?")
_COUNT_IN_DATEPARSER = re.compile(r"\(.*\)")
_NOT_IN_A_NUMBER = r"(?<![\d零〇一二两兩三四五六七八九十百千几幾第])(?<!\d[.,/~–-])"
# "下周一起" is "together next week", not next Monday.
_NO_WEEKDAY = "(?!(?<=[周週期拜][一二三四五六天日])[起定直共样樣般些气氣本个個次天手十])"
_WRITTEN_DATE = r"(?: ?\((?P<written>\d{4}(?:-\d\d(?:-\d\d(?:/\d{4}-\d\d-\d\d)?)?)?)\))?"


class Meaning(NamedTuple):
    unit: str
    shift: int
    """How many units lie between today and the date. For a phrase with a count, that is for a count of one."""
    weekday: int | None = None


class Phrasebook(NamedTuple):
    """Each key is `folded`, and has # in the place of a count."""

    pattern: re.Pattern[str]
    meanings: dict[str, Meaning]
    counts: dict[str, int]


def folded(text: str) -> str:
    """Return the text at its own length, in lower case and without the accents of Latin letters."""
    return text.translate(_folding())


def key_of(phrase: str) -> str:
    return folded(phrase).replace("-", " ")


@cache
def phrases_of(language: str) -> Phrasebook:
    """Build a language's phrases, at the first text in it."""
    own = tomllib.loads((files(__package__) / "other_languages.toml").read_text(encoding="utf-8"))[language]
    scripts = ("zh", "zh-Hant") if language == "zh" else (language,)
    meanings: dict[str, Meaning] = {}
    for info in map(_dateparser_data, scripts):
        meanings |= _listed(info, own, is_unspaced=language in UNSPACED)
        meanings |= dict(_on_weekdays(info, meanings))
    counts = dict(each for script in scripts for each in _counts(script))
    return Phrasebook(_pattern(language, meanings, counts, own["not_dates"]), meanings, counts)


def _dateparser_data(script: str) -> dict[str, Any]:
    """Read the data without importing the package, which takes 8 MB: one "merci" would cost an English store that."""
    path = distribution("dateparser").locate_file(f"dateparser/data/date_translation_data/{script}.py")
    info: dict[str, Any] = runpy.run_path(str(path))["info"]
    return info


def _listed(info: dict[str, Any], own: dict[str, list[str]], *, is_unspaced: bool) -> dict[str, Meaning]:
    meanings: dict[str, Meaning] = {}
    for name, listed in (*info["relative-type"].items(), *info["relative-type-regex"].items(), *own.items()):
        if said := _MEANING.fullmatch(name):
            shift = (int(said["count"]) if said["count"].isdigit() else 1) * (1 if said["ahead"] else -1)
            for phrase in (key_of(_COUNT_IN_DATEPARSER.sub("#", each)) for each in listed):
                phrase = phrase.replace(" ", "") if is_unspaced else phrase
                forms = _inflected(phrase, info.get(said["unit"], ())) if "#" in phrase else [phrase]
                meanings |= dict.fromkeys(forms, Meaning(said["unit"], shift))
    return meanings


def _inflected(phrase: str, unit_names: Iterable[str]) -> list[str]:
    """Return a counted phrase with each form of its unit. "3 m" and "3 g" are more often metres and grams."""
    names = [key_of(each) for each in unit_names]
    if re.search(r"# \w\b|^–", phrase):
        return []
    unit = re.compile(rf"(?:(?<=#)|(?<=# ))(?:{one_of(map(re.escape, names))})(?![a-zа-я])")
    return [phrase, *(unit.sub(name, phrase) for name in names if len(name) > 1)]


def _on_weekdays(info: dict[str, Any], meanings: dict[str, Meaning]) -> Iterator[tuple[str, Meaning]]:
    """Yield each week followed by a weekday: "nächste Woche Montag", "来週の月曜", and "下周三" with one 周."""
    weeks = {key: each for key, each in meanings.items() if each.unit == "week" and each.weekday is None}
    for phrase, week in (each for each in weeks.items() if "#" not in each[0]):
        for number, weekday in enumerate(WEEKDAYS):
            for name in map(key_of, info[weekday]):
                if info["name"].startswith("zh"):
                    joined = [phrase + name[-1]]
                elif name.endswith("曜日"):
                    joined = [phrase + between + form for between in ("", "の") for form in (name, name[:-1])]
                else:
                    joined = [f"{phrase} {name}"] if len(name) > 5 else []
                yield from ((each, week._replace(weekday=number)) for each in joined)


def _counts(script: str) -> Iterator[tuple[str, int]]:
    from unicode_rbnf import RbnfEngine

    engine = RbnfEngine.for_language(script.replace("-", "_"))
    for number in range(1, 100):
        for form in (str(number), *engine.format_number(number).text_by_ruleset.values()):
            yield key_of(form), number


def _pattern(language: str, meanings: Iterable[str], counts: Iterable[str], not_dates: list[str]) -> re.Pattern[str]:
    """A match with neither `phrase` nor `count` is a look-alike, which keeps its words from matching otherwise."""
    count = rf"{_NOT_IN_A_NUMBER}(?:\d\d?|{_any(each for each in counts if not each.isdigit())})"
    before, _, after = zip(*(each.partition("#") for each in meanings if "#" in each), strict=True)
    counted = rf"(?P<before>{_any(before)}|)(?P<count>{count})(?P<after>{_any(after)})"
    plain = _any(each for each in meanings if "#" not in each)
    look_alike = "|".join(not_dates).replace("#", count)
    start, end = ("", "") if language in UNSPACED else (r"(?<![\w/@#-])(?<!\w\.)", r"(?![\w/@]|[.-]\w)")
    source = rf"{start}(?:{look_alike}|(?P<phrase>{plain}){_NO_WEEKDAY if language == 'zh' else ''}|{counted}){end}"
    return re.compile(source + _WRITTEN_DATE)


def _any(keys: Iterable[str]) -> str:
    return one_of({re.escape(key).replace("\\ ", "[ -]") for key in keys})


@cache
def _folding() -> dict[int, str]:
    letters = map(chr, (*range(0x41, 0x250), *range(0x400, 0x430)))
    table = {each: (unicodedata.normalize("NFD", each) if each < "Ѐ" else each).lower()[0] for each in letters}
    table |= dict(zip("ıłŁёЁ’\xa0０１２３４５６７８９", "illее' 0123456789", strict=True))
    return str.maketrans(table)
