import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK

from tercet.language.options import split_options


@pytest.mark.parametrize(
    ("text", "stem", "options"),
    [
        ("Which grew? A. Oats B. Rye C. Peer A", "Which grew?", ("Oats", "Rye", "Peer A")),
        ("Which grew? (a) Oats (b) Rye", "Which grew?", ("Oats", "Rye")),
        ("Which grew? a) Oats b) Rye", "Which grew?", ("Oats", "Rye")),
        ("Do John A. Smith and Mary B. Jones agree?", "Do John A. Smith and Mary B. Jones agree?", ()),
        ("哪个最高？A、东城 B、西城", "哪个最高？", ("东城", "西城")),
        ("How big is Plan A. in the U.S.A. today?", "How big is Plan A. in the U.S.A. today?", ()),
        ("What is the ratio (A:B) of oats to rye?", "What is the ratio (A:B) of oats to rye?", ()),
    ],
)
def test_options_are_parted_from_the_question(text, stem, options):
    assert split_options(text) == (stem, options)


@QUICK
@given(st.lists(st.from_regex(r"[a-z0-9]+( [a-z0-9]+)?", fullmatch=True), min_size=2, max_size=6))
def test_any_lettered_list_comes_back(options):
    lettered = " ".join(f"{letter}. {option}" for letter, option in zip("ABCDEF", options, strict=False))
    assert split_options(f"Which one? {lettered}") == ("Which one?", tuple(options))
