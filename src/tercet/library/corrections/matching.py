"""Finds a corrected value again in another reading, where ids, headers and the splitting of tables may all differ.

Each rule must leave exactly one spot. Otherwise the next is tried, and in the end the value is not found.
"""

from collections.abc import Callable, Iterable, Sequence

from tercet.document import Box, Quantity
from tercet.geometry.boxes import gap, overlap_x, overlap_y, pad
from tercet.library.corrections.spots import Spot

DRAWN_MARGIN = 3.0
"""Points. A place that is worked out from a picture may be this far off."""
MIN_COVERED = 0.5
"""Of the smaller of two boxes that mark the same place."""
SAME_BOX = 0.6
"""Intersection over union, from which the place alone identifies a value."""
AS_CLOSE = 0.1
"""Spots whose overlap is within this of the best are told apart by their context."""
CHANCE_LIKENESS = 1
"""One shared header or neighbour may be chance."""


def in_same_file(old: Spot, right: Quantity | None, rivalry: int | None, spots: Sequence[Spot]) -> Spot | None:
    """Returns the spot of a new reading that is the old spot. `right` is the value that the user gave it."""
    nearby = [spot for spot in spots if not _are_apart(old, spot)]
    alike = [spot for spot in nearby if _has_value(spot, old, right)]
    found = (
        _only(spot for spot in alike if spot == old)
        or _best(_closest(old, alike), lambda spot: _likeness(old, spot))
        or _best([spot for spot in alike if _is_recognisable(old, rivalry, spot)], lambda spot: _likeness(old, spot))
        # It is now read as a third value.
        or _only(spot for spot in nearby if (_overlap(old, spot) or 0) >= SAME_BOX and _is_as_numeric(spot, old))
        or _only(spot for spot in nearby if _has_same_context(old, spot) and not rivalry)
    )
    return None if found is None or _was_misfiled(old, right, found, spots) else found


def in_changed_file(old: Spot, spots: Iterable[Spot]) -> Spot | None:
    """Returns the spot with the same text under the same headers, since places move when a file is edited."""
    alike = [spot for spot in spots if (spot.labels, spot.text) == (old.labels, old.text)]
    titled = [spot for spot in alike if spot.title == old.title]
    return _only(alike) or _only(titled if old.title else ()) or _only(spot for spot in titled if spot.id == old.id)


def by_context(old: Spot, text: str, spots: Iterable[Spot], is_same_file: bool) -> Spot | None:
    """Returns the spot that is the old gap, label or added row. These have no box, and no value of their own.

    `text` is the user's. A new reading of the same file may have read that label, or a value in that gap.
    """

    def fits(spot: Spot) -> bool:
        if (spot.labels, spot.added) != (old.labels, old.added) or (is_same_file and _are_apart(old, spot)):
            return False
        is_now_read = is_same_file and (old.kind, spot.kind) == ("gap", "value")
        return is_now_read or (spot.kind == old.kind and spot.text in (old.text, text))

    def shared(spot: Spot) -> int:
        return len(old.neighbours & spot.neighbours) + (bool(old.title) and spot.title == old.title)

    fitting = [spot for spot in spots if fits(spot)]
    known = [spot for spot in fitting if shared(spot) > min(CHANCE_LIKENESS, shared(old) - 1)]
    return _only(spot for spot in fitting if spot == old) or _best(known, shared)


def rivalry_of(own: Spot, right: Quantity | None, spots: Iterable[Spot]) -> int | None:
    """Returns the likeness of the likest other spot with its value, which a spot of a new reading must exceed.

    It is None if there is no such spot.
    """
    rivals = (spot for spot in spots if spot.kind == "value" and spot.id != own.id and _has_value(spot, own, right))
    return max((_likeness(own, spot) for spot in rivals if _may_be_confused(own, spot)), default=None)


def _may_be_confused(own: Spot, other: Spot) -> bool:
    """What tells the spots of one block apart may be lacking in another reading."""
    return own.block == other.block or not _are_apart(own, other)


