"""Facts from prose: each sentence as a passage, and each number with the subject of its clause."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from tercet.document import Paragraph, Period, Quantity
from tercet.language.lexicon import phrase_pattern, section
from tercet.language.numbers import QuantitySpan, find_quantities
from tercet.language.periods import PeriodSpan, find_periods
from tercet.language.text import fold, is_unspaced
from tercet.language.units import PERCENT, POINTS
from tercet.language.words import WEAK_WEIGHT, cues_of
from tercet.reasoning.facts import CONTEXT, DISTANT, NEARBY, OWN, PARENT, Baseline, Fact, Label, Membership, Origin
from tercet.reasoning.headers import BASELINES, FOOTNOTE_MARK, MOVING, naming_words, role_of, unit_kind

_SENTENCE_END = re.compile(r"[。！？]+[”）]?|[.!?][\"”)]?(?= +[^a-z\s]|$)")
# Brackets make a clause of their own where they hold a figure; otherwise they are part of a name.
_CLAUSE_END = re.compile(r"[，；;]|,(?!\d)|(?<!\d)[:：]|[:：](?!\d)|[（(](?=[^)）]*\d)(?=[^)）]*[%：:]|[^)）]{7})")
_PROPORTION = re.compile(r"\d+(?:\.\d+)?(?: ?: ?\d+(?:\.\d+)?){2,}")
SIBLING = NEARBY + 0.15
SHARED = CONTEXT - 0.1


@dataclass
class _Topic:
    """What earlier clauses leave in force for later ones."""

    period: Period | None
    period_text: str = ""
    baseline: Baseline | None = None
    subject: str = ""
    """Of the number before."""
    subjects: tuple[str, ...] = ()
    """Of a "respectively" list before."""
    lead: str = ""
    """The first subject of the sentence."""
    whole: str = ""
    """What 其中 refers to."""
    kinds: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The role and unit of each subject's first number."""
    segment_lead: str = ""
    opening: str = ""
    """The paragraph's first subject."""
    scope: list[str] = field(default_factory=list)
    """Clauses without numbers: 分产业看, "In the north"."""
    segment_scope: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Number:
    span: QuantitySpan
    subject: str
    before: str
    """The words that say what kind of figure it is."""
    period: PeriodSpan | None


def prose_facts(
    paragraph: Paragraph, origin: Origin, context: tuple[Label, ...], decimal_mark: str, footnotes: dict[str, str]
) -> Iterator[Fact]:
    topic = _Topic(origin.report_period, baseline=_baseline(" ".join(label.text for label in context)))
    for index, (start, end) in enumerate(sentences(paragraph.text)):
        sentence = paragraph.text[start:end]
        passage = Fact(
            id=f"{paragraph.id}.s{index}",
            origin=origin,
            text=sentence,
            location=paragraph.locate(start, end),
            labels=(Label(sentence, PARENT), Label(paragraph.text, DISTANT), *context),
            words=sentence,
            period=origin.report_period,
            mark="sentence",
        )
        yield passage
        for count, fact in enumerate(_sentence_facts(passage, topic, decimal_mark)):
            marks = FOOTNOTE_MARK.findall(fact.name)
            yield replace(fact, id=f"{passage.id}n{count}", notes=tuple(footnotes[m] for m in marks if m in footnotes))


