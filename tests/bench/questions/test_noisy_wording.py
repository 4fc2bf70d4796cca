"""The noisy wording, which training uses."""

from random import Random

import pytest

import tercet
from tercet.bench.questions import NoisyWording, QuestionWriter
from tercet.facts.from_document import facts_of
from tercet.facts.index import FactIndex


def written(document, language, seed, count, lookups=0.3, unanswerable=0.05):
    wording = NoisyWording(FactIndex(facts_of(document)), language, Random(seed), strangers=["Rainfall", "降水量"])
    return QuestionWriter(wording).write(count, lookups, unanswerable)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_questions_are_seeded_whole_and_of_most_kinds(reports, language):
    questions = written(reports[language], language, 0, 400)
    assert [each.question for each in questions] == [
        each.question for each in written(reports[language], language, 0, 400)
    ]
    assert len({each.question for each in questions}) > 350
    assert not any(mark in each.question for each in questions for mark in "{}<>|")
    assert len({each.operator for each in questions}) >= 15


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_engine_agrees_with_most_programs(reports, language):
    questions = written(reports[language], language, 1, 60, unanswerable=0)
    agreed = [
        tercet.ask(each.question, reports[language], min_confidence=0).answer == each.program.run().say(language)
        for each in questions
    ]
    assert sum(agreed) >= 0.65 * len(agreed)


def test_a_question_asked_in_vain_names_what_the_document_lacks(read):
    document = read("Crop,2021,2022\nWheat,380,400\nBarley,190,170\n")
    questions = written(document, "en", 0, 30, lookups=0, unanswerable=1)
    assert len(questions) > 20 and all(each.program is None for each in questions)
    assert any("rainfall" in each.question.lower() for each in questions)
    withheld = [tercet.ask(each.question, document).status == "unanswerable" for each in questions]
    assert sum(withheld) > 0.7 * len(questions)


def test_the_shares_hold_when_one_question_is_written_at_a_time(reports):
    writer = QuestionWriter(NoisyWording(FactIndex(facts_of(reports["en"])), "en", Random(0), strangers=["Rainfall"]))
    questions = [each for _ in range(200) for each in writer.write(1, lookups=0.3, unanswerable=0.2)]
    assert len(questions) > 190
    assert 25 < sum(each.program is None for each in questions) < 55
    assert 80 < sum(len(each.program.leaves()) > 1 for each in questions if each.program) < 120


def test_a_label_that_looks_like_a_template_stays_text(read):
    document = read("Item,Count\n{x} <what> (a|b),3\nPlain,5\nOther thing,9\n")
    assert any("{x} <what>" in each.question for each in written(document, "en", 0, 60))
