"""An unsure answer is given only as a guess, with the passages in which to look."""

import json

import pytest
from selectolax.lexbor import LexborHTMLParser

import tercet
from tercet.agents.answer.model import Alternative, Answer, Explanation, Passage
from tercet.agents.answer.withholding import withhold_if_unsure
from tercet.agents.local import LocalEngine
from tercet.cli.output.render import show_answer

JAPAN = "What were exports to Japan?"
# The separator may mark decimals or thousands, so no engine is quite sure of this figure.
FREIGHT = "# Fracht der Häfen\n\n| Hafen | Fracht |\n|-|-|\n| Emden | 2,315 |\n| Kiel | 3,120 |\n"
EMDEN = "Wie hoch war die Fracht in Emden?"
PASSAGE = Passage(id="table1.r1c1", document="port.pdf", modality="table", text="<b>Emden</b>: 7\nKiel: 9", page=4)


@pytest.fixture
def freight(tmp_path):
    (tmp_path / "freight.md").write_text(FREIGHT, "utf-8")
    return tmp_path / "freight.md"


@pytest.fixture
def ask_model(cast, report):
    def ask(**settings):
        model = {"model": "compatible:scripted", "base_url": cast.scripted.url(), "cache": False}
        return tercet.ask(JAPAN, report, **model, **settings)

    return ask


def unsure(confidence, absent):
    decision = (Alternative(answer="7", probability=confidence), Alternative(answer=None, probability=absent))
    explanation = Explanation(allocation=(), experts=(), decision=decision)
    return Answer(status="answered", answer="7", confidence=confidence, passages=(PASSAGE,), explanation=explanation)


def test_an_answer_below_the_minimum_becomes_a_guess(freight):
    raw, reply = (tercet.ask(EMDEN, freight, min_confidence=minimum) for minimum in (0, 0.99))
    assert (raw.status, raw.guess) == ("answered", None)
    assert (reply.status, reply.answer, reply.value, reply.unit) == ("unanswerable", None, None, None)
    assert (reply.guess, reply.guess_confidence, reply.evidence) == (raw.answer, raw.confidence, raw.evidence)
    assert "not sure" in reply.reason and reply.confidence <= 1 - raw.confidence + 0.001
    assert tercet.ask(EMDEN, freight, min_confidence=raw.confidence).answer == raw.answer


def test_the_confidence_is_then_the_chance_that_the_document_holds_no_answer():
    assert withhold_if_unsure(unsure(0.4, absent=0.25), 0.5).confidence == 0.25


def test_a_flag_beats_the_variable_which_beats_the_file(cli, freight, tmp_path, monkeypatch):
    def status(*flags):
        return json.loads(cli("ask", EMDEN, freight, "--json", "--config", "own.toml", *flags).out)["status"]

    (tmp_path / "own.toml").write_text("min_confidence = 0.99")
    assert status() == "unanswerable"
    monkeypatch.setenv("TERCET_MIN_CONFIDENCE", "0")
    assert (status(), status("--min-confidence", 0.99)) == ("answered", "unanswerable")
    assert "min_confidence" in cli("ask", EMDEN, freight, "--min-confidence", 50, status=2).err


def test_a_batch_and_the_prompt_withhold(cli, freight, tmp_path):
    (tmp_path / "asked.jsonl").write_text(json.dumps({"id": 1, "document": "freight.md", "question": EMDEN}))
    cli("batch", "asked.jsonl", "-o", "answers.jsonl", "--workers", 1, "--min-confidence", 0.99)
    row = json.loads((tmp_path / "answers.jsonl").read_text("utf-8"))
    assert (row["status"], row["answer"], row["guess"]) == ("unanswerable", None, "2.315")
    printed = cli("ask", freight, "--min-confidence", 0.99, typed=EMDEN).out
    assert printed.startswith("Not sure") and "Only a guess: 2.315" in printed


def test_a_library_withholds_after_it_has_chosen_and_names_each_passages_entry(freight, tmp_path, monkeypatch):
    answer, passage = LocalEngine.answer, PASSAGE.model_copy(update={"document": "freight.md"})
    monkeypatch.setattr(
        LocalEngine, "answer", lambda *asked: answer(*asked).model_copy(update={"passages": (passage,)})
    )
    library = tercet.Library(tmp_path / "library")
    (added,) = library.add(freight, workers=1)
    reply = library.ask(EMDEN, min_confidence=0.99)
    assert (reply.answer, reply.guess, reply.documents[0].name) == (None, "2.315", "freight.md")
    assert [each.entry for each in reply.passages] == [added.entry.id]


def test_grounded_withholds_by_default_and_brings_the_retrieved_passages(cast, ask_model):
    cast.play(expert={"program": "table1.r5c1", "confidence": 0.45})
    reply = ask_model()
    assert (reply.answer, reply.guess) == (None, "9.8 billion yuan")
    assert "Japan" in reply.passages[0].text


def test_escalation_sees_the_local_engines_own_confidence(cast, ask_model, monkeypatch):
    monkeypatch.setattr(LocalEngine, "answer", lambda *_: unsure(0.4, absent=0.1))
    assert (ask_model(escalate_below=0.3).guess, cast.roles) == ("7", [])


@pytest.mark.parametrize("engine", ["aed", "direct"])
def test_the_papers_engines_withhold_nothing(engine):
    answer = unsure(0.1, absent=0.1).model_copy(update={"engine": engine})
    assert withhold_if_unsure(answer, 0.5) == answer


@pytest.mark.parametrize(
    ("reply", "headline"),
    [
        (withhold_if_unsure(unsure(0.4, absent=0.3), 0.5), "Not sure"),
        (Answer(status="unanswerable", confidence=0.49, passages=(PASSAGE,)), "No answer found"),
        (Answer(status="unanswerable", confidence=0.5, passages=(PASSAGE,)), "Not in this document"),
    ],
)
def test_a_reply_without_an_answer_says_which_kind_it_is_and_shows_its_passages(reply, headline, capsys):
    show_answer(reply, explain=False)
    for shown in (capsys.readouterr().out, LexborHTMLParser(reply._repr_html_()).body.text()):
        assert shown.startswith(headline)
        assert all(part in shown for part in ("port.pdf · page 4", "<b>Emden</b>: 7", "Kiel: 9"))
        assert ("Only a guess: 7 (confidence 40%)" in shown) == (headline == "Not sure")
