"""The documents of tests/language/parallel, asked about in their own language and in others."""

import pytest
from parallel import LANGUAGES, SHARED, is_right, page, texts

import tercet

PLAIN = ("harvest_value", "income_lowest", "rain_value", "clinics_most", "income_value")
"""Every language must get these right."""
MIN_RIGHT = 0.75


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parallel")

    def ask(key, asked_in, written_in):
        path = folder / f"{key.partition('_')[0]}.{written_in}.html"
        path.write_text(page(key.partition("_")[0], written_in), "utf-8")
        return tercet.ask(texts(asked_in)["questions"][key], path)

    return ask


@pytest.mark.parametrize("code", LANGUAGES)
def test_plain_questions_are_answered_within_and_across_languages(ask, code):
    asked = [(key, asked_in) for at, key in enumerate(PLAIN) for asked_in in (code, ("en", "zh")[at % 2])]
    wrong = {(key, asked_in) for key, asked_in in asked if not is_right(key, ask(key, asked_in, code), asked_in, code)}
    assert not wrong


def test_most_questions_of_every_kind_are_answered_between_any_two_languages(ask):
    pairs = [(LANGUAGES[at % 24], LANGUAGES[(7 * at + 3) % 24]) for at in range(len(SHARED["answers"]))]
    right = [is_right(key, ask(key, *pair), *pair) for key, pair in zip(SHARED["answers"], pairs, strict=True)]
    assert sum(right) >= MIN_RIGHT * len(right)


def test_the_answer_is_translated_and_the_evidence_is_not(ask):
    answer = ask("clinics_most", "de", "ta")
    assert answer.answer == "Universität"
    assert texts("ta")["labels"]["university"] in answer.evidence[0].text
    assert "Universität" in answer.evidence[0].gloss and "Betten" in answer.evidence[0].gloss
    assert ask("clinics_most", "ta", "ta").evidence[0].gloss is None


def test_a_label_that_no_glossary_has_does_not_block_the_answer(read):
    document = read("మండలం,గొంగూర దిగుబడి\nఉత్తరం,120\nదక్షిణం,95\nతూర్పు,140\n")
    answer = tercet.ask("What was the roselle yield in the south?", document)
    assert answer.value == 95
    assert "⟦గొంగూర⟧" in answer.evidence[0].gloss


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Quanti infermieri lavorano negli ospedali del Sud?", 640),
        ("Quanti insegnanti lavorano nelle scuole del Sud?", None),
    ],
)
def test_an_everyday_verb_does_not_block_the_answer_but_another_subject_does(read, question, value):
    document = read("Personale degli ospedali\nRegione,Medici,Infermieri\nNord,410,980\nSud,260,640\n")
    assert tercet.ask(question, document).value == value


def test_second_place_is_counted_from_the_top(read):
    document = read("Город,Население\nВоронеж,1057\nКраснодар,1099\nСаратов,901\nТула,466\nОмск,1110\n")
    assert tercet.ask("Какой город на втором месте по населению?", document).answer == "Краснодар"


def test_a_gloss_leaves_out_the_number_of_a_table(reports):
    gloss = tercet.ask("What were exports to Japan?", reports["zh"]).evidence[0].gloss
    assert gloss.startswith("2024 ")


def test_a_name_is_found_by_its_sound(read):
    document = read("Город,Население\nВоронеж,1057\nКраснодар,1099\nСаратов,901\n")
    assert tercet.ask("What is the population of Krasnodar?", document).value == 1099


def test_a_country_that_the_table_lacks_is_not_answered(ask, read):
    document = read(page("income", "ru"), "income.html")
    assert tercet.ask("What was the rural income in Kenya in 2023?", document).status == "unanswerable"


def test_a_scale_that_the_reader_lacks_is_explained(read):
    document = read("指标,2021年,2022年\n地区生产总值（亿元）,19917.0,20817.5\n常住人口（万人）,2119.2,2126.8\n")
    answer = tercet.ask("What was GDP in 2022?", document)
    assert answer.answer == "20817.5亿元"
    assert "20817.5亿元 is 2,081.75 billion yuan." in answer.caveats


def test_traditional_chinese_meets_simplified(read):
    document = read("項目,2022年,2023年\n進口總額,310,325\n出口總額,402,388\n")
    assert tercet.ask("2023年进口总额是多少？", document).value == 325
    assert tercet.ask("2023年哪個項目最高？", document).answer == "出口總額"


def test_a_year_of_another_era_answers_to_its_gregorian_one(read):
    document = read("ปี,การส่งออก\nพ.ศ. 2564,271\nพ.ศ. 2565,287\nพ.ศ. 2566,284\n")
    answer = tercet.ask("What were exports in 2022?", document)
    assert answer.value == 287 and any("2565" in caveat for caveat in answer.caveats)
    assert "2565" in tercet.ask("การส่งออกสูงที่สุดในปีใด", document).answer


def test_documents_in_two_languages_are_asked_together(read):
    german = read('Land,Weizen (Mio. Tonnen)\nPolen,"13,2"\nSpanien,"6,5"\n', "de.csv")
    turkish = read("Ülke,Pirinç üretimi\nMısır,48\nİtalya,14\n", "tr.csv")
    assert tercet.ask("How much wheat did Poland have?", german, turkish).value == 13.2
    assert tercet.ask("What was Italy's rice production?", german, turkish).value == 14
