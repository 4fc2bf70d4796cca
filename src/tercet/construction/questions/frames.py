"""The kinds of question over a family. Each draws a program, fills the scene's slots, and names its template."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from tercet.construction.questions.scene import Scene
from tercet.language.layout import is_total
from tercet.language.units import PERCENT
from tercet.reasoning.facts import Tie
from tercet.reasoning.headers import unit_kind
from tercet.reasoning.member_programs import (
    AtPosition,
    Beside,
    Count,
    Filter,
    Member,
    NonePass,
    Rank,
    Selection,
    Trend,
    ValueAt,
)
from tercet.reasoning.operators import Operator
from tercet.reasoning.programs import (
    ZERO,
    Arithmetic,
    CompoundGrowth,
    Condition,
    Direction,
    Each,
    Function,
    Holds,
    Magnitude,
    Numeric,
    Program,
    Quote,
    Select,
    Sign,
)

Drawn = tuple[str, Operator, Program]
"""A template's name, and the program that it asks for."""
Frame = Callable[[Scene], Drawn]
FRAMES: dict[Frame, float] = {}
"""With how often each is drawn."""
_OPERATORS: dict[Function, Operator] = {
    "difference": Operator.DIFFERENCE, "ratio": Operator.RATIO, "product": Operator.PRODUCT, "sum": Operator.SUM,
    "mean": Operator.MEAN, "median": Operator.MEDIAN, "mode": Operator.MODE,
}  # fmt: skip


def frame(weight: float) -> Callable[[Frame], Frame]:
    def register(function: Frame) -> Frame:
        FRAMES[function] = weight
        return function

    return register


def of(function: Function, members: Sequence[Member]) -> Arithmetic:
    return Arithmetic(function, tuple(member.value for member in members))


def beyond(sign: int) -> Sign:
    return ">" if sign > 0 else "<"


def stretch(scene: Scene, chance: float = 0.4) -> tuple[Member, ...]:
    """All members, or a run of periods. Fills the slot `span`."""
    members, random = scene.members, scene.random
    scene.slots["span"] = scene.wording.say("everywhere_drawn" if scene.is_drawn else "everywhere")
    if scene.in_time and len(members) > 2 and random.random() < chance:
        first = random.choice((0, random.randrange(len(members) - 2)))
        members = members[first : random.choice((len(members), random.randint(first + 3, len(members))))]
        scene.slots["span"] = scene.wording.say("span", first=scene.name(members[0]), last=scene.name(members[-1]))
    return members


def ranked(scene: Scene, members: tuple[Member, ...], place: int = 1) -> Rank:
    rank = Rank(members, scene.toward(scene.sign) > 0, place)
    scene.need(place <= len(members) and len(rank.chosen) == 1)
    if place > 1:
        own = f"nth_{'up' if scene.sign > 0 else 'down'}"
        scene.slots["most"] = scene.wording.say(
            own if scene.wording.has(own) else "nth",
            n=scene.wording.say(f"ordinal_{'xxabc'[place]}"),
            most=scene.slots["most"],
        )
    return rank


