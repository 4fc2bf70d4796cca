"""Makes a fact of each sentence, and of each number in it with the subject of its clause."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from tercet.document import Paragraph, Period
from tercet.facts.clauses import Mention, find_mentions, is_base, listed_subjects, read_mention, with_sign
from tercet.facts.fact import Fact, Label, Membership, Origin, Tie
from tercet.facts.headers import BASELINES, FOOTNOTE_MARK, MOVING, naming_words, unit_kind
from tercet.facts.roles import Baseline
from tercet.language.lexicon import phrase_pattern
from tercet.language.numbers import CLAUSE_COMMA
from tercet.language.relative_periods import find_whole_periods
from tercet.language.text import THAI, fold, is_unspaced
from tercet.language.units import PERCENT
from tercet.language.words import cues_of

THAI_SENTENCE, THAI_CLAUSE = 30, 12
"""Letters without a space, before and after a space that is taken to end a sentence."""
FORECAST_NOTE = "The sentence gives a forecast or a target, not a result."
# A dot after an initial or an ordinal ends nothing: J. Smith, am 3. Mai. Thai parts its sentences by spaces alone.
_SENTENCE_END = re.compile(
    r"[。！？।۔؟]+[”）]?|(?:[!?]|(?<!\b[A-ZА-Я])(?<! [гв])\.)[\"”»)]?(?= +[^a-zà-ÿа-я\s]|$)"
    rf"|(?<=[{THAI}]{{{THAI_SENTENCE}}})(?= [{THAI}]{{{THAI_CLAUSE}}})"
)
# The same in every language, since a sentence's id must not depend on the language in force.
_ABBREVIATION = re.compile(
    r"\b(?:(?:Mrs?|Ms|Dr|Prof|St|Sr|Sra|vs|e\.g|i\.e|Mio|Mrd|bzw|incl|excl|approx)\. "
    r"|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|O[ck]t|Nov|De[cz]|N[or]s?|Figs?|Tab|Abb|ca|rd|pp?|Rs|Art)\. \d"
    r"|(?:Inc|Corp|Co|Ltd|млн|млрд|тыс|руб)\. (?:[(\d]|Ltd|Inc))"
)
# Brackets make a clause of their own where they hold a figure; otherwise they are part of a name.
_ASIDE = re.compile(r"[（(](?=[^)）]*\d)(?=[^)）]*[%：:]|[^)）]{7})([^)）]*)[)）]?")
_LONE_FIGURE = re.compile(r"[-+−]?[\d.,]+ ?%")
# The comma of "June 30, 2024" ends no clause.
_CLAUSE_END = re.compile(
    CLAUSE_COMMA + r"|[；;،؛]|,(?!\d)(?!(?:(?<= \d,)|(?<= \d\d,)) (?:19|20)\d\d)|(?<!\d)[:：]|[:：](?!\d)"
)


@dataclass
class _Topic:
    """What earlier clauses leave in force for later ones."""

    period: Period | None
    period_text: str = ""
    baseline: Baseline | None = None
    subject: str = ""
    """Of the number before."""
    direction: int = 0
    """1 or -1, if that was a rate of growth."""
    subjects: tuple[str, ...] = ()
    """Of a "respectively" list before."""
    whole_list: str = ""
    """That list as printed."""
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
    clause_end: int = 0
    """Where the latest clause ends in its sentence, which may have the same clause twice."""


def prose_facts(
    paragraph: Paragraph, origin: Origin, context: tuple[Label, ...], decimal_mark: str, footnotes: dict[str, str]
) -> Iterator[Fact]:
    baseline = _baseline(" ".join(label.text for label in context))
    topic = _Topic(origin.report_period, baseline=baseline)
    opening: Fact | None = None
    for index, (start, end) in enumerate(sentence_spans(paragraph.text)):
        sentence = paragraph.text[start:end]
        passage = Fact(
            id=f"{paragraph.id}.s{index}",
            origin=origin,
            text=sentence,
            location=paragraph.locate(start, end),
            labels=(Label(sentence, Tie.LINE), Label(paragraph.text, Tie.DISTANT), *context),
            words=sentence,
            period=origin.report_period,
            mark="sentence",
        )
        yield passage
        # A Chinese paragraph says 同比 once for all its sentences. Elsewhere each sentence says its own.
        topic.baseline = topic.baseline if is_unspaced(sentence) else baseline
        for count, fact in enumerate(_sentence_facts(passage, topic, decimal_mark)):
            marks = FOOTNOTE_MARK.findall(fact.name)
            opening = fact if index == count == 0 else opening
            yield replace(
                fact, id=f"{passage.id}n{count}", notes=(*fact.notes, *(footnotes[m] for m in marks if m in footnotes))
            )
        # "Sales were 14 million in 2024" sets the paragraph's year, whenever the report was published.
        stated = opening.period if opening and opening.period_text and not (index or topic.period_text) else None
        topic.period = stated if stated and stated.year else topic.period


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yields the start and end of each sentence in the text."""
    start, shortened = 0, {text.rindex(". ", *found.span()) for found in _ABBREVIATION.finditer(text)}
    ends = (found.end() for found in _SENTENCE_END.finditer(text) if found.start() not in shortened)
    for end in [*ends, len(text)]:
        piece = text[start:end]
        if len(piece.strip()) > 3 or (end == len(text) and piece.strip()):
            yield start + len(piece) - len(piece.lstrip()), end
            start = end


