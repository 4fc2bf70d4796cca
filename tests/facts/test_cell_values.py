"""Numbers and dates within the text of a cell."""

from datetime import date, timedelta
from random import Random

import pytest

from tercet.facts.cell_values import date_in, numbers_in

DATE_FORMS = ("{d} {month} {y}", "{month} {d}, {y}", "{y}-{m:02}-{d:02}", "{d:02}/{m:02}/{y}", "{y}年{m}月{d}日")


@pytest.mark.parametrize(
    ("text", "expected"),
    [("3rd", [3]), ("W 21–14", [21, 14]), ("1:36:24.5", [5784.5]), ("1,200 (est.)", [1200]), ("none", [])],
)
def test_numbers_are_found_among_words(text, expected):
    assert numbers_in(text, ".") == expected


@pytest.mark.parametrize("form", DATE_FORMS)
def test_a_written_date_is_read_back(form):
    random = Random(0)
    for day in (date(1950, 1, 1) + timedelta(random.randrange(27000)) for _ in range(40)):
        text = form.format(y=day.year, m=day.month, d=day.day, month=f"{day:%B}")
        assert date_in(text, day_first=True).first == (day.year, day.month, day.day), text


def test_any_text_is_read_without_an_error():
    random, pieces = Random(0), ["1", "31", "2020", "9" * 400, ":", "-", "/", ".", ",", " ", "May", "月", "th", "²"]
    for _ in range(400):
        text = "".join(random.choices(pieces, k=random.randint(0, 7)))
        found = date_in(text, random.choice((True, False, None)))
        assert len(numbers_in(text, ".")) <= 2 and (found is None or found.first.month <= 12)
