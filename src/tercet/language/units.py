"""Units and their scale words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tercet.language.lexicon import meaning, meanings, per_language, phrase_pattern, section
from tercet.language.text import fold, is_unspaced

PERCENT = "percent"
POINTS = "points"
BASIS_POINTS = "basis_points"
CURRENCIES = frozenset((
    "afghani", "baht", "dinar", "dirham", "dollar", "dong", "euro", "franc", "hk_dollar", "lira", "peso", "pound",
    "real", "rial", "riyal", "rouble", "rupee", "rupiah", "shilling", "taka", "toman", "won", "yen", "yuan", "zloty",
))  # fmt: skip
MAX_UNIT_NAME, MAX_UNIT_LINE = 14, 130
"""Characters."""
_CODES = "EUR|USD|GBP|CHF|SEK|NOK|DKK|ISK|PLN|CZK|HUF|RON|RUB|AUD|CAD|NZD|SGD|HKD|TWD|MYR|RM|ZAR|NGN|KES|AED|SAR|TL"
_LETTER_SCALES = {"k": 1e3, "t": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6}
_CODED = re.compile(
    rf"(?<![\w.,])(?<!\d )(?:(?P<before>[kKTM]|mn)(?!RM|(?<=[KTM])TL)(?P<name>{_CODES}|€)"
    rf"|(?P<code>{_CODES}) ?(?P<after>mn?|M))(?!\w)"
)
_MULTIPLIER = re.compile(
    r"(?:(?P<open>\()|^|(?<= )(?=[x×]))(?P<times>[x×] ?|(?i:in|en) )?(?:(?P<before>[^\W\d]{2,4}|[€$£]) ?)?"
    r"(?P<one>1[ .,']?)?(?P<zeros>000(?:[ .,']?000){0,2})(?: (?P<after>[^\W\d]{2,8}|[€$£]))?\)?$"
)


@dataclass(frozen=True)
class Unit:
    """亿元 and "billion yuan" have the same kind, `yuan`, and differ in scale."""

    kind: str
    scale: float = 1.0


@per_language()
def unit_pattern() -> re.Pattern[str]:
    """A scale, a unit or both, in folded text, perhaps per another: 万, 元, 亿元, 元/人.

    It is slow to compile, so other patterns do not embed it; see `units_after`.
    """
    scale, name = phrase_pattern("scales").pattern, phrase_pattern("units").pattern
    one = rf"(?:(?:{scale}{_joint()})?{name}|{scale})"
    money = rf"[$€£¥] ?(?:in )?{phrase_pattern('money_scales').pattern}"
    named_first = rf"(?:[$€£¥] ?in|{name}) ?{scale}(?:(?<=[\x00-\u2e80])|{name})"
    return re.compile(rf"(?:(?:{named_first}|{money}|{_run_on().pattern}|{one})(?:/(?:10*)?{one})?|/10*{scale})")


@per_language()
def _run_on() -> re.Pattern[str]:
    """Korean writes a scale and its unit as one word. 조건 and 조명 are other words, so 조 takes only money."""
    scales, names = ([word for word in meanings(part) if "가" <= word[0] <= "힣"] for part in ("scales", "units"))
    if not scales:
        return re.compile("(?!)")
    money = _either(name for name in names if meanings("units")[name] in CURRENCIES)
    return re.compile(rf"(?<![가-힣])(?!조(?!{money}))(?:{_either(scales)})(?:{_either(names)})")


def _either(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


@per_language(4096)
def parse_unit(text: str) -> Unit | None:
    """The unit that the whole text names, if it names one."""
    folded = fold(text).strip().removesuffix(".")
    if not unit_pattern().fullmatch(folded):
        return None
    folded, slash, per = folded.partition("/")
    if folded in meanings("units") or not folded:
        return Unit(meanings("units").get(folded, "") + slash + per)
    if (short := re.fullmatch(r"([$€£¥]) ?(?:in )?(.+)", folded)) and short[2] in meanings("money_scales"):
        return Unit(meanings("units")[short[1]], float(meanings("money_scales")[short[2]]))
    if _run_on().fullmatch(folded):
        word = max((word for word in meanings("scales") if folded.startswith(word)), key=len)
        folded = f"{word} {folded.removeprefix(word)}"
    scale = phrase_pattern("scales").search(folded)
    if scale is None or not (size := meaning("scales", scale[0])):
        kind = meaning("units", folded)
        return Unit(kind + slash + per) if kind else None
    after = re.sub(f"^{_joint()}", "", folded[scale.end() :])
    name = (after or folded[: scale.start()]).strip().removesuffix(" in")
    return Unit((meaning("units", name) or name) + slash + per, float(size))


def units_after(opening: re.Pattern[str], folded: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """Each match of the pattern that a unit follows, and that unit."""
    for before in opening.finditer(folded):
        if unit := unit_pattern().match(folded, before.end()):
            yield before, unit


def _joint() -> str:
    """Between a scale and its unit: Mio. Euro, millions of dollars."""
    return rf"\.? ?(?:{phrase_pattern('layout', 'unit_joint').pattern} ?)?"


def scale_of(unit: str) -> float:
    parsed = parse_unit(unit)
    return parsed.scale if parsed else 1.0


def split_unit(label: str) -> tuple[str, str]:
    """A header's name and its unit: 产量（万吨）, "Revenue, $ million", "Share in %", 单位：亿元."""
    folded = fold(label)
    for opening, closing in _label_patterns():
        for before, unit in units_after(opening, folded):
            if after := closing.match(folded, unit.end()):
                name = label[: before.start()] + label[after.end() :]
                return name.strip(" ,，:："), label[unit.start() : unit.end()]
    return label, ""


