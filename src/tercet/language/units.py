"""Units and their scale words."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from tercet.language.lexicon import meanings, phrase_pattern
from tercet.language.text import fold

PERCENT = "percent"
POINTS = "points"


@dataclass(frozen=True)
class Unit:
    """亿元 and "billion yuan" have the same kind, `yuan`, and differ in scale."""

    kind: str
    scale: float = 1.0


@cache
def unit_pattern() -> str:
    """A scale, a unit or both, in folded text, perhaps per another: 万, 元, 亿元, 元/人."""
    scale, name = phrase_pattern("scales").pattern, phrase_pattern("units").pattern
    one = rf"(?:(?:{scale} ?(?:of )?)?{name}|{name} ?{scale}|{scale})"
    money = rf"[$€£¥] ?(?:in )?(?:{scale}|{phrase_pattern('money_scales').pattern})|{name}{scale}{name}"
    return rf"(?:(?:{money}|{name} {scale}|{one})(?:/(?:10*)?{one})?|/10*{scale})"


@lru_cache(maxsize=4096)
def parse_unit(text: str) -> Unit | None:
    """The unit that the whole text names, if it names one."""
    folded = fold(text).strip()
    if not re.fullmatch(unit_pattern(), folded):
        return None
    folded, slash, per = folded.partition("/")
    if folded in meanings("units") or not folded:
        return Unit(meanings("units").get(folded, "") + slash + per)
    if (short := re.fullmatch(r"([$€£¥]) ?(?:in )?(.+)", folded)) and short[2] in meanings("money_scales"):
        return Unit(meanings("units")[short[1]], float(meanings("money_scales")[short[2]]))
    scale = phrase_pattern("scales").search(folded)
    if scale is None:
        return None
    name = (folded[scale.end() :] or folded[: scale.start()]).strip().removeprefix("of ").removesuffix(" in")
    return Unit(meanings("units").get(name, name) + slash + per, float(meanings("scales")[scale[0]]))


def scale_of(unit: str) -> float:
    parsed = parse_unit(unit)
    return parsed.scale if parsed else 1.0


def split_unit(label: str) -> tuple[str, str]:
    """A header's name and its unit: 产量（万吨）, "Revenue, $ million", "Share in %", 单位：亿元."""
    folded = fold(label)
    for pattern in _label_patterns():
        if found := pattern.search(folded):
            name = label[: found.start()] + label[found.end() :]
            return name.strip(" ,，:："), label[found.start("unit") : found.end("unit")]
    return label, ""


@cache
def _label_patterns() -> tuple[re.Pattern[str], ...]:
    unit = f"(?P<unit>{unit_pattern()})"
    intro = phrase_pattern("layout", "unit_intro").pattern
    return (
        re.compile(rf" ?[(\[] ?(?:{intro}:? ?)?{unit} ?[)\]]"),
        # The first of several units is that of the amounts: 单位：亿元，% and "(in millions, except per share)".
        re.compile(rf"(?:[(\[]|^| (?=[^\x00-\x7f])){intro}:? ?{unit}(?:[,、 ][^)\]\d]*)?(?:[)\]]|$)"),
        re.compile(rf"(?:(?:, ?)?{intro}:? ?|, ?|(?<=[^\x00-\x7f])/){unit}$"),
        re.compile(r"(?<![\d.])(?<!\d )(?P<unit>[%‰])$"),
    )
