"""The grounded engine, against a scripted server."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import Calls, Stop
from support import QUICK

import tercet
from tercet.agents.llm.grounded.dates import prints_date
from tercet.agents.llm.grounded.replies import final_reply
from tercet.document import Location, Picture
from tercet.models.llm import load_settings
from tercet.models.llm.tokens import tokens_in
from tercet.runtime.engines import engine_for

JAPAN = "What were exports to Japan?"
GDP = "What was GDP in 2022?"


@pytest.fixture
def long(read):
    filler = [f"Depot {n} stored {n + 100} tonnes of grain. It shipped {n + 300} tonnes by rail." for n in range(300)]
    return read("\n\n".join([*filler, "The zoo had 41 penguins."]), "long.md")


def test_a_small_document_goes_whole_and_code_runs_the_program(cast, report):
    cast.play(expert={"program": "table1.r3c1 - table1.r5c1", "confidence": 1})
    answer = cast.engine(report).answer("By how much did exports to ASEAN exceed those to Japan?")
    assert (answer.answer, answer.modality, answer.engine) == ("11.9 billion yuan", "table", "grounded")
    assert answer.calculation == "21.7 billion yuan − 9.8 billion yuan"
    assert [each.id for each in answer.evidence] == ["table1.r3c1", "table1.r5c1"]
    assert "Note: Values are at current prices." in answer.caveats and answer.passages
    assert cast.roles == ["table"] and "old pier" in cast.scripted.requests[0].text
    assert cast.content("table")["local_guess"]["answer"] and answer.explanation.allocation[0].source == "table1"


def test_a_long_document_gives_its_likeliest_passages_within_the_context(cast, long):
    cast.play(expert=[Calls(read_pages={"pages": "1-9"}), {"answer": "41", "cited": ["p301.s0"]}])
    answer = cast.engine(long, context_tokens=5000).answer("How many penguins did the zoo have?")
    first, second = cast.scripted.requests
    assert "41 penguins" in first.text.splitlines()[4] and "Depot 150" not in first.text and answer.value == 41
    assert "offset=" in second.text and tokens_in(first.system, first.text, second.text) <= 5000


@pytest.mark.parametrize(
    ("reply", "said", "cited"),
    [
        ({"answer": 9.8, "cited": ["table1.r5"]}, "9.8 billion yuan", ["table1.r5c1"]),
        ({"answer": "9800 million yuan", "cited": ["page1"]}, "9800 million yuan", ["table1.r5c1"]),
        ({"answer": "15.3%", "program": "table1.r5c1 / table1.r2c1"}, "15.3%", ["table1.r5c1", "table1.r2c1"]),
        ({"answer": ["ASEAN", "Japan"], "cited": ["table1.r3c0", "table1.r5c0"]}, "ASEAN | Japan", None),
        ({"answer": "2022", "cited": ["img1.s0c2"]}, "2022", None),
        ("They were 9.8 billion yuan in 2024 [table1.r5c1].", "They were 9.8 billion yuan in 2024.", ["table1.r5c1"]),
    ],
)
def test_an_answer_in_any_form_is_traced_to_its_facts(cast, report, reply, said, cited):
    cast.play(expert=reply)
    answer = cast.engine(report).answer(JAPAN)
    assert (answer.answer, answer.usage.requests) == (said, 1) and answer.confidence >= 0.7
    assert [each.id for each in answer.evidence] == (cited or reply["cited"])


def test_a_number_that_calculate_gave_needs_no_program(cast, report):
    cast.play(expert=[Calls(calculate={"program": "table1.r3c1 + table1.r5c1"}), {"answer": "31.5"}])
    answer = cast.engine(report).answer("What were exports to ASEAN and Japan together?")
    assert (answer.answer, len(answer.evidence), answer.confidence) == ("31.5 billion yuan", 2, 0.9)


def test_codes_result_beats_the_models_own_arithmetic(cast, report):
    cast.play(expert={"program": "table1.r3c1 - table1.r5c1", "answer": "12.9"})
    answer = cast.engine(report).answer("By how much did exports to ASEAN exceed those to Japan?")
    assert answer.value == 11.9 and "gives 11.9 billion yuan, not 12.9" in cast.scripted.requests[1].text


@pytest.mark.parametrize(
    ("question", "reply", "flaw"),
    [
        (JAPAN, {"answer": "9.9 billion yuan", "cited": ["table1.r5c1"]}, "9.9 is in none of the cited facts"),
        (JAPAN, {"answer": "9.8 million yuan", "cited": ["table1.r5c1"]}, "9.8 is in none of the cited facts"),
        (JAPAN, {"answer": "1", "cited": ["table1.r5c1"]}, "1 is in none of the cited facts"),
        (JAPAN, {"answer": "77", "cited": ["img1"]}, "77 is in none of the cited facts"),
        (JAPAN, {"answer": "9.8", "cited": ["table1.r5c1", "table7.r1c1"]}, "no fact with the id “table7.r1c1”"),
        (JAPAN, {"answer": "Mostly cars"}, "no fact is cited"),
        (JAPAN, {"program": "sum(table1.r5c1, 3.3)"}, "3.3 is not in the question"),
        (f"{JAPAN}\nA. 9.8\nB. 11.2\nC. 13.9", {"program": "table1.r5c1", "answer": "11.2"}, "not 11.2"),
    ],
)
def test_an_unsupported_answer_goes_back_once_and_is_then_flagged(cast, report, question, reply, flaw):
    cast.play(expert=reply | {"confidence": 1})
    answer = cast.engine(report).answer(question)
    _, again = cast.scripted.requests
    assert flaw in again.text and any(each.startswith("Unverified") and flaw in each for each in answer.caveats)
    assert (answer.status, answer.confidence) == ("answered", 0.3)


@pytest.mark.parametrize("first", [{"answer": "9.9", "cited": ["table1.r5c1"]}, {"program": "sum("}, "Nine, I think."])
def test_a_mended_reply_is_trusted(cast, report, first):
    cast.play(expert=[first, {"answer": "9.8", "cited": ["table1.r5c1"]}])
    answer = cast.engine(report).answer(JAPAN)
    assert (answer.answer, answer.confidence, answer.usage.requests) == ("9.8 billion yuan", 0.9, 2)


@pytest.mark.parametrize("repair", [Stop("truncated", "It was was"), "", '{"answer": ', Calls(outline={})])
def test_a_repair_that_is_unusable_leaves_the_first_answer_flagged(cast, report, repair):
    cast.play(expert=[{"answer": "9.9", "cited": ["table1.r5c1"], "confidence": 1}, repair])
    answer = cast.engine(report, max_steps=3).answer(JAPAN)
    assert (answer.value, answer.confidence) == (9.9, 0.3) and answer.caveats[0].startswith("Unverified")


def test_an_answer_that_the_model_took_back_does_not_return(cast, long):
    cast.play(expert=[{"answer": "42", "cited": ["p301.s0"]}, {}, Stop("truncated")])
    assert cast.engine(long).answer("How many penguins did the zoo have?").cause == "truncated"


@pytest.mark.parametrize(("said", "is_marked"), [("Repairs to the old pier.", False), ("A strike", True)])
def test_words_that_the_evidence_lacks_are_marked_as_the_models(cast, report, said, is_marked):
    cast.play(expert={"answer": said, "cited": ["p4.s2"]})
    answer = cast.engine(report).answer("Why did ferry traffic fall?")
    assert (answer.answer, any("the model's words" in each for each in answer.caveats)) == (said, is_marked)


@pytest.mark.parametrize(
    ("step", "cause", "tries"),
    [(Stop("truncated"), "truncated", 2), (Stop("refused"), "refused", 1), ('{"answer": ', "invalid", 3)],
)
def test_a_bad_reply_is_a_failure(cast, report, step, cause, tries):
    cast.play(expert=step)
    answer = cast.engine(report).answer(JAPAN)
    assert (answer.status, answer.cause, answer.usage.requests) == ("failed", cause, tries)


@QUICK
@given(st.lists(st.sampled_from(['{"answer":', '"cited":', '"confidence":', *'{}[],"7', "null", "[p1.s0]", " "])))
def test_any_reply_is_read_or_has_a_flaw(pieces):
    try:
        assert 0 <= final_reply("".join(pieces)).confidence <= 1
    except tercet.UsageError as error:
        assert str(error)


@pytest.mark.parametrize(("second", "roles"), [("table1.r5c1", 2), ("table1.r3c1", 3)])
def test_a_doubted_answer_gets_a_second_opinion_and_a_disagreement_a_decision(cast, report, second, roles):
    first = {"program": "table1.r5c1", "confidence": 0.4}
    cast.play(
        expert=[first, {"program": second}], decision=[Calls(get_data={"block": "table1"}), {"program": "table1.r5c1"}]
    )
    answer = cast.engine(report).answer(JAPAN)
    assert (answer.value, answer.confidence, len(set(cast.roles))) == (9.8, 0.9, roles)
    assert [each.woken for each in answer.explanation.experts] == [
        "by the allocator",
        "because no expert was confident",
    ]
    assert [each.answer for each in answer.alternatives] == ["21.7 billion yuan"] * (roles - 2)


def test_an_expert_with_a_model_of_its_own_is_asked_when_the_first_finds_nothing(cast, report):
    cast.play(chart={"program": "table1.r5c1"})
    settings = load_settings(model="compatible:any", base_url=cast.scripted.url(), cache=False)
    answer = engine_for([report], settings.with_role("chart", model="compatible:seer")).answer(JAPAN)
    assert answer.value == 9.8 and [request.model for request in cast.scripted.requests] == ["any", "seer"]


@pytest.mark.parametrize("vision", [False, True])
def test_any_model_answers_from_a_charts_table_and_a_vision_model_sees_it_too(cast, report, vision):
    cast.play(expert={"program": "img1.s0c2", "confidence": 1})
    answer = cast.engine(report, vision=vision).answer("What was gross domestic product in 2022?")
    (request,) = cast.scripted.requests
    assert "2022 s0=161.3" in request.text and request.images == [report.images["img1"].data] * vision
    assert (answer.value, answer.evidence[0].reading) == (161.3, "printed") and answer.evidence[0].image_box


def test_an_unread_figure_is_shown_before_absence_is_claimed_and_its_reading_is_marked(cast, unread):
    cast.play(expert=[{}, {"program": 'cite(img1, "161.3 billion yuan")', "confidence": 1}])
    answer = cast.engine(unread).answer(GDP)
    assert cast.scripted.requests[1].images == [unread.images["img1"].data]
    assert (answer.value, answer.confidence, answer.evidence[0].reading) == (161.3, 0.7, "model")
    assert answer.caveats[0].startswith("Model-read")


def test_a_lone_picture_without_data_is_shown_at_once(cast, unread):
    picture = next(block for block in unread.blocks if block.id == "img1").model_copy(
        update={"text": "", "caption": ""}
    )
    cast.play(expert={"answer": "blue", "cited": ["img1"]})
    answer = cast.engine(unread.model_copy(update={"blocks": (picture,)}), vision=True).answer(
        "Which colour are the bars?"
    )
    assert (answer.answer, answer.evidence[0].reading, cast.roles) == ("blue", "model", ["chart"])


@pytest.mark.parametrize(("vision", "confidence"), [(None, 0.9), (False, 0.4)])
def test_absence_is_sure_only_once_the_unread_figure_was_seen(cast, unread, vision, confidence):
    cast.play()
    answer = cast.engine(unread, vision=vision).answer(GDP)
    assert (answer.status, answer.confidence) == ("unanswerable", confidence)
    assert any("No data could be read from img1" in each for each in answer.caveats) == (vision is False)


@pytest.mark.parametrize(
    ("question", "words", "is_shown"),
    [
        ("How many lions did the zoo have?", "Rainfall Spring Summer Autumn", False),
        ("How many lions did the zoo have?", "Lion Tiger Leopard Spring", True),
        ("How many lions did the zoo have?", "", True),
        ("How many lions are in Figure 7?", "Rainfall Spring Summer Autumn", True),
        ("Wie viele Löwen hatte der Zoo im letzten Jahr?", "Rainfall Spring Summer Autumn", True),
    ],
)
def test_only_a_figure_that_could_hold_the_answer_must_be_seen(cast, read, report, question, words, is_shown):
    document = read("The zoo had 41 penguins.\n\nThe zoo had many keepers.\n\nThe zoo sold 90 tickets.", "zoo.md")
    prose = [block.model_copy(update={"location": Location(page=1)}) for block in document.blocks]
    figure = Picture(id="img1", number="Figure 7" * bool(words), text=words, location=Location(page=5))
    cast.play()
    answer = cast.engine(document.model_copy(update={"blocks": (*prose, figure), "images": report.images})).answer(
        question
    )
    assert (answer.status, answer.confidence, answer.usage.requests) == ("unanswerable", 0.9, 1 + is_shown)


NONE_AT_ALL = """In 2023 the port did not buy any of the 5 cranes on offer. It paid no dividend. It had 12 tugs.