def _sentence_facts(passage: Fact, topic: _Topic, decimal_mark: str) -> Iterator[Fact]:
    sentence = passage.words
    continues = bool(phrase_pattern("prose", "among").match(fold(sentence)))
    topic.whole, topic.lead = topic.lead if continues else "", ""
    topic.scope, topic.clause_end = topic.scope if continues else [], 0
    paragraph_period = (topic.period, topic.period_text)
    for segment in re.split("[；;]", sentence.rstrip("。.")):
        topic.segment_lead, topic.segment_scope = "", []
        for stretch, is_aside in _stretches(segment):
            # What brackets say of the period holds only within them: "48,300 (2022: 45,900)".
            outer = (topic.period, topic.period_text)
            yield from _stretch_facts(stretch, is_aside, passage, topic, decimal_mark)
            topic.period, topic.period_text = outer if is_aside else (topic.period, topic.period_text)
    if not passage.id.endswith(".s0") and not continues:
        topic.period, topic.period_text = paragraph_period


def _stretches(segment: str) -> Iterator[tuple[str, bool]]:
    """The text between and within brackets. In "theft (37%)" they hold the name's own figure, and part nothing."""
    start = 0
    for aside in () if _is_one_list(segment) else _ASIDE.finditer(segment):
        before = [*_CLAUSE_END.split(segment[start : aside.start()])][-1].rpartition(")")[2]
        if not _LONE_FIGURE.fullmatch(aside[1]) or re.search(r"\d", before):
            yield from ((segment[start : aside.start()], False), (aside[1], True))
            start = aside.end()
    yield segment[start:], False


def _stretch_facts(stretch: str, is_aside: bool, passage: Fact, topic: _Topic, decimal_mark: str) -> Iterator[Fact]:
    clauses = list(_clauses(stretch))
    for clause, following in zip(clauses, [*clauses[1:], ""], strict=False):
        numbers = find_mentions(clause, decimal_mark)
        if topic.lead and phrase_pattern("prose", "among").match(fold(clause)):
            topic.whole = topic.segment_lead or topic.lead
        # "Up 1.3%, compared with a year ago"
        is_trailing = numbers and not is_unspaced(clause) and not re.search(r"\d", following)
        topic.baseline = _baseline(clause) or (_baseline(following) if is_trailing else None) or topic.baseline
        _follow_period(clause, numbers, topic, passage.origin.report_period, is_aside)
        if not numbers:
            (topic.segment_scope if topic.subject and topic.lead else topic.scope).append(clause)
        yield from _clause_facts(clause, numbers, topic, passage)


def _is_one_list(segment: str) -> bool:
    return not is_unspaced(segment) and bool(phrase_pattern("prose", "respectively").search(fold(segment)))


def _clauses(segment: str) -> Iterator[str]:
    """A list before "respectively" stays whole; other clauses that each hold a number are parted."""
    if _is_one_list(segment):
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


def _baseline(text: str) -> Baseline | None:
    return next((BASELINES[cue.key] for cue in cues_of(text) if cue.key in BASELINES), None)