def sentences(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end in [*(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]:
        piece = text[start:end]
        if len(piece.strip()) > 3 or (end == len(text) and piece.strip()):
            yield start + len(piece) - len(piece.lstrip()), end
            start = end


def _sentence_facts(passage: Fact, topic: _Topic, decimal_mark: str) -> Iterator[Fact]:
    sentence = passage.words
    continues = bool(phrase_pattern("prose", "among").match(fold(sentence)))
    topic.whole, topic.lead = topic.lead if continues else "", ""
    topic.scope = topic.scope if continues else []
    paragraph_period = (topic.period, topic.period_text)
    for segment in re.split("[；;]", sentence.rstrip("。.")):
        topic.segment_lead, topic.segment_scope = "", []
        for clause in _clauses(segment):
            numbers = _numbers(clause, decimal_mark)
            if topic.lead and phrase_pattern("prose", "among").match(fold(clause)):
                topic.whole = topic.segment_lead or topic.lead
            topic.baseline = _baseline(clause) or topic.baseline
            _follow_period(clause, numbers, topic, passage.origin.report_period)
            if not numbers:
                (topic.segment_scope if topic.subject and topic.lead else topic.scope).append(clause)
            yield from _clause_facts(clause, numbers, topic, passage)
    if not passage.id.endswith(".s0") and not continues:
        topic.period, topic.period_text = paragraph_period


def _clauses(segment: str) -> Iterator[str]:
    """A list before "respectively" stays whole; other clauses that each hold a number are parted."""
    if not is_unspaced(segment) and phrase_pattern("prose", "respectively").search(fold(segment)):
        yield segment
        return
    for clause in _CLAUSE_END.split(segment):
        start = 0
        for joint in phrase_pattern("prose", "clause_joint").finditer(fold(clause)):
            if re.search(r"\d", clause[start : joint.start()]) and re.search(r"\d", clause[joint.end() :]):
                yield clause[start : joint.start()].strip()
                start = joint.end()
        if clause[start:].strip():
            yield clause[start:].strip()


def _numbers(clause: str, decimal_mark: str) -> list[_Number]:
    folded = fold(clause)
    periods = find_periods(clause)
    skipped = [(span.start, span.end) for span in periods] + [found.span() for found in FOOTNOTE_MARK.finditer(clause)]
    spans = [s for s in find_quantities(clause, decimal_mark) if not any(a < s.end and s.start < b for a, b in skipped)]
    spans = [span for span in spans if not _is_part_of_name(span, clause, span is spans[-1])]
    if not spans and (flat := phrase_pattern("prose", "flat").search(folded)):
        spans = [QuantitySpan(flat.start(), flat.end(), Quantity(value=0, text="0", unit="%"))]
    numbers, start = [], 0
    for span in spans:
        before = clause[start : span.start]
        after = clause[span.end :] if span is spans[-1] else ""
        own = [
            p
            for p in periods
            if (start <= p.start < span.start or (after and p.start >= span.end)) and not _is_base(clause, p)
        ]
        numbers.append(_Number(span, _subject(before, after, span.quantity), before, own[-1] if own else None))
        start = span.end
    return numbers


def _is_part_of_name(span: QuantitySpan, clause: str, is_last: bool) -> bool:
    folded = fold(clause)
    digits_end = span.end - len(span.quantity.unit)
    if _PROPORTION.search(folded):
        return not _is_proportion(clause)
    if _pattern("after_name_number").match(folded, span.end) or _pattern("before_name_number").search(
        folded[: span.start]
    ):
        return True
    bare = not span.quantity.unit and is_unspaced(clause[digits_end : digits_end + 1])
    return bare and (not is_last or span.start == 0)


def _is_proportion(clause: str) -> bool:
    """2.9:30.7:66.4 is one; 09:36:26 is not."""
    found = _PROPORTION.search(fold(clause))
    return found is not None and abs(sum(map(float, found[0].split(":"))) - 100) < 1


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile("|".join(section("prose_patterns")[name]))


def _is_base(clause: str, span: PeriodSpan) -> bool:
    folded = fold(clause)
    cues = [cue for cue in cues_of(clause) if cue.key in ("than", "both", *BASELINES)]
    compared = any(cue.start <= span.start <= cue.end + 1 for cue in cues)
    return compared or bool(_pattern("before_base_period").search(folded[: span.start]))


def _subject(before: str, after: str, quantity: Quantity) -> str:
    """The clause's words without period, comparison and verb. Empty where they name nothing."""
    text = f"{before} {after}" if naming_words(after) else before
    spans = [(cue.start, cue.end) for cue in cues_of(text) if cue.key in (*BASELINES, "reached", "than")]
    spans += [(cue.start, cue.end) for cue in cues_of(text) if cue.key in MOVING and _moves(before, quantity)]
    for start, end in spans + [(span.start, span.end) for span in find_periods(text)]:
        text = text[:start] + " " * (end - start) + text[end:]
    text = " ".join(text.split())
    while found := _trimmings().search(fold(text)):
        text = text[: found.start()] + text[found.end() :]
    return text if any(word.weight > WEAK_WEIGHT for word in naming_words(text)) or _shares(text) else ""


def _shares(text: str) -> bool:
    return any(cue.key == "share" for cue in cues_of(text))


def _moves(before: str, quantity: Quantity) -> bool:
    """Whether the number is a rise or fall. In "cities where prices rose: 23" it is not."""
    cues = [cue for cue in cues_of(before) if cue.key in (*MOVING, "reached")]
    if not cues or cues[-1].key == "reached":
        return False
    rest = before[cues[-1].end :]
    return unit_kind(quantity) in (PERCENT, POINTS) or not (naming_words(rest) or _pattern("modifier").match(rest))


@cache
def _trimmings() -> re.Pattern[str]:
    link, among, each, verb = (
        phrase_pattern("prose", k).pattern for k in ("link", "among", "respectively", "opening_verb")
    )
    joint = phrase_pattern("prose", "list_joint").pattern
    return re.compile(rf"^(?:[ 、,)]+|{among}|{joint}|{link}(?= )|{verb})|(?:[ 、,()]+|{link}|{each}|{joint})$")


def _baseline(text: str) -> Baseline | None:
    return next((BASELINES[cue.key] for cue in cues_of(text) if cue.key in BASELINES), None)


def _follow_period(clause: str, numbers: list[_Number], topic: _Topic, report: Period | None) -> None:
    """A period that opens a clause holds for the clauses after it."""
    stated = [span for span in find_periods(clause) if not _is_base(clause, span) and not span.year_offset]
    if stated and (not numbers or (len(stated) == 1 and stated[0].start < numbers[0].span.start)):
        span = stated[0]
        topic.period = span.resolve(report) if span.period != Period() else report
        topic.period_text = clause[span.start : span.end] if span.year_offset is None else ""


def _clause_facts(clause: str, numbers: list[_Number], topic: _Topic, passage: Fact) -> Iterator[Fact]:
    listed = _listed_subjects(clause, numbers, topic)
    for index, number in enumerate(numbers):
        before = (
            numbers[0].before
            if listed or (index and not phrase_pattern("prose", "list_joint").sub("", number.before).strip())
            else number.before
        )
        keys = [
            cue.key for cue in cues_of(before + (clause[number.span.end :] if number.span.quantity.unit == "%" else ""))
        ]
        flat = not re.search(r"\d", clause[number.span.start : number.span.end])
        quantity = number.span.quantity
        moves = (
            flat
            or _moves(before, quantity)
            or (quantity.unit == "%" and "reached" not in keys and _is_trailing_move(clause, number))
        )
        if moves and "fall" in keys and "rate" not in keys and quantity.value > 0:
            quantity = quantity.model_copy(update={"value": -quantity.value, "text": f"-{quantity.text}"})
        if listed and not quantity.unit:
            last = numbers[-1].span.quantity
            quantity = quantity.model_copy(update={"unit": last.unit, "scale": last.scale})
        if _is_proportion(clause):
            quantity, keys = quantity.model_copy(update={"unit": "%"}), ["share"]
        role = role_of(quantity, moves, "share" in keys)
        name, labels = _labels(
            listed[index] if listed else number.subject,
            numbers[0].subject if listed else "",
            (role, unit_kind(quantity)),
            topic,
        )
        own = number.period
        yield replace(
            passage,
            labels=(*labels, Label(passage.words, NEARBY), *passage.labels[1:]),
            quantity=quantity,
            words="",
            period=own.resolve(topic.period if own.year_offset is None else passage.period)
            if own and (own.period != Period() or own.year_offset)
            else topic.period,
            period_text=clause[own.start : own.end] if own and own.year_offset is None else topic.period_text,
            role=role,
            baseline=topic.baseline if moves or any(key in MOVING for key in keys) else None,
            neutral=0 if moves else None,
            context=clause,
            memberships=_memberships(passage, name, topic, bool(listed), clause),
        )
    topic.subjects = tuple(listed) or (topic.subjects if not numbers else ())


def _is_trailing_move(clause: str, number: _Number) -> bool:
    """As in "a 5% rise" and "3% lower"."""
    return any(cue.key in MOVING and cue.start <= 1 for cue in cues_of(clause[number.span.end :]))


def _listed_subjects(clause: str, numbers: list[_Number], topic: _Topic) -> list[str]:
    """One subject a number, where the clause lists subjects and then their numbers."""
    if len(numbers) < 2 or any(number.subject for number in numbers[1:-1]) or naming_words(numbers[-1].before):
        return []
    subject = numbers[0].subject
    for whole, parts in section("series_names").items():
        if whole in subject.replace("、", "") and len(parts) <= len(numbers):
            return (parts * len(numbers))[: len(numbers)]
    if not subject:
        return list(topic.subjects) if len(topic.subjects) == len(numbers) else []
    joints = list(phrase_pattern("prose", "list_joint").finditer(fold(subject)))
    commas = [joint for joint in joints if not joint[0].isalpha()]
    last_and = [joint for joint in joints if commas and joint.start() > commas[-1].start()][:1]
    for chosen in (commas, commas + last_and, joints):
        if len(chosen) == len(numbers) - 1:
            edges = [0, *(edge for joint in chosen for edge in joint.span()), len(subject)]
            return [subject[a:b].strip() for a, b in zip(edges[::2], edges[1::2], strict=True)]
    return [subject] * len(numbers)


def _labels(subject: str, whole_list: str, kind: tuple[str, str], topic: _Topic) -> tuple[str, list[Label]]:
    """The name by which the number differs from its neighbours, and its labels. The topic moves on."""
    share = next((cue for cue in cues_of(subject) if cue.key == "share"), None)
    named = subject[: share.start] if share else subject
    name = named if naming_words(named) else subject if share and not topic.subject else topic.subject
    labels = [Label(name, OWN), Label(subject[share.start :] if share else "", PARENT)]
    if whole_list:
        labels += [Label(_head(whole_list), PARENT), Label(whole_list, SIBLING if name in whole_list else PARENT)]
    for lead in filter(None, (topic.lead, topic.segment_lead)):
        # In 采矿业利润…；制造业…, the second is a profit too, but is not about mining.
        alike = topic.kinds.get(lead) == kind or _head(lead) == _head(name)
        labels += [Label(lead, SIBLING if alike else SHARED), Label(_head(lead), CONTEXT)]
    labels += [Label(text, CONTEXT) for text in (topic.whole, *topic.scope, *topic.segment_scope)]
    labels += [Label(topic.opening, SIBLING), Label(topic.subject, SIBLING)]
    topic.kinds.setdefault(name, kind)
    topic.subject = name
    topic.lead, topic.segment_lead, topic.opening = (
        topic.lead or name,
        topic.segment_lead or name,
        topic.opening or name,
    )
    return name, labels


def _head(subject: str) -> str:
    words = naming_words(subject)
    return subject[words[-1].start : words[-1].end] if words else ""


def _memberships(passage: Fact, name: str, topic: _Topic, listed: bool, clause: str) -> tuple[Membership, ...]:
    """The numbers of a sentence are alike, unless one is the whole that the others are part of."""
    sentence = passage.words
    among = phrase_pattern("prose", "among").search(fold(sentence), 1)
    several_segments = among is not None and "；" in sentence[: among.start()]
    is_whole = (
        among is not None and not several_segments and sentence.find(clause) < among.start() and name == topic.lead
    )
    if not name or is_whole:
        return ()
    found = [Membership((passage.origin, passage.id), name, "prose")]
    if listed:
        found.append(Membership((passage.origin, passage.id, clause), name, "prose"))
    elif name == topic.segment_lead:
        found.append(Membership((passage.origin, passage.id, "leads"), name, "prose"))
    if name == topic.lead:
        found.append(Membership((passage.origin, "leads"), name, "all"))
    return tuple(found)
