"""Which value each correction stands on. One that has none is kept and reported, and tried again at each re-read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from tercet.document import Document, Quantity
from tercet.errors import UsageError
from tercet.language.text import tidy
from tercet.library.corrections import matching
from tercet.library.corrections.added_rows import has_row, moved_up
from tercet.library.corrections.overlay import corrected, quantity_of
from tercet.library.corrections.spots import Kind, Spot, spots_of
from tercet.library.records import Correction, NotInLibrary

MAX_TEXT = 200
UNUSED = "the correction of "
"""How the warning about a correction that is not in use begins."""


class StoredCorrection(Correction):
    """While it is not in use, it remembers the value that it was last on."""

    spot: Spot | None = None
    rivalry: int | None = None
    """See `matching.rivalry_of`."""
    kind: Kind = "value"
    added: int = 0
    """Both are those of its `Spot`."""

    @property
    def row(self) -> tuple[str, int]:
        """Names the added row that it is in."""
        return self.id.partition(".")[0], self.added

    def public(self) -> Correction:
        return Correction.model_validate(self.model_dump(include=set(Correction.model_fields)))

    def changed(self, **changes: Any) -> "StoredCorrection":
        return self.model_copy(update=changes)


def with_correction(
    corrections: Sequence[StoredCorrection], document: Document, value_id: str, text: str
) -> list[StoredCorrection]:
    """Returns the corrections of a reading, with a new one as the last. It replaces any that its spot has."""
    spot = spots_of(document, _added_rows(corrections) + 1).get(value_id)
    rows = {each.row for each in corrections if each.in_use and each.kind == "row"}
    # An added row gets its label first, and only when the row before it has one.
    if spot is None or ((needed := spot.added - (spot.kind == "row")) and (spot.block, needed) not in rows):
        raise NotInLibrary(
            f"{document.source} has no cell or mark “{value_id}”; use an id from the evidence, such as table1.r2c3"
        )
    text = tidy(text.encode(errors="replace").decode())
    if not _can_hold(spot, text, document):
        raise UsageError(f"“{text[:MAX_TEXT]}” is not a number; write it like 1234{document.decimal_mark}5")
    if not 0 < len(text) <= MAX_TEXT:
        raise UsageError(f"the text is empty or too long; give 1 to {MAX_TEXT} characters")
    others = [each for each in corrections if each.id != value_id or not each.in_use]
    if spot.kind == "row" and has_row(corrected(document, others), spot.block, text):
        raise UsageError(f"there is a row “{text}” already; correct its values, or give the new row another label")
    return with_distinct_ids([*others, _on(spot, text, document)])


def without_correction(corrections: Sequence[StoredCorrection], undone: StoredCorrection) -> list[StoredCorrection]:
    """Returns the other corrections. The values of an added row go with its label."""
    gone = [undone]
    if undone.kind == "row" and undone.in_use:
        gone += [each for each in corrections if each.in_use and each.row == undone.row]
    return _in_whole_rows([each for each in corrections if each not in gone])


def placed(corrections: Sequence[StoredCorrection], document: Document) -> list[StoredCorrection]:
    """Returns the corrections that are stored with this reading, each with its present id and state.

    Version 0.1 stored the id that a correction was first made at, and found the value by its headers at each use.
    """
    spots = spots_of(document, _added_rows(corrections)) if corrections else {}

    def settled(correction: StoredCorrection) -> StoredCorrection:
        spot = spots.get(correction.id)
        is_same = spot and (correction.digest == document.sha256 or spot.text == correction.was)
        if not (spot and is_same and (spot.labels, spot.kind) == (correction.labels, correction.kind)):
            alike = (each for each in spots.values() if (each.kind, each.added) == (correction.kind, correction.added))
            spot = matching.in_changed_file(_remembered(correction), alike)
        return _on(spot, correction.text, document) if spot else correction.changed(in_use=False)

    return with_distinct_ids([settled(each) if each.in_use else each for each in corrections])


def carried_over(corrections: Sequence[StoredCorrection], old: Document, new: Document) -> list[StoredCorrection]:
    """Moves the corrections of a reading to the same values in the reading that replaces it."""
    before, after = (spots_of(each, _added_rows(corrections)) for each in (old, new))
    lifted, targets = [], []
    for correction in placed(corrections, old):
        if correction.in_use:
            spot = before[correction.id]
            rivalry = matching.rivalry_of(spot, _right_value(correction, spot, old), before.values())
            correction = correction.changed(spot=spot, rivalry=rivalry)
        lifted.append(correction)
        targets.append(_target(correction, list(after.values()), new))
    pairs = list(zip(lifted, targets, strict=True))
    claims = Counter((target.id, correction.in_use) for correction, target in pairs if target)

    def has_sole_claim(correction: StoredCorrection, target: Spot) -> bool:
        """One that was in use goes before one that was not, which the user may have made anew."""
        return claims[target.id, True] + (0 if correction.in_use else claims[target.id, False]) == 1

    # A value must not pass from one added row to another that has taken its place.
    rows = {
        (each.row, each.in_use): to.block for each, to in pairs if to and to.kind == "row" and has_sole_claim(each, to)
    }

    def is_placed(correction: StoredCorrection, target: Spot) -> bool:
        is_in_own_row = not correction.added or rows.get((correction.row, correction.in_use)) == target.block
        return is_in_own_row and has_sole_claim(correction, target)

    return _in_whole_rows(
        [
            _on(target, each.text, new) if target and is_placed(each, target) else each.changed(in_use=False)
            for each, target in pairs
        ]
    )


def with_distinct_ids(corrections: Sequence[StoredCorrection]) -> list[StoredCorrection]:
    """Numbers the id of an unused correction if another has it, so that each is stored and can be undone."""
    latest = {each.id: each for each in corrections if each.in_use}
    taken, distinct = set(latest), []
    for correction in corrections:
        if latest.get(correction.id) is not correction:
            free = next(key for key in _numbered(correction.id) if key not in taken)
            correction = correction.changed(id=free, in_use=False)
            taken.add(free)
        distinct.append(correction)
    return distinct


def unused_warnings(corrections: Sequence[Correction]) -> tuple[str, ...]:
    return tuple(
        f"{UNUSED}{each.id} from {each.was or '—'} to {each.text} no longer fits, and is not used; "
        "undo it, and correct the value again if it is still wrong"
        for each in corrections
        if not each.in_use
    )


def _target(correction: StoredCorrection, spots: Sequence[Spot], document: Document) -> Spot | None:
    old, is_same_file = _remembered(correction), correction.digest == document.sha256
    values = [spot for spot in spots if spot.kind == "value"]
    if correction.kind != "value":
        found = matching.by_context(old, correction.text, spots, is_same_file)
    elif correction.spot and is_same_file:
        found = matching.in_same_file(old, _right_value(correction, old, document), correction.rivalry, values)
    else:
        found = matching.in_changed_file(old, values)
    # A row that has now been read would count twice.
    if found and found.kind == "row" and has_row(document, found.block, correction.text):
        return None
    return found if found and _can_hold(found, correction.text, document) else None


def _added_rows(corrections: Sequence[StoredCorrection]) -> int:
    return max((each.added for each in corrections), default=0)


def _in_whole_rows(corrections: Sequence[StoredCorrection]) -> list[StoredCorrection]:
    """Moves added rows up into the places of those that are gone."""
    rows = {each.row for each in corrections if each.in_use and each.kind == "row"}

    def closed_up(correction: StoredCorrection) -> StoredCorrection:
        block, added = correction.row
        gone = sum((block, above) not in rows for above in range(1, added)) if correction.in_use else 0
        return correction.changed(id=moved_up(correction.id, gone), added=added - gone) if gone else correction

    return with_distinct_ids([*map(closed_up, corrections)])


def _remembered(correction: StoredCorrection) -> Spot:
    return correction.spot or Spot(correction.id, correction.was, correction.labels, kind=correction.kind)


def _right_value(correction: Correction, spot: Spot, document: Document) -> Quantity | None:
    return quantity_of(correction.text, spot.quantity.unit if spot.quantity else "", document)


def _can_hold(spot: Spot, text: str, document: Document) -> bool:
    return not (spot.quantity or spot.is_among_numbers) or quantity_of(text, "", document) is not None


def _on(spot: Spot, text: str, document: Document) -> StoredCorrection:
    digest = document.sha256 or ""
    return StoredCorrection(
        id=spot.id, text=text, was=spot.text, labels=spot.labels, digest=digest, kind=spot.kind, added=spot.added
    )


def _numbered(key: str) -> Iterator[str]:
    yield key
    yield from (f"{key.partition('~')[0]}~{number}" for number in count(2))
