"""Answers that stand in wordy replies, and the ways of abstaining."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK

from tercet.bench.evaluation.metrics.replies import answer_in, is_abstention


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("The answer is 63.", "63"),
        ("It could be 61 or 62. So the final answer is: **63.5%**. Hope this helps!", "63.5%"),
        ("**Answer:** 63 tonnes\n\nThe table shows 70 for 2022.", "63 tonnes"),
        ("Answer: -4.7%", "-4.7%"),
        ("The answer is the U.S. Navy.", "the U.S. Navy"),
        ("The answer is St. Louis.", "St. Louis"),
        ("The answer is 63. It stands in the second table.", "63"),
        ("The answer is $63.", "$63"),
        ("Final answer:\n- Wheat\n- Rye\n\nBoth rose.", "Wheat | Rye"),
        (r"70 - 7 = 63, so $\boxed{63}$", "63"),
        (r"\boxed{1{,}200.5\%}", "1,200.5%"),
        (r"\boxed{\text{Wheat}}", "Wheat"),
        ("<think>The answer is 70? No.</think>\n63", "63"),
        ("Maybe 70.</think>The answer is 63", "63"),
        ("<think>The answer is 70, unless", ""),
        ("Well. <answer>63</answer>", "63"),
        ('```json\n{"answer": 63.50}\n```', "63.50"),
        ("Wheat output came to **63 tonnes**.", "63 tonnes"),
        ("根据表1，答案是63万吨。", "63万吨"),
        ("La réponse est 63,5 %.", "63,5 %"),
        ("In **2023** it was 63.", "In **2023** it was 63."),
        ("5.", "5."),
    ],
)
def test_the_answer_is_taken_out(reply, answer):
    assert answer_in(reply) == answer


@pytest.mark.parametrize(
    "reply",
    [
        "Not answerable",
        "N/A",
        "I don’t know.",
        "I'm sorry, but I cannot determine that from the chart.",
        "The document does not give a figure for 2019, but covers 2022 and 2023.",
        "This is not mentioned in the provided text.",
        "There is not enough information to answer.",
        "The answer is not available.",
        "Answer: unknown",
        '{"answer": null}',
        "文中未提及该数据。",
        "Das Dokument enthält keine Angaben dazu.",
    ],
)
def test_the_usual_abstentions(reply):
    assert is_abstention(answer_in(reply))


@pytest.mark.parametrize(
    "reply",
    [
        "None",
        "No, the report does not list any lawsuit.",
        "The company did not report a loss.",
        "The report does not state it, but it comes to 63.",
        "It was 63, but the report does not say why.",
        "63. The table does not give the unit.",
        "Unknown causes",
    ],
)
def test_an_answer_with_a_reservation_is_no_abstention(reply):
    assert not is_abstention(answer_in(reply))


PIECES = ["<think>", "</think>", "Answer:", r"\boxed{", "}", "{", "**", '"', "$", "\n", "- ", ".", " ", "6", "<answer>"]


@QUICK
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_reply_gives_an_answer_without_its_thinking(reply):
    answer = answer_in(reply)
    assert "think>" not in answer and is_abstention(answer) is False


@pytest.mark.parametrize("piece", [r"\boxed{", "Answer: ", "<answer>", "I cannot tell but ", "**"])
def test_a_reply_that_runs_on_is_read_quickly(piece):
    started = time.process_time()
    is_abstention(answer_in(piece * 30_000))
    assert time.process_time() - started < 2


def test_a_run_scores_the_answer_and_keeps_the_reply(gold, evaluate, lines, scores):
    folder = gold({}, {}, {"answers": []}, {"answers": ["Not applicable"]}, {})
    said = ["<think>120?</think>The answer is 135.", "<think>135?</think>120", "I don't know", "not applicable"]
    made = lines("made.jsonl", [{"id": f"q{n}", "answer": text} for n, text in enumerate([*said, "<think>135"])])
    assert "3 right, 1 wrong, 0 abstained, 1 failed" in evaluate("run", folder, "-o", "run", "--predictions", made).out
    assert scores()["scores"]["km"]["value"] == 60 and lines("run/predictions.jsonl")[0]["reply"] == said[0]


def test_mstructqa_scores_a_reply_as_it_stands(bench, evaluate, lines, scores):
    made = [{"id": row["id"], "answer": f"The answer is {row['answer']}"} for row in bench.rows]
    evaluate("run", bench.folder, "-o", "run", "--predictions", lines("made.jsonl", made))
    assert scores()["scores"]["deterministic"]["value"] == 0
