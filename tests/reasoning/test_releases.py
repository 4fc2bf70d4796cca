"""Questions on a quarterly release and a daily bulletin, as analysts word them."""

import pytest

import tercet

RELEASE = """\
# Marlow Ferries reports results for Q3 2024

Marlow Ferries carried more people this summer than ever. The board thanks the crews. The company serves Arran, Bute and
Islay. A new vessel arrives next spring.

Table 1. Quarterly results (million euros)

| | Q3 2023 | Q4 2023 | Q1 2024 | Q2 2024 | Q3 2024 |
|---|--:|--:|--:|--:|--:|
| Revenue | 200 | 150 | 140 | 220 | 250 |
| Vessel Maintenance Cost | 31 | 44 | 52 | 36 | 29 |
| Net income | 24 | 9 | 5 | 27 | 33 |

Table 2. Passengers by route, Q3 2024

| Route | Passengers | Cancelled sailings |
|---|--:|--:|
| Arran | 4,120 | 12 |
| Bute | 2,950 | 31 |
| Islay | 1,330 | 7 |
| Mull | 860 | 9 |
| Network | 9,260 | 59 |

Table 3. Rescues by day

| Day | Rescues |
|---|--:|
| 29-07-2024 | 14 |
| 30-07-2024 | 18 |
| 31-07-2024 | 11 |
| 01-08-2024 | 23 |
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    path = tmp_path_factory.mktemp("release") / "release.md"
    path.write_text(RELEASE)
    return tercet.read(path)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("net income last quarter", "33"),
        ("What was revenue in the year-ago quarter?", "200"),
        ("上年同期的净利润是多少？", "24"),
        ("VMC in Q1 2024", "52"),
        ("What was year-on-year revenue growth in Q3 2024?", "25%"),
        ("Did net income rise or fall from Q4 2023 to Q1 2024?", "decreased"),
        ("In the quarter when revenue was 220, what was net income?", "27"),
        ("Which route had the most passengers?", "Arran"),
        ("How many rescues were there on 1 August?", "23"),
    ],
)
def test_a_question_is_answered(release, question, answer):
    reply = tercet.ask(question, release, min_confidence=0)
    assert reply.answer.split()[0] == answer