|Quay|Berths|Cranes|Sheds|
|-|-|-|-|
|North|3|–|n/a|
|South|5|2|1|
"""


@pytest.mark.parametrize(
    ("cited", "is_taken"),
    [
        *((name, True) for name in ("p1.s0", "p1.s1", "table1.r1c2", "table1.r1")),
        *((name, False) for name in ("p1.s2", "table1.r1c1", "table1.r1c3", "table1.r2", "page1")),
    ],
)
def test_a_zero_may_rest_on_a_denial_or_a_dash(cast, read, cited, is_taken):
    cast.play(expert={"answer": "0", "cited": [cited]})
    answer = cast.engine(read(NONE_AT_ALL, "port.md")).answer("How many cranes were there?")
    assert (answer.value, answer.usage.requests) == (0, 1 if is_taken else 2)
    assert ("the model's words" if is_taken else "Unverified") in answer.caveats[0]


@pytest.mark.parametrize(
    "sentence",
    [
        "The lease was signed on March 4, 2022.",
        "The lease was signed on the 4th of March 2022.",
        "The lease was signed on 04.03.2022 at the port.",
        "The lease was signed on 2022-03-04 at the port.",
        "Le bail a été signé le 4 mars 2022.",
        "Договор был подписан 4 марта 2022 года.",
        "该合同于2022年3月4日签订。",
    ],
)
def test_a_date_in_digits_is_checked_as_a_day(cast, read, sentence):
    engine = cast.engine(read(sentence, "lease.md"))
    for said in ("2022-03-04", "2022-04-03", "2022-03-03", "2021-03-04"):
        cast.play(expert={"answer": said, "cited": ["p1.s0"]})
        answer = engine.answer("When was the lease signed, as YYYY-MM-DD?")
        assert (answer.answer, answer.evidence[0].id, answer.confidence > 0.5) == (said, "p1.s0", said == "2022-03-04")


@pytest.mark.parametrize(
    ("reply", "values"),
    [
        ({"program": "each(table1.r3c1, table1.r5c1)"}, [21.7, 9.8]),
        ({"answer": "21.7 | 9.8", "cited": ["table1.r5", "table1.r3"]}, [21.7, 9.8]),
        ({"answer": "22 | 10", "program": "each(table1.r3c1, table1.r5c1)"}, [22, 10]),
        ({"answer": "21.7 | 3.3", "cited": ["table1.r5", "table1.r3"]}, []),
    ],
)
def test_several_values_are_labelled(cast, report, reply, values):
    cast.play(expert=reply)
    series = cast.engine(report).answer("What were exports to ASEAN and to Japan?").series or ()
    assert [(each.label, each.value) for each in series] == list(zip(("ASEAN", "Japan"), values, strict=False))
    assert all(each.unit == "billion yuan" for each in series)


@QUICK
@given(st.lists(st.sampled_from(["2022", "03", "4", "-", "/", ".", " ", "March", "月", ", ", "٤"])))
def test_a_date_is_never_found_in_a_text_without_its_year(pieces):
    assert not prints_date("".join(pieces), "1987-03-04")


@pytest.mark.parametrize(("then", "confidence"), [(Calls(search={"query": "lions"}), 0.9), ({}, 0.4)])
def test_absence_is_sure_only_after_a_search(cast, long, then, confidence):
    cast.play(expert=[{}, then, {}])
    answer = cast.engine(long).answer("How many lions did the zoo have?")
    assert "search it" in cast.scripted.requests[1].text
    assert (answer.status, answer.confidence) == ("unanswerable", confidence)


def test_a_value_from_a_viewed_page_is_cited_there(cast, paged_pdf):
    cast.play(expert=[Calls(view={"page": 3}), {"program": 'cite(page3, "12") + cite(page2, "41")'}])
    answer = cast.engine(paged_pdf).answer("How many birds were there?")
    assert answer.value == 53 and [(e.page, e.reading) for e in answer.evidence] == [(3, "model"), (2, "printed")]


def test_ids_keep_documents_apart(cast, report, read):
    other = read("Partner,Exports\nJapan,77\nKorea,12\n", "other.csv")
    cast.play(expert=[Calls(search={"query": "Japan", "document": "d2"}), {"program": "d2.table1.r1c1"}])
    answer = cast.engine(report, other).answer(JAPAN)
    assert (answer.value, answer.evidence[0].document, answer.evidence[0].id) == (77, other.source, "table1.r1c1")
    found = cast.scripted.requests[1].text
    assert "[d2.table1.r1] Japan" in found and "d1." not in found and other.source not in found


def test_the_tools_reach_a_whole_library_but_nothing_outside_the_chosen_documents(cast, paged_pdf, tmp_path):
    library = tercet.Library(tmp_path / "library")
    library.add(paged_pdf.source, workers=1)
    library.add_bytes("farm.md", b"The farm kept 17 geese.")
    library.add_bytes("payroll.md", b"Salaries were 900 euros.")
    looks = Calls(
        outline={},
        search={"query": "geese"},
        view={"document": "d1", "page": 2},
        read_pages={"pages": 1, "document": "d3"},
    )
    cast.play(expert=[looks, {"program": 'cite(d1.page2, "41") + d2.p1.s0'}])
    model = {"model": "compatible:any", "base_url": cast.scripted.url()}
    answer = library.ask("How many penguins and other birds did the zoo have?", ["zoo.pdf", "farm.md"], **model)
    assert answer.value == 58 and [each.name for each in answer.documents] == ["zoo.pdf", "farm.md"]
    assert [each.entry for each in answer.evidence] == [each.id for each in answer.documents]
    results = cast.scripted.requests[1]
    assert "[d2.p1.s0] The farm" in results.text and len(results.images) == 1 and "no document “d3”" in results.text
    assert not any(b"payroll" in request.data or b"Salaries" in request.data for request in cast.scripted.requests)