@per_language(4096)
def stated_unit(text: str) -> str:
    """Returns the unit that a title, a header or a line such as "(Dollars in millions, except per share)" states."""
    if unit := split_unit(text)[1]:
        parsed = parse_unit(unit)
        if not parsed or parsed.kind or parsed.scale == 1:
            return unit
    folded = fold(text)
    if unit := _short_money(text, folded) or _coded_money(text) or _multiplier(text):
        return unit
    if (run_on := _run_on().search(folded)) and _is_bracketed(folded, run_on):
        return text[run_on.start() : run_on.end()]
    for scale in phrase_pattern("scales").finditer(folded):
        if re.search(r"\d[ -]?$", folded[: scale.start()]) or (len(scale[0]) < 2 and not _is_bracketed(folded, scale)):
            continue
        starts = range(max(0, scale.start() - MAX_UNIT_NAME), scale.start() + 1)
        around = (found for at in starts if (found := unit_pattern().match(folded, at)) and found.end() >= scale.end())
        if not (found := next((each for each in around if parse_unit(each[0])), None)):
            continue
        unit, parsed = text[found.start() : found.end()], parse_unit(found[0])
        if parsed and parsed.kind:
            return unit
        if is_unspaced(unit) and not _is_bracketed(folded, scale):
            continue
        names = (name for name in phrase_pattern("units").finditer(folded) if meaning("units", name[0]) in CURRENCIES)
        joined = (f"{text[name.start() : name.end()]} {unit}" for name in names)
        return next((each for each in joined if parse_unit(each)), unit)
    return unit or ("%" if re.match(r"[(（]?(?:in )?% ", folded) else "")