def _follow_period(clause: str, numbers: list[Mention], topic: _Topic, report: Period | None, is_aside: bool) -> None:
    """A period that opens a clause holds for the clauses after it. "Last year" does so only in "(last year: 5)"."""
    is_label = is_aside and not numbers
    stated = [
        span for span in find_whole_periods(clause) if is_label or not (is_base(clause, span) or span.year_offset)
    ]
    if stated and (not numbers or (len(stated) == 1 and stated[0].start < numbers[0].span.start)):
        span = stated[0]
        topic.period = span.resolve(report) if span.period != Period() or span.year_offset else report
        topic.period_text = clause[span.start : span.end] if span.year_offset is None else ""


def _clause_facts(clause: str, numbers: list[Mention], topic: _Topic, passage: Fact) -> Iterator[Fact]:
    listed = listed_subjects(clause, numbers, topic.subjects)
    topic.whole_list = (numbers[0].subject or topic.whole_list) if listed else topic.whole_list
    forecast = phrase_pattern("prose", "forecast").search(fold(passage.words))
    offset = passage.words.find(clause, topic.clause_end)
    topic.clause_end = offset + len(clause)
    for index, number in enumerate(numbers):
        quantity, role = read_mention(clause, numbers, index, bool(listed))
        if topic.direction and _shares_the_verb(clause, number):
            quantity, role = with_sign(quantity, topic.direction), "growth"
        topic.direction = (-1 if quantity.value < 0 else 1) if role == "growth" else 0
        subject, whole_list = (listed[index], topic.whole_list) if listed else (number.subject, "")
        name, labels = _labels(subject, whole_list, (role, unit_kind(quantity)), topic)
        moves = role in ("growth", "change")
        period, period_text = _period(clause, number, topic, passage.period, is_earlier=number.is_earlier and not moves)
        yield replace(
            passage,
            labels=(*labels, Label(clause, Tie.BEFORE), Label(quantity.unit, Tie.UNIT), *passage.labels),
            quantity=quantity,
            words="",
            span=(offset + number.span.start, offset + number.span.end),
            period=period,
            period_text=period_text,
            role=role,
            baseline=topic.baseline if moves or any(cue.key in MOVING for cue in cues_of(name)) else None,
            neutral=0 if moves else None,
            context=clause,
            notes=(FORECAST_NOTE,) if forecast else (),
            memberships=_memberships(passage, name, topic, bool(listed), clause),
        )
    topic.subjects = tuple(listed) or (topic.subjects if not numbers else ())


def _shares_the_verb(clause: str, number: Mention) -> bool:
    """As the second figure of "rose 3.9% year on year and 0.1% month on month" does."""
    is_bare = not (number.before.strip() or number.subject) and unit_kind(number.span.quantity) == PERCENT
    return is_bare and _baseline(clause) is not None and not any(cue.key in MOVING for cue in cues_of(clause))


def _period(
    clause: str, number: Mention, topic: _Topic, report: Period | None, is_earlier: bool
) -> tuple[Period | None, str]:
    own, current = number.period, topic.period
    if own and (own.period != Period() or own.year_offset):
        is_absolute = own.year_offset is None
        return own.resolve(current if is_absolute else report), clause[own.start : own.end] if is_absolute else ""
    if is_earlier and current and current.year:
        return current.model_copy(update={"year": current.year - 1}), ""
    return current, topic.period_text


def _labels(subject: str, whole_list: str, kind: tuple[str, str], topic: _Topic) -> tuple[str, list[Label]]:
    """The name by which the number differs from its neighbours, and its labels. The topic moves on."""
    share = next((cue for cue in cues_of(subject) if cue.key == "share"), None)
    named = subject[: share.start] if share else subject
    name = named if naming_words(named) else subject if share and not topic.subject else topic.subject
    labels = [Label(name, Tie.NAME), Label(subject[share.start :] if share else "", Tie.GROUP)]
    if whole_list:
        labels += [
            Label(_head(whole_list), Tie.GROUP),
            Label(whole_list, Tie.NEARBY if name in whole_list else Tie.GROUP),
        ]
    for lead in filter(None, (topic.lead, topic.segment_lead)):
        # In 采矿业利润…；制造业…, the second is a profit too, but is not about mining.
        alike = topic.kinds.get(lead) == kind or _head(lead) == _head(name)
        labels += [Label(lead, Tie.NEARBY if alike else Tie.SERIES_GROUP), Label(_head(lead), Tie.TITLE)]
    labels += [Label(text, Tie.TITLE) for text in (topic.whole, *topic.scope, *topic.segment_scope)]
    labels += [Label(topic.opening, Tie.NEARBY), Label(topic.subject, Tie.NEARBY)]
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
