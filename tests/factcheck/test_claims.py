"""Which sentences and figures of a draft are checked."""

import random
from pathlib import Path

import pytest

from tercet import UsageError
from tercet.factcheck.draft.claims import claims_in, read_text

ROWS = [line.split("\t") for line in (Path(__file__).parent / "figures.tsv").read_text("utf-8").splitlines()[1:]]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0][:30])
def test_the_figures_of_a_sentence(row):
    sentence, *expected = row
    claims = claims_in(read_text(sentence))
    assert [claim.text for claim in claims] == [sentence] * bool(expected)
    figures = [(figure.size, figure.hedge, figure.direction) for claim in claims for figure in claim.figures]
    assert figures == [(pytest.approx(float(size)), hedge, int(way)) for size, hedge, way in map(str.split, expected)]


@pytest.mark.parametrize(
    ("written", "admitted", "refused"),
    [("4.3%", 4.34, 4.36), ("20%", 20.4, 21), ("about 20%", 19, 23), ("1,500", 1480, 1440), ("over 40", 47, 39)],
)
def test_a_figure_allows_for_its_own_rounding(written, admitted, refused):
    (figure,) = claims_in(read_text(f"The score was {written}."))[0].figures
    assert figure.admits(admitted) and not figure.admits(refused)


def test_a_question_has_no_figure_and_only_its_own_period():
    (claim,) = claims_in(read_text("Sales reached $39 million in 2024, up from $28 million in 2023."))
    first, second = (figure.question for figure in claim.figures)
    assert first == "Sales reached how much in 2024?"
    assert "Sales" in second and "2023" in second and not any(text in second for text in ("2024", "39", "28"))


def test_a_draft_with_too_many_figures_is_refused(monkeypatch):
    monkeypatch.setenv("TERCET_MAX_FIGURES", "2")
    with pytest.raises(UsageError, match="more than 2 figures"):
        claims_in(read_text("Oats cost $4. Rye costs $5. Corn costs $6."))


def test_any_text_gives_claims_whose_figures_stand_in_them():
    words = "sales fell to and about over per Mio. days Rp m 增长 亿元"
    pieces = f"{words} 0 3 4.5 1,200 2023 % $ - ( ) , . ， 。".split()
    chance = random.Random(20)
    for length in (*[12] * 80, 600):
        text = "".join(chance.choice(pieces) + chance.choice(("", " ")) for _ in range(length))
        for claim in claims_in(read_text(f"# Notes\n\n{text}")):
            for figure in claim.figures:
                assert figure.text in claim.text and len(figure.question) < 1000 and figure.slack > 0
