"""Stores whose report an entry is and what period it covers, as found or as the user states them."""

import re
import zlib
from contextlib import suppress
from functools import cache

from tercet import progress
from tercet.document import Period
from tercet.errors import ReadError, UsageError
from tercet.facts.excerpts import excerpted
from tercet.facts.from_document import facts_of
from tercet.language.lexicon import in_language
from tercet.language.periods import parse_period
from tercet.language.text import tidy
from tercet.library.profiles.profile import MAX_TITLE, Stated, identity_terms, profile_of
from tercet.library.profiles.terms import OF_IDENTITY
from tercet.library.records import Entry
from tercet.library.storage.store import Tables, storable

_MONTH = r"M(0[1-9]|1[0-2])"
_AS_LISTED = re.compile(rf"([12]\d{{3}})(?:-{_MONTH})?(?:\.\.(?=.)([12]\d{{3}})?-?(?:{_MONTH})?)?", re.ASCII)


def put_identity(tables: Tables, number: int, stated: Stated) -> Entry:
    """Works out the entry's subjects and periods anew, and puts them in its record and in the index."""
    entry = tables.entry(number)
    document = tables.document(number).model_copy(update={"source": entry.name})
    profile = profile_of(document, stated, cache(lambda: facts_of(excerpted(document))))
    terms = {each for each in tables.terms(number) if not each.startswith(OF_IDENTITY)}
    with in_language(document.language):
        terms.update(identity_terms(profile))
    tables.put_index(number, profile, " ".join(sorted(terms)), tables.vectors([number])[number])
    changes = {"place": profile.place, "period": profile.period, "stated": tuple(name for name, own in stated if own)}
    entry = entry.model_copy(update=changes)
    tables.put_entry(entry, tables.digest(number))
    return entry


def identify_all(tables: Tables) -> None:
    """Does so for every entry. A damaged one stays as it is, for `check` to report."""
    for number, _ in progress.track("Finding the subjects", tables.names()):
        with suppress(zlib.error, ReadError):
            put_identity(tables, number, Stated())


def restated(tables: Tables, number: int, subject: str | None, period: str | None) -> Stated:
    """Returns what the user has stated, with these changes. Raises `UsageError` if one cannot be taken."""
    profile, entry = tables.profile(number), tables.entry(number)
    name = profile.stated.subject if subject is None else " ".join(tidy(storable(subject)).split())
    if len(name) > MAX_TITLE or (name and not any(map(str.isalnum, name))):
        raise UsageError(f"the subject must be a name of at most {MAX_TITLE} characters")
    if period is None or not period.strip():
        return Stated(subject=name, period=profile.stated.period if period is None else None)
    if len(profile.subjects) > 1:
        raise UsageError(f"{entry.name} holds several reports, and each keeps its own period")
    return Stated(subject=name, period=_period(storable(period).strip()[:MAX_TITLE], entry.language))


def _period(text: str, language: str) -> Period:
    """Takes a period as the library lists it, or as it is written in the document's language, English or Chinese."""
    period = None
    if listed := _AS_LISTED.fullmatch(text):
        year, month, last_year, last_month = (int(each) if each else None for each in listed.groups())
        period = Period(year=year, month=month, last_year=last_year, last_month=last_month)
    for code in (language, "en"):
        with in_language(code):
            period = period or parse_period(re.sub(r"-(?=[QHqh]\d)", " ", text))
    if period and period.year and (period.month or not period.last_month):
        first = (period.year, period.month or 1)
        if first <= (period.last_year or period.year, period.last_month or period.month or 12):
            return period
    raise UsageError(f"“{text}” is no period with a year; write one such as 2023, Q2 2024 or May 2024")