def is_unit_line(text: str) -> bool:
    """Whether a line does no more than state a unit, perhaps with exceptions."""
    if len(text) > MAX_UNIT_LINE or not (unit := stated_unit(text)):
        return False
    name = re.fullmatch(r"([^(（\[]+?) ?[(（\[].*[)）\]]", text)
    if (
        name
        and name[1] not in unit
        and not (stated_unit(name[1]) or _is_intro(name[1]))
        and re.search(r"[^\W\d]", name[1])
    ):
        return False  # "Sales (USD)" is a title or a header.
    rest = re.sub(r"[\W\d]+", "", fold(text).replace(fold(unit), ""))
    is_bracketed = bool(re.fullmatch(r"[(（\[][^()]*[)）\]]\W*", text))
    return len(text) < 9 or not split_unit(text)[0] or (is_bracketed and scale_of(unit) > 1) or len(rest.encode()) < 8


def _is_intro(text: str) -> bool:
    return bool(phrase_pattern("layout", "unit_intro").fullmatch(fold(text).strip(" :")))


def _short_money(text: str, folded: str) -> str:
    """A currency with its scale run on or cut short, as in A$m, £'000s, RMBmn and Rs cr, written out."""
    for found in _short_money_pattern().finditer(folded):
        size = meanings("money_scales").get(found["scale"]) or meanings("scales").get(found["scale"])
        if size and (word := section("scales").get(size)):
            return f"{text[slice(*found.span('name'))]} {word[0]}"
    return ""


@per_language()
def _short_money_pattern() -> re.Pattern[str]:
    names = _either(name for name, kind in meanings("units").items() if kind in CURRENCIES and len(name) < 5)
    scales = _either([*meanings("money_scales"), "mn", "bn", "k"])
    return re.compile(rf"(?:(?<![a-z])|(?=[$€£¥]))(?P<name>{names})[ ']?(?P<scale>{scales})(?![a-z\d]|[.,]\d)")


def _coded_money(text: str) -> str:
    """A currency's code with a letter for its scale, as in MEUR, T€, mnTL and SEK m, written out."""
    found = _CODED.search(text)
    letters = found and (found["before"] or found["after"]).lower()
    return _written_out(found["name"] or found["code"], _LETTER_SCALES[letters]) if found and letters else ""


def _multiplier(text: str) -> str:
    """A scale in digits, as in "x € 1.000", "in 1 000", "(000)" and "1.000.000 TL", written out."""
    found = _MULTIPLIER.search(text.strip())
    if not found:
        return ""
    name = found["before"] or found["after"] or ""
    is_whole = found.start() == 0 and name.isalpha() and found["one"]
    is_known = not name or parse_unit(name) or re.fullmatch(_CODES, name)
    is_announced = found["times"] or (found["open"] and not (name or found["one"]))
    return _written_out(name, 1000 ** found["zeros"].count("000")) if is_known and (is_announced or is_whole) else ""


def _written_out(name: str, size: float) -> str:
    word = next(word for word, own in meanings("scales").items() if float(own) == size and not is_unspaced(word))
    return next((unit for unit in (f"{name} {word}", f"{word} {name}") if name and parse_unit(unit)), word)


def _is_bracketed(folded: str, found: re.Match[str]) -> bool:
    return bool(re.search(r"[(:] ?$", folded[: found.start()]))


@per_language()
def _label_patterns() -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    """What stands before the unit, and what after."""
    intro = phrase_pattern("layout", "unit_intro").pattern
    around = (
        (r" ?[(\[] ?", rf"\.?(?: ?{intro})? ?[)\]]"),
        (rf" ?[(\[] ?{intro}:? ?", r"\.? ?[)\]]"),
        # The first of several units is that of the amounts: 单位：亿元，% and "(in millions, except per share)".
        (rf"(?:[(\[]|^| (?=[^\x00-\x7f])){intro}:? ?", r"(?:[,、 ][^)\]\d]*)?(?:[)\]]|$)"),
        (rf"(?:, ?)?{intro}:? ?|, ?|(?<=[^\x00-\x7f])/", r"\.?$"),
        (r"(?<![\d.])(?<!\d )(?=[%‰]$)", "$"),
    )
    return [(re.compile(before), re.compile(after)) for before, after in around]