def position(scene: Scene) -> AtPosition:
    scene.need(scene.is_drawn and len(scene.members) > 2 and scene.family.kind != "across")
    middle = {"middle": len(scene.members) // 2} if len(scene.members) % 2 else {}
    name, at = scene.random.choice(
        [*{"start": 0, "end": -1, "second": 1, "third": 2, "second_last": -2, **middle}.items()]
    )
    scene.slots["at"] = scene.wording.say(f"at_{name}")
    return AtPosition(scene.members, at)


def few(scene: Scene) -> list[Member]:
    """The three highest, or the last two. Fills the slot `few`."""
    count, say = scene.random.choice((2, 2, 3)), scene.wording.say
    scene.need(len(scene.members) > count)
    number = say("two" if count == 2 else "three")
    if scene.is_drawn and scene.random.random() < 0.5:
        scene.slots["few"] = say("few_first" if scene.sign > 0 else "few_last", n=number)
        return list(scene.members[:count] if scene.sign > 0 else scene.members[-count:])
    scene.slots["few"] = say("few_up" if scene.sign > 0 else "few_down", n=number)
    return list(Rank(scene.members, scene.sign > 0, count, leading=True).chosen)


@frame(9)
def pick(scene: Scene) -> Drawn:
    rank = ranked(scene, stretch(scene), scene.random.choice((1, 1, 1, 1, 1, 2, 2, 3)))
    if scene.description.role == "growth" and rank.place == 1 and scene.random.random() < 0.7:
        fell = scene.sign < 0 and rank.chosen[0].value.amount < 0
        return "pick_growing" if scene.sign > 0 else "pick_falling" if fell else "pick_lagging", Operator.PICK, rank
    if (
        scene.sign > 0
        and rank.place == 1
        and rank.members == scene.members
        and scene.random.random() < 0.2 * (not scene.in_time)
    ):
        return "pick_leader", Operator.PICK, rank
    return "pick_time" if scene.in_time else "pick", Operator.PICK, rank


@frame(4)
def pick_among(scene: Scene) -> Drawn:
    members = scene.pick(scene.random.choice((2, 2, 2, 3)))
    name = "pick_of_two" if len(members) == 2 else "pick_among"
    grows = scene.description.role == "growth" and scene.sign > 0 and len(members) == 2
    return "pick_faster" if grows else name, Operator.PICK, ranked(scene, tuple(members))


@frame(2)
def pick_others(scene: Scene) -> Drawn:
    scene.need(len(scene.members) > 3 and not scene.in_time)
    best = ranked(scene, scene.members).chosen
    if scene.random.random() < 0.5:
        scene.naming(best)
        return "pick_except", Operator.PICK, ranked(scene, tuple(m for m in scene.members if m not in best))
    count = scene.random.choice((2, 3))
    scene.slots["n"] = scene.wording.say("two" if count == 2 else "three")
    return "pick_several", Operator.PICK, Rank(scene.members, scene.sign > 0, count, leading=True)


@frame(4)
def extreme(scene: Scene) -> Drawn:
    return (
        "extreme",
        Operator.EXTREME,
        ValueAt(ranked(scene, stretch(scene, 0.25), scene.random.choice((1, 1, 1, 1, 2)))),
    )


@frame(4)
def largest_step(scene: Scene) -> Drawn:
    relative = scene.random.random() < 0.3
    rank = ranked(scene, scene.steps("growth" if relative else "difference"))
    scene.need(rank.chosen[0].value.amount * scene.sign > 0)
    if not relative and scene.random.random() < 0.15:
        return "extreme_step", Operator.EXTREME, Magnitude(ValueAt(rank)) if scene.sign < 0 else ValueAt(rank)
    return "pick_relative_step" if relative else "pick_step", Operator.PICK, rank


@frame(4)
def largest_gap(scene: Scene) -> Drawn:
    couples, chance = scene.against_another(), scene.random.random()
    if chance < 0.2:
        columns = [scene.members, *map(scene.members_of, scene.parallels())]
        totals = tuple(replace(row[0], value=of("sum", row)) for row in zip(*columns, strict=True))
        return "pick_total", Operator.PICK, ranked(scene, totals)
    rank = ranked(scene, tuple(replace(a, value=Magnitude(of("difference", (a, b)))) for a, b in couples))
    return ("extreme_gap", Operator.EXTREME, ValueAt(rank)) if chance > 0.88 else ("pick_gap", Operator.PICK, rank)


@frame(10)
def largest_move(scene: Scene) -> Drawn:
    couples, relative = scene.against_another(), scene.random.random() < 0.35
    earlier, later = (scene.fact_of(member) for member in couples[0])
    scene.need(not scene.in_time and earlier.period_text and later.period_text and earlier.role == "level")
    scene.need(str(earlier.period) < str(later.period))
    moves = tuple(replace(a, value=of("growth" if relative else "difference", (b, a))) for a, b in couples)
    rank = ranked(scene, moves)
    scene.need(rank.chosen[0].value.amount * scene.sign > 0)
    return "pick_relative_move" if relative else "pick_move", Operator.PICK, rank


@frame(8)
def which_moved(scene: Scene) -> Drawn:
    couples = scene.against_another()
    earlier, later = (scene.fact_of(member) for member in couples[0])
    scene.need(
        not scene.in_time and earlier.period and later.period and earlier.period_text and earlier.role == "level"
    )
    scene.need(str(earlier.period) < str(later.period))
    moves = tuple(replace(a, value=of("difference", (b, a))) for a, b in couples)
    chosen = Filter(moves, Condition(beyond(scene.toward(scene.sign)), ZERO))
    scene.slots["since"] = scene.wording.say("in_later" if len(scene.parallels()) == 1 else "from_earlier", scene.slots)
    if scene.random.random() < 0.4:
        return "count_moved", Operator.COUNT, Count(chosen)
    return "which_moved", Operator.FILTER, chosen


@frame(3)
def since_the_period_before(scene: Scene) -> Drawn:
    """Only the later period is named."""
    scene.need(scene.in_time and scene.fact.role == "level" and unit_kind(scene.fact.quantity) != PERCENT)
    at = scene.random.randrange(1, len(scene.members))
    earlier, later = scene.members[at - 1 : at + 1]
    scene.need(earlier.period and later.period and (later.period.year or 0) - (earlier.period.year or 0) == 1)
    scene.need(not any(f.role == "growth" and f.period == later.period for f in scene.index.facts))
    scene.naming([later])
    if scene.random.random() < 0.5:
        return (
            "did_move_in",
            Operator.VERDICT,
            Holds(later.value, Condition(beyond(scene.toward(scene.sign)), earlier.value)),
        )
    growth = of("growth", (later, earlier))
    return (
        "moved_percent_in",
        Operator.GROWTH,
        growth if scene.toward(1 if growth.amount > 0 else -1) > 0 else Magnitude(growth),
    )


@frame(7)
def beside(scene: Scene) -> Drawn:
    scene.need(len(scene.members) > 2 and scene.family.kind in ("siblings", "period"))
    couples, rank = scene.against_another(), ranked(scene, scene.members)
    other = next(b for a, b in couples if a in rank.chosen)
    return "beside", Operator.EXTREME, Beside(rank, other.value)


@frame(6)
def difference(scene: Scene) -> Drawn:
    members = scene.pick(2)
    gap = of("difference", members)
    scene.need(gap.amount)
    size = of("difference", members[:: 1 if gap.amount > 0 else -1])
    if scene.random.random() < 0.6:
        return "difference", Operator.DIFFERENCE, size
    scene.toward(1 if gap.amount > 0 else -1)
    return "how_much_more", Operator.DIFFERENCE, size


@frame(9)
def change(scene: Scene) -> Drawn:
    scene.need(scene.in_time and scene.fact.role in ("level", "share"))
    earlier, later = scene.pick(2, in_order=True)
    gap, chance = of("difference", (later, earlier)), scene.random.random()
    scene.need(gap.amount)
    in_percent = scene.fact.quantity is not None and scene.fact.quantity.unit == "%"
    growth = of("growth", (later, earlier))
    if chance < 0.3:
        return (
            ("change", Operator.DIFFERENCE, gap) if in_percent or chance < 0.15 else ("growth", Operator.GROWTH, growth)
        )
    sign = scene.toward(1 if gap.amount > 0 else -1)
    if chance < 0.65 or in_percent:
        size = of("difference", (later, earlier)[::sign])
        return "moved_points" if in_percent and chance > 0.55 else "moved", Operator.DIFFERENCE, size
    return "moved_percent", Operator.GROWTH, growth if sign > 0 else Magnitude(growth)


@frame(3)
def compound(scene: Scene) -> Drawn:
    scene.need(scene.in_time and scene.fact.role == "level" and unit_kind(scene.fact.quantity) != PERCENT)
    earlier, later = scene.pick(2, in_order=True)
    first, last = (member.period.year or 0 if member.period else 0 for member in (earlier, later))
    scene.need(last - first > 1)
    return "compound", Operator.COMPOUND, CompoundGrowth(later.value, earlier.value, last - first)


@frame(9)
def share(scene: Scene) -> Drawn:
    scene.need(not scene.in_time and scene.fact.role == "level" and unit_kind(scene.fact.quantity) != PERCENT)
    fact = scene.fact_of(part := scene.pick(1)[0])
    printed = scene.index.numbers.get((fact.origin, fact.whole))
    if printed is None or scene.family.kind != "siblings":
        return "share", Operator.SHARE, Arithmetic("share", (part.value, of("sum", scene.members)))
    whole = scene.index.facts[printed]
    name = next((label.text for label in whole.labels if label.tie == Tie.NAME), "")
    scene.need(whole.quantity and name and 0 < fact.amount < whole.amount)
    scene.slots["dated"] = scene.describer.phrase(replace(scene.description, parts=(name,)))
    return "share" if is_total(name) else "share_of", Operator.SHARE, Arithmetic("share", (part.value, Select(whole)))


@frame(3)
def quotient(scene: Scene) -> Drawn:
    function: Function = "product" if scene.random.random() < 0.13 else "ratio"
    return function, _OPERATORS[function], of(function, scene.pick(2))


@frame(11)
def summary(scene: Scene) -> Drawn:
    function: Function = scene.random.choice(("sum", "sum", "mean", "mean"))
    chance = scene.random.random()
    if chance < 0.45:
        return f"{function}_of", _OPERATORS[function], of(function, scene.pick(scene.random.choice((2, 2, 3))))
    if chance < 0.6:
        return f"{function}_few", _OPERATORS[function], of(function, few(scene))
    if chance < 0.64:
        return "mean_step", Operator.MEAN, of("mean", _steps_over(scene))
    if chance > 0.84:
        amounts = [member.value.amount for member in scene.members]
        function = "mode" if len(set(amounts)) == len(amounts) - 1 else "median"
        scene.need(len(amounts) > 2)
    return function, _OPERATORS[function], of(function, stretch(scene, 0.6))


@frame(1.5)
def summary_of_some(scene: Scene) -> Drawn:
    function: Function = scene.random.choice(("sum", "sum", "mean"))
    scene.need(len(scene.members) > 2)
    if scene.random.random() < 0.35:
        other = scene.pick(1)[0]
        return f"{function}_except", _OPERATORS[function], of(function, [m for m in scene.members if m != other])
    chosen = Filter(scene.members, Condition(beyond(scene.toward(scene.sign)), scene.threshold(scene.members))).chosen
    scene.need(len(chosen) > 1)
    return f"{function}_beyond", _OPERATORS[function], of(function, chosen)


def _steps_over(scene: Scene) -> tuple[Member, ...]:
    scene.slots["span"] = scene.wording.say(
        "span", first=scene.name(scene.members[0]), last=scene.name(scene.members[-1])
    )
    return scene.steps()


def passing(scene: Scene) -> tuple[str, Filter]:
    """Members above a number, above another member or the mean, or that rose."""
    members, chance, sign = stretch(scene, 0.2), scene.random.random(), scene.toward(scene.sign)
    if scene.description.role == "growth" and chance < 0.5:
        return "moving", Filter(members, Condition(beyond(sign), ZERO))
    if chance < 0.12:
        scene.need(members == scene.members)
        return "stepping", Filter(scene.steps(), Condition(beyond(sign), ZERO))
    if chance < 0.24 or (scene.description.role == "growth" and chance < 0.7):
        other = scene.random.choice(members)
        whole = scene.index.numbers.get((scene.fact.origin, scene.fact.whole))
        if whole is not None and scene.index.is_number[whole] and scene.random.random() < 0.5:
            total = scene.index.facts[whole]
            other = Member(next((label.text for label in total.labels if label.tie == Tie.NAME), ""), Select(total))
            scene.need(other.name)
        scene.naming([other])
        return "beyond_member", Filter(tuple(m for m in members if m != other), Condition(beyond(sign), other.value))
    if chance < 0.3:
        return "beyond_mean", Filter(members, Condition(beyond(sign), of("mean", members)))
    if chance < 0.38:
        gaps = tuple(replace(a, value=of("difference", (a, b))) for a, b in scene.against_another())
        return "beyond_series", Filter(gaps, Condition(beyond(sign), ZERO))
    if chance < 0.46:
        high, scene.slots["w"] = scene.threshold(members), scene.slots["v"]
        low = scene.threshold(members)
        scene.need(low.amount < high.amount)
        scene.upward = 0
        return "between", Filter(members, Condition("≥", low, up_to=high))
    if chance < 0.52:
        end = max(members, key=lambda member: sign * member.value.amount).value.run()
        past = replace(end, value=(math.floor(end.value) + 2 * sign), places=0)
        return "beyond", Filter(members, Condition(beyond(sign), scene.figure(past)))
    return "beyond", Filter(members, Condition(beyond(sign), scene.threshold(members)))


@frame(7)
def count(scene: Scene) -> Drawn:
    chance = scene.random.random()
    if chance < 0.25:
        scene.need(scene.fact.origin.modality != "text")
        return (
            "count_series" if scene.family.kind == "across" else "count_all",
            Operator.COUNT,
            Count(Selection(scene.members)),
        )
    if chance < 0.32:
        figure = scene.figure(scene.random.choice(scene.members).value.run())
        return "count_equal", Operator.COUNT, Count(Filter(scene.members, Condition("=", figure)))
    name, chosen = passing(scene)
    return f"count_{name}", Operator.COUNT, Count(chosen)


@frame(3)
def which_pass(scene: Scene) -> Drawn:
    name, chosen = passing(scene)
    if not chosen.chosen:
        return f"which_{name}", Operator.FILTER, NonePass(chosen)
    scene.need(len(chosen.chosen) < 5)
    if name == "beyond" and scene.in_time and scene.members[0] not in chosen.chosen and scene.random.random() < 0.6:
        return "first_beyond", Operator.FILTER, replace(chosen, only_first=True)
    return f"which_{name}", Operator.FILTER, chosen


@frame(1.2)
def overtaking(scene: Scene) -> Drawn:
    scene.need(scene.in_time)
    gaps = tuple(replace(a, value=of("difference", (a, b))) for a, b in scene.against_another())
    ahead = Filter(gaps, Condition(beyond(scene.toward(1)), ZERO))
    scene.need(ahead.chosen and gaps[0] not in ahead.chosen)
    return "first_beyond_series", Operator.FILTER, replace(ahead, only_first=True)


@frame(2.5)
def several(scene: Scene) -> Drawn:
    if scene.random.random() < 0.3:
        scene.need(len(scene.members) < 8 and scene.fact.origin.modality != "text")
        return "names_time" if scene.in_time else "names", Operator.NAMES, Selection(scene.members)
    return (
        "several",
        Operator.SEVERAL,
        Each(tuple(member.value for member in scene.pick(scene.random.choice((2, 2, 3))))),
    )


@frame(6)
def pointed(scene: Scene) -> Drawn:
    """By its value, its position or its colour."""
    chance, member = scene.random.random(), scene.random.choice(scene.members)
    if chance < 0.3:
        chosen = position(scene)
        return ("value_at", Operator.VALUE, ValueAt(chosen)) if chance < 0.22 else ("name_at", Operator.NAME, chosen)
    fact = scene.fact_of(member)
    if chance < 0.65:
        scene.need(sum(other.value.amount == member.value.amount for other in scene.members) == 1)
        scene.figure(member.value.run())
        return "time_with" if scene.in_time else "name_with", Operator.NAME, Selection((member,))
    scene.need(fact.colour and [other.colour for other in scene.facts].count(fact.colour) == 1)
    scene.slots["colour"] = scene.describer.reword(fact.colour)
    if chance < 0.85:
        return "name_of_colour", Operator.NAME, Quote(fact, (member.name,))
    scene.naming([member])
    return "colour_of", Operator.NAME, Quote(fact, (fact.colour,))


@frame(3)
def course(scene: Scene) -> Drawn:
    scene.need(scene.in_time)
    if len(scene.members) > 2 and scene.random.random() < 0.6:
        return "trend", Operator.COURSE, Trend(Selection(stretch(scene, 0.8)))
    return "rose_or_fell", Operator.COURSE, Direction(of("difference", scene.pick(2, in_order=True)[::-1]))


def operand(scene: Scene, slot: str, kinds: Sequence[str]) -> Numeric:
    """A number that takes a phrase of its own: the lowest bar, the median, the sum of A and B."""
    kind, say = scene.random.choice(kinds), scene.wording.say
    number: Numeric
    if kind in ("highest", "lowest", "second"):
        scene.sign = {"highest": 1, "lowest": -1}.get(kind, scene.sign)
        number, kind = ValueAt(ranked(scene, scene.members, 1 + (kind == "second"))), "rank"
    elif kind == "position":
        number = ValueAt(position(scene))
    elif kind == "member":
        number = scene.pick(1)[0].value
    elif kind in ("sum", "few"):
        number = of("sum", scene.pick(scene.random.choice((2, 2, 3))) if kind == "sum" else few(scene))
    else:
        number = of("median" if kind == "median" else "sum" if kind == "total" else "mean", scene.members)
    scene.slots[slot] = say(f"operand_{kind}", scene.slots)
    scene.upward = 0
    return number


def operands(scene: Scene) -> tuple[Numeric, Numeric]:
    """Fills the slots p and q."""
    scene.need(len(scene.members) > 2 and scene.fact.origin.modality != "text")
    kinds: tuple[str, ...] = ("highest", "lowest", "second", "position", "member", "sum", "few", "median", "mean")
    if scene.parallels() and scene.random.random() < 0.35:
        kinds = ("highest", "lowest", "highest", "lowest", "median", "mean", "total")
        first, other = operand(scene, "p", kinds), scene.random.choice(scene.parallels())
        second_scene = Scene(scene.index, other, scene.describer, scene.wording, scene.random)
        second = operand(second_scene, "q", kinds)
        scene.slots["q"] = second_scene.slots["q"]
        return first, second
    if scene.random.random() < 0.55:
        own, scene.slots["of_x"] = scene.slots["of_x"], ""
        first = operand(scene, "p", ("highest",))
        scene.slots["of_x"] = own
        return first, operand(scene, "q", ("lowest", "lowest", "lowest", "second"))
    first, second = operand(scene, "p", kinds), operand(scene, "q", kinds)
    scene.need(first != second)
    return first, second


@frame(11)
def nested(scene: Scene) -> Drawn:
    function: Function = scene.random.choice(("difference",) * 5 + ("sum", "sum", "mean", "ratio", "ratio", "product"))
    values = operands(scene)
    if function == "difference" and scene.random.random() < 0.25:
        ends = (ValueAt(Rank(scene.members, descending)) for descending in (True, False))
        return (
            scene.random.choice(("range", "extremes_apart")),
            Operator.DIFFERENCE,
            Arithmetic("difference", tuple(ends)),
        )
    if function == "difference" and scene.random.random() < 0.08:
        return "nested_minus", Operator.DIFFERENCE, Arithmetic(function, values)
    swapped = function == "difference" and values[0].amount < values[1].amount
    return f"nested_{function}", _OPERATORS[function], Arithmetic(function, values[::-1] if swapped else values)
