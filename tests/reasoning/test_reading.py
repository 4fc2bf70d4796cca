"""Questions in the user's own words, on reports long enough that passages must be retrieved and read."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tercet
from tercet.agents import local
from tercet.document import Document, Paragraph
from tercet.models.reader.network import ReaderUnavailable
from tercet.reasoning.retrieval.passages import passages_of

BRIDGE = "The bridge was designed by Helena Novak and opened in Brno in 1928."
PORT = "2023年，临江港开通了直达新加坡的航线，货运数据由市交通运输局提供。"
FILLER = "\n\n".join(
    f"## Depot {n}\n\nDepot {n} handled {200 + 7 * n} crates in 2023, and its yard was resurfaced."
    for n in range(1, 40)
)
REPORT = f"""# Halden Pumps annual report 2023

{FILLER}

## The economy

Gross domestic product grew by 0.7% in the fourth quarter, and is 1.3% higher than a year ago.

## Our people

At the end of 2023 we employed 4,310 people, of whom 1,270 worked in manufacturing.

The accounts were audited by Harlow & Finch LLP.

## Cash flows

(in millions of dollars)

| Item | 2023 | 2022 |
|---|--:|--:|
| Net cash from operations | 912 | 804 |
| Purchases of property and equipment | 275 | 231 |
| Repurchases of common stock | 140 | 95 |
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    (path := tmp_path_factory.mktemp("reading") / "halden.md").write_text(REPORT)
    return tercet.read(path)


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("GDP growth YoY?", 1.3),
        ("GDP growth QoQ in Q4", 0.7),
        ("Could you please tell me the number of employees? Round to a whole number.", 4310),
        ("Could you please tell me the total number of employees? Round to a whole number.", 4310),
        ("Wie viele Beschäftigte arbeiteten in der Fertigung?", 1270),
        ("operating cash flow FY22", 804),
        ("How many crates did Depot 23 handle?", 361),
    ],
)
def test_a_figure_is_found_among_many_passages(report, question, value):
    assert tercet.ask(question, report, min_confidence=0).value == value


def test_every_reply_has_its_passages_best_first(report):
    answered, refused = (
        tercet.ask(text, report) for text in ("Who audited the accounts?", "Net cash from operations in 2015?")
    )
    assert answered.answer == "Harlow & Finch LLP"
    assert "Harlow" in answered.passages[0].text
    assert refused.status == "unanswerable"
    assert "Net cash from operations | 2023: 912; 2022: 804" in refused.passages[0].text
    assert len(refused.passages) <= 5


def test_a_word_that_stands_outside_the_blocks_read_is_not_called_missing(report):
    answer = tercet.ask("At Halden Pumps, how many people worked in manufacturing?", report, min_confidence=0)
    assert answer.value == 1270
    assert not [caveat for caveat in answer.caveats if "does not mention" in caveat]


@pytest.mark.parametrize(
    ("question", "sentence", "answer"),
    [
        ("Who designed the bridge?", BRIDGE, "Helena Novak"),
        ("Where did the bridge open?", BRIDGE, "Brno"),
        ("这座桥是谁设计的？", BRIDGE, "Helena Novak"),
        ("货运数据是哪个部门提供的？", PORT, "市交通运输局"),
        ("茶叶产量为什么下降？", "茶叶产量下降4.2%，主要原因是春季霜冻。", "春季霜冻"),
        ("Кто спроектировал мост?", "Мост спроектировала Елена Новак, и он открылся в 1928 году.", "Елена Новак"),
        (
            "Who designed the bridge?",
            "Barges carried grain and salt in the dry months, " * 15 + "and t" + BRIDGE[1:],
            "Helena Novak",
        ),
    ],
)
def test_words_of_a_sentence_answer(read, question, sentence, answer):
    assert tercet.ask(question, read(sentence, "note.txt"), min_confidence=0).answer == answer


@pytest.mark.parametrize("sentence", ["Brno", "x" * 5000, "港" * 3000, "สะพานเปิดในปี 1928", "İ ½ \u200b 🙂 ﬁn"])
def test_odd_text_gives_a_reply(read, sentence):
    assert tercet.ask("Where?", read(sentence, "note.txt")).status != "failed"


def test_without_the_reader_figures_are_still_found_and_the_user_is_told(report, monkeypatch, caplog):
    def unavailable():
        raise ReaderUnavailable("the reader is not available (no network)")

    monkeypatch.setattr(local, "load_reader", unavailable)
    answer = local.LocalEngine([report]).answer("What were purchases of property and equipment in 2023?")
    assert (answer.value, bool(answer.passages)) == (275, True)
    assert "the reader is not available" in caplog.text


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(["Sales rose", " 4.2%", ", ", "; ", ". ", "港口吞吐量", "，", "。", " and so on", "x" * 90]),
        max_size=120,
    )
)
def test_the_passages_of_a_paragraph_are_its_own_text_in_order(pieces):
    text = "".join(pieces).strip()
    passages = list(passages_of(Document(source="a", format="text", blocks=(Paragraph(id="p1", text=text),))))
    assert all(text[each.start : each.start + len(each.text)] == each.text for each in passages)
    assert "".join(each.text for each in passages).replace(" ", "") == text.replace(" ", "")
