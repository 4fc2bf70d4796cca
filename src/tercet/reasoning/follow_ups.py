"""Completes a follow-up, such as "and in 2023?" or "what about ASEAN?", from the question before it."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from tercet.facts.fact import PATH
from tercet.facts.index import SLOT_TIES
from tercet.language.detection import detect_language
from tercet.language.lexicon import in_language, phrase_pattern
from tercet.language.periods import PeriodSpan
from tercet.language.question import Question, parse_in
from tercet.language.request import ASKING
from tercet.language.text import fold, is_unspaced, tidy
from tercet.language.words import WEAK_WEIGHT, Word
from tercet.reasoning.linking.links import MATCHED, Links
from tercet.reasoning.reasoner import Reasoner

MAX_WORDS = 5
"""Of content. A longer question stands by itself."""
ALIKE = 0.3
"""The cosine from which a phrase is taken to be of the same kind as the one that it would replace."""

Span = tuple[int, int]


def completed(text: str, previous: str, reasoner: Reasoner) -> str | None:
    """Returns the whole question, or None if the text is no follow-up."""
    before = parse_in(previous := tidy(previous), detect_language(previous, reasoner.languages[0]))
    language = detect_language(text, before.language)
    # A word or two do not show their language.
    fragments = ((code, *_without_joints(text, code)) for code in dict.fromkeys((before.language, language)))
    language, rest, is_joined = max(fragments, key=lambda each: each[2])
    fragment = parse_in(rest, language)
    words = _content(fragment)
    if fragment.has(*ASKING) or len(words) > MAX_WORDS or not (fragment.periods or (is_joined and rest)):
        return None
    if words and not is_joined:
        return None
    changes = _new_periods(before, fragment)
    if words:
        said = rest[words[0].start : words[-1].end]
        old = _replaced_by(said, before, reasoner)
        changes.append((old, said) if old else _addition(before, _without_periods(fragment)))
    elif not changes:
        changes = _new_cues(before, fragment)
    for (start, end), new in sorted(changes, reverse=True):
        previous = previous[:start] + new + previous[end:]
    return tidy(previous)


def _without_joints(text: str, language: str) -> tuple[str, bool]:
    """Takes "and" or "what about" from the start of the text, and 呢 from its end."""
    bare = text.strip(" ¿?？؟.。!")
    with in_language(language):
        joint = phrase_pattern("follow_ups", "joint").pattern
    start = found.end() if (found := re.match(rf"{joint}[ ,]*", fold(bare))) else 0
    end = found.start() if (found := re.search(rf"[ ,]*{joint}$", fold(bare))) else len(bare)
    return bare[start:end], (start, end) != (0, len(bare))


def _content(question: Question) -> list[Word]:
    return [word for word in question.words if word.weight > WEAK_WEIGHT]


def _without_periods(fragment: Question) -> str:
    end = min((span.start for span in fragment.periods if span.start > _content(fragment)[-1].start), default=None)
    start = max((span.end for span in fragment.periods if span.end <= _content(fragment)[0].start), default=0)
    return fragment.text[start : end and _content(fragment)[-1].end].strip()


def _new_periods(before: Question, fragment: Question) -> list[tuple[Span, str]]:
    if not fragment.periods:
        return []
    new, old = fragment.periods, before.periods
    if not old:
        return [
            _addition(before, fragment.text if not _content(fragment) else fragment.text[new[0].start : new[-1].end])
        ]
    if len(new) == len(old):
        return [_new_period(before, own, fragment, other) for own, other in zip(old, new, strict=True)]
    return [((old[0].start, old[-1].end), fragment.text[new[0].start : new[-1].end])]


def _new_period(before: Question, old: PeriodSpan, fragment: Question, new: PeriodSpan) -> tuple[Span, str]:
    """A new year keeps the quarter, and a new quarter the year. "The year before" counts from the year asked about."""
    said, year = fragment.text[new.start : new.end], new.resolve(old.period).year
    digits = re.search(str(old.period.year), fold(before.text[old.start : old.end]))
    if digits and year and not (new.period.month or new.period.last_year or old.period.last_year):
        return (old.start + digits.start(), old.start + digits.end()), str(year)
    if digits and not new.period.year:
        said = f"{year}年{said}" if is_unspaced(said) else f"{said} {year}"
    return (old.start, old.end), said


def _new_cues(before: Question, fragment: Question) -> list[tuple[Span, str]]:
    """For "and the lowest?"."""
    opposed = ("greatest", "least", "fastest", "slowest")
    old, new = before.cues_for(*opposed), fragment.cues_for(*opposed)
    if old and new:
        return [((old[0].start, old[0].end), fragment.text[new[0].start : new[0].end])]
    return [_addition(before, fragment.text)]


def _addition(before: Question, words: str) -> tuple[Span, str]:
    """Chinese and Japanese set the scene first."""
    if is_unspaced(before.text[:1]):
        return (0, 0), words
    end = len(before.text.rstrip(" ?？؟.。"))
    return (end, end), f" {words}"


def _replaced_by(said: str, before: Question, reasoner: Reasoner) -> Span | None:
    """The words of the question before that name a sibling of the new ones in a table or chart, or else their like."""
    links = reasoner.link_as_worded(f"{before.text} {said}", before.language)
    if links is None:
        return None
    old = [
        at for at, word in enumerate(links.question.words) if word.end <= len(before.text) and word.weight > WEAK_WEIGHT
    ]
    new = [at for at, word in enumerate(links.question.words) if word.start > len(before.text) and word.weight]
    places = _of_a_sibling(links, old, new) or _most_alike(links, old, new)
    return (links.question.words[places[0]].start, links.question.words[places[-1]].end) if places else None


def _of_a_sibling(links: Links, old: Sequence[int], new: Sequence[int]) -> list[int]:
    index, best, found = links.index, MATCHED, []
    for family in index.families if new else ():
        if index.facts[family.members[0]].origin.modality == "text":
            continue
        labels = index.slots[family.members][:, [at for at, tie in enumerate(SLOT_TIES) if tie in PATH]]
        # For each member, how far the labels in which it differs from the others hold each word.
        held = (links.in_labels[labels] * (labels != labels[0]).any(axis=0)[:, None]).max(axis=1)
        fits = held[:, new].mean(axis=1)
        telling = (held[:, old] > MATCHED) & (held[fits.argmax(), old] < MATCHED)
        fit = fits.max() + float(links.scores[family.members].max() - links.scores.max()) / 50
        if fit > best and telling.any():
            best, found = fit, [old[at] for at in np.flatnonzero(telling[telling.sum(axis=1).argmax()]).tolist()]
    return found


def _most_alike(links: Links, old: Sequence[int], new: Sequence[int]) -> list[int]:
    """A name takes the place of a name, and other words that of the phrase nearest to them in meaning."""
    words = links.question.words
    runs = groupby(enumerate(old), lambda pair: (pair[1] - pair[0], words[pair[1]].is_name))
    phrases = [[at for _, at in run] for _, run in runs]
    is_name = any(words[at].is_name for at in new)
    phrases = [own for own in phrases if words[own[0]].is_name == is_name]
    if not (phrases and new and links.embedder) or len(phrases) == 1:
        return phrases[0] if phrases else []
    vectors = links.embedder.embed(
        [links.question.text[words[own[0]].start : words[own[-1]].end] for own in (new, *phrases)]
    )
    cosines = vectors[1:] @ vectors[0]
    return phrases[int(cosines.argmax())] if cosines.max() > ALIKE or is_name else []
