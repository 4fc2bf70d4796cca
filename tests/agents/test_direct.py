"""The one-prompt engine, against a scripted server."""

import pytest
from scripted import Stop

import tercet

QUESTION = "What was GDP in 2022?"


def test_one_prompt_holds_the_page_and_its_images(cast, report):
    cast.play(direct={"answer": "161.3 billion yuan"})
    answer = cast.engine(report, engine="direct").answer(QUESTION)
    (request,) = cast.scripted.requests
    assert (answer.value, answer.unit, answer.evidence, answer.engine) == (161.3, "billion yuan", (), "direct")
    assert all(each in request.text for each in ("Heron Point", "<td>9.8</td>", "[image 2]", QUESTION))
    assert request.images == [report.images[name].data for name in ("img1", "img2")] and "161.3" not in request.text


def test_a_model_without_vision_gets_what_was_read_and_the_answer_says_so(cast, report):
    cast.play(direct={"answer": "161.3"})
    answer = cast.engine(report, engine="direct", vision=False).answer(QUESTION)
    (request,) = cast.scripted.requests
    assert "161.3" in request.text and not request.images and "did not see img1" in answer.caveats[0]


@pytest.mark.parametrize(
    ("steps", "status", "said"),
    [
        (["It is 161.3.", "161.3"], "answered", "161.3"),
        ([{"answer": "UNANSWERABLE"}], "unanswerable", None),
        ([Stop("truncated", "UNANSWERABLE")], "failed", None),
        ([{"answer": " "}, ""], "failed", None),
    ],
)
def test_only_a_malformed_reply_gets_a_second_call(scripted, report, steps, status, said):
    scripted.queue(*steps)
    answer = tercet.ask(QUESTION, report, engine="direct", model="compatible:any", base_url=scripted.url())
    assert (answer.status, answer.answer, answer.usage.requests) == (status, said, len(steps))


def test_a_pdfs_pages_can_go_as_images_and_nothing_else(cast, paged_pdf):
    cast.play(direct={"answer": "41"})
    assert cast.engine(paged_pdf, engine="direct", page_images=True).answer("How many?").value == 41
    (request,) = cast.scripted.requests
    assert (len(set(request.images)), request.text) == (3, "How many?")


def test_a_pdf_that_is_gone_goes_as_text_and_the_answer_says_so(cast, paged_pdf):
    cast.play(direct={"answer": "41"})
    moved = paged_pdf.model_copy(update={"source": "gone.pdf"})
    answer = cast.engine(moved, engine="direct", page_images=True).answer("How many?")
    assert "not at hand" in answer.caveats[0] and "41 penguins" in cast.scripted.requests[0].text


def test_the_text_says_where_each_page_begins(cast, paged_pdf):
    cast.play(direct={"answer": "41"})
    cast.engine(paged_pdf, engine="direct").answer("What does page 2 count?")
    first, sharks, second, penguins = cast.content("direct")["source_context"]
    assert (first, second) == ("[page 1]", "[page 2]") and "sharks" in sharks and "penguins" in penguins