def _has_value(spot: Spot, old: Spot, right: Quantity | None) -> bool:
    """Whether it holds what was read before, or what the user said it should."""
    slack = max(old.bound, spot.bound)
    return spot.text == old.text or any(
        spot.quantity and known and abs(spot.quantity.value - known.value) <= slack for known in (old.quantity, right)
    )


def _is_recognisable(old: Spot, rivalry: int | None, spot: Spot) -> bool:
    """Whether its context shows that a spot with the old value is the old spot, where their places do not."""
    is_only_one_in_frame = rivalry is None and bool(old.frame and spot.frame) and _overlap(old, spot) is None
    return is_only_one_in_frame or _likeness(old, spot) > max(rivalry or 0, CHANCE_LIKENESS)


def _is_as_numeric(spot: Spot, old: Spot) -> bool:
    return spot.quantity is not None or old.quantity is None


def _has_same_context(old: Spot, spot: Spot) -> bool:
    return any(old.labels) and (spot.labels, spot.title, spot.neighbours) == (old.labels, old.title, old.neighbours)


def _was_misfiled(old: Spot, right: Quantity | None, found: Spot, spots: Iterable[Spot]) -> bool:
    """Whether the user mended a value that stood under the wrong headers, which now have the user's value."""
    return (
        right is not None
        and found.labels != old.labels
        and any(
            (spot.block, spot.labels) == (found.block, old.labels) and spot.quantity.value == right.value
            for spot in spots
            if spot.quantity
        )
    )


def _are_apart(one: Spot, other: Spot) -> bool:
    """Whether the file itself shows that they are different things."""
    if one.page and other.page and one.page != other.page:
        return True
    if one.box and other.box:
        return not _overlap(one, other)
    if one.anchor and other.anchor:
        return one.anchor != other.anchor
    if one.image and one.image == other.image and one.image_box and other.image_box:
        return gap(one.image_box, other.image_box) > DRAWN_MARGIN
    return bool(one.frame and other.frame and gap(one.frame, other.frame) > 0)


def _overlap(one: Spot, other: Spot) -> float | None:
    """Returns how well the places of two spots agree, from 0 to 1, or None if they cannot be compared."""
    if one.box and other.box:
        return _intersection_over_union(one.box, other.box)
    if one.anchor and one.anchor == other.anchor and not (one.shares_anchor or other.shares_anchor):
        return 1.0
    if one.image and one.image == other.image and one.image_box and other.image_box:
        return _intersection_over_union(pad(one.image_box, DRAWN_MARGIN), pad(other.image_box, DRAWN_MARGIN))
    ours, theirs = ([pad(box, DRAWN_MARGIN) for box in (spot.box, *spot.drawn_at) if box] for spot in (one, other))
    return max((_intersection_over_union(a, b) for a in ours for b in theirs), default=None)


def _intersection_over_union(one: Box, other: Box) -> float:
    """It is 0 for boxes that only graze each other, as those of neighbouring rows do."""
    shared = max(0, overlap_x(one, other)) * max(0, overlap_y(one, other))
    areas = one.width * one.height, other.width * other.height
    return shared / (sum(areas) - shared) if shared > MIN_COVERED * min(areas) else 0.0


def _likeness(one: Spot, other: Spot) -> int:
    """Counts the headers and neighbouring values that they share."""
    words = {*one.labels, one.title} & {*other.labels, other.title} - {""}
    return len(words) + len(one.neighbours & other.neighbours)


def _closest(old: Spot, spots: Sequence[Spot]) -> list[Spot]:
    overlaps = [(overlap, spot) for spot in spots if (overlap := _overlap(old, spot))]
    best = max((overlap for overlap, _ in overlaps), default=0)
    return [spot for overlap, spot in overlaps if overlap >= best - AS_CLOSE]


def _best(spots: Sequence[Spot], score: Callable[[Spot], int]) -> Spot | None:
    best = max(map(score, spots), default=0)
    return _only(spot for spot in spots if score(spot) == best)


def _only(spots: Iterable[Spot]) -> Spot | None:
    found = list(spots)
    return found[0] if len(found) == 1 else None
