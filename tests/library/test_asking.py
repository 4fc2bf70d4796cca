"""Finding the right document, and answering from several."""

import calendar

import pytest

import tercet


def names(documents):
    return [each.name for each in documents]


@pytest.mark.parametrize(
    ("question", "value", "name"),
    [
        ("What was the GDP of Avonbridge in 2022?", 110.4, "avonbridge-2022.md"),
        ("What was Calderwick's population in 2023?", 530, "calderwick-2023.md"),
        ("What were the exports of Avonbridge in 2019?", 395, "avonbridge-2020.md"),
    ],
)
def test_place_and_period_choose_the_document(library, question, value, name):
    answer = library.ask(question)
    assert (answer.value, names(answer.documents), answer.other_documents) == (value, [name], ())
    assert answer.evidence[0].entry == library.entry(name).id


def test_twelve_releases_that_differ_only_in_their_month_are_told_apart(tmp_path):
    library = tercet.Library(tmp_path)
    for month in range(1, 13):
        when = f"{calendar.month_name[month]} 2024"
        text = f"# Consumer Prices, {when}\n\nIn {when}, food prices rose {month}.5% on the year before."
        library.add_bytes(f"{month * 5 % 13}.md", text.encode())
    asked = (f"How much did food prices rise in {calendar.month_name[month]} 2024?" for month in range(1, 13))
    assert [library.ask(question).value for question in asked] == [month + 0.5 for month in range(1, 13)]
    latest = library.ask("How much did food prices rise?")
    assert (latest.value, len(latest.other_documents)) == (12.5, 11)


def test_an_open_question_says_which_document_it_used_and_offers_the_others(library):
    answer = library.ask("What was GDP in 2023?")
    assert {*names(answer.documents), *names(answer.other_documents)} == {"avonbridge-2023.md", "calderwick-2023.md"}
    assert all(city in answer.caveats[0] for city in ("Avonbridge", "Calderwick"))
    assert (answer.guess_confidence or answer.confidence) < 0.7
    assert library.ask("What was GDP in 2023?", ["calderwick-2023.md"]).value == 74.5


def test_a_revised_figure_is_the_latest_and_names_the_earlier(library):
    answer = library.ask("What were the exports of Avonbridge in 2022?")
    assert (answer.value, names(answer.documents)) == (433.6, ["avonbridge-2023.md"])
    assert answer.caveats[0] == "Revised: an earlier report gave 430.0 million euros (avonbridge-2022.md, table1.r2c1)."


@pytest.mark.parametrize(
    ("question", "said", "count"),
    [
        ("Which had the higher GDP in 2023, Calderwick or Avonbridge?", "Avonbridge", 2),
        ("Whose GDP grew faster in 2023, Avonbridge or Calderwick?", "Calderwick", 2),
        ("How much larger was the population of Avonbridge than that of Calderwick?", "290 thousand", 2),
        ("How much did the exports of Avonbridge rise from 2019 to 2023?", "75.8 million euros", 2),
    ],
)
def test_a_comparison_spans_documents(library, question, said, count):
    answer = library.ask(question)
    assert (answer.answer, len({each.document for each in answer.evidence})) == (said, count)
    assert {each.document for each in answer.evidence} == set(names(answer.documents))


def test_a_comparison_with_one_side_missing_is_not_answered_from_the_other(library, write_bulletin):
    answer = library.ask("Which had the higher GDP in 2020, Calderwick or Avonbridge?")
    assert answer.status == "unanswerable" and "for Calderwick in 2020" in answer.reason
    library.add_bytes("d.md", write_bulletin("Dunmarrow", 2023, 90.0, 1, 400, {2023: 5}, "dollars").encode())
    assert "unit" in library.ask("Which had the higher GDP in 2023, Dunmarrow or Avonbridge?").reason


@pytest.fixture
def yearly(tmp_path, write_bulletin):
    library = tercet.Library(tmp_path)
    for year, (exports, growth) in enumerate([(10, 1.5), (11, 6.5), (30, 2.5), (14, 0.5), (15, 1.0)], 2019):
        library.add_bytes(
            f"{year}.md", write_bulletin("Dunmarrow", year, year - 1900, growth, 4, {year: exports}).encode()
        )
    return library


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("What were the total exports of Dunmarrow from 2019 to 2023?", "80 million euros"),
        ("What were the average exports of Dunmarrow between 2019 and 2023?", "16 million euros"),
        ("Did the exports of Dunmarrow increase every year from 2019 to 2023?", "no"),
        ("In which year from 2019 to 2023 did the GDP of Dunmarrow grow fastest?", "2020"),
        ("In which year were the exports of Dunmarrow highest?", "2021"),
    ],
)
def test_a_run_of_years_takes_every_report(yearly, question, said):
    assert yearly.ask(question).answer == said


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("What were the average exports of Avonbridge from 2017 to 2020?", "Avonbridge in 2017, 2018"),
        ("What was the total GDP of Avonbridge and Calderwick in 2022?", "Calderwick in 2022"),
        ("Which had the higher GDP in 2023, Avonbridge or Zennor?", "no document is about Zennor"),
        ("Which grew faster in 2023, Avonbridge or Calderwick?", "name an indicator"),
    ],
)
def test_what_a_comparison_lacks_is_named(library, question, words):
    assert words in library.ask(question).reason


def test_a_month_is_not_passed_off_as_a_year_or_a_quarter(tmp_path):
    library = tercet.Library(tmp_path)
    for month, sales in (("January", 420), ("February", 433), ("March", 461)):
        text = f"# Dunmarrow Monthly Release, {month} 2024\n\nRetail sales were {sales} million euros."
        library.add_bytes(f"{month}.md", text.encode())
    answer = library.ask("What were retail sales in Dunmarrow in 2024?")
    assert "not for the whole year" in answer.caveats[0] and answer.confidence < 0.7
    assert library.ask("What were total retail sales in Dunmarrow from January to March 2024?").value == 1314


@pytest.mark.parametrize("term", ["地区生产总值", "GDP"])
def test_a_district_a_city_and_a_province_are_kept_apart(tmp_path, term):
    library, amounts = tercet.Library(tmp_path), {"吉林省": 13531.2, "吉林市": 1573.0, "吉林市船营区": 210.4}
    for place, amount in amounts.items():
        library.add_bytes(f"{amount}.md", f"# 2023年{place}统计公报\n\n全年地区生产总值{amount}亿元。".encode())
    columns = {column.place: column.figures[0].value for column in library.compare("GDP").columns}
    assert columns == {"吉林省": 13531.2, "吉林市": 1573.0, "船营区": 210.4}
    assert [library.ask(f"2023年{place}的{term}是多少？").value for place in columns] == list(columns.values())


def test_a_chinese_place_is_found_by_its_usual_spelling(tmp_path):
    library = tercet.Library(tmp_path)
    for city, amount in (("长沙", 310.5), ("重庆", 720.8)):
        text = f"# 2023年{city}市统计公报\n\n全年粮食产量{amount}万吨，比上年增长1.2%。本市毗邻湖北省。"
        library.add_bytes(f"{amount}.md", text.encode())
    assert library.ask("What was the grain output of Changsha in 2023?").value == 310.5
    assert library.ask("2023年重庆的粮食产量是多少？").value == 720.8
    assert library.ask("2023年湖北省的粮食产量是多少？").status == "unanswerable"


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("全年新能源汽车产量增长三成。", "汽车"),
        ("今年の観光客は過去最多となった。", "観光客"),
        ("การส่งออกข้าวของประเทศเพิ่มขึ้นในปีนี้", "ส่งออกข้าว"),
        ("Ferries carried more passengers.", 'ferry" OR *'),
    ],
)
def test_search_finds_words_in_any_script(library, text, query):
    library.add_bytes("own.txt", text.encode())
    hit = library.search(query)[0]
    assert (hit.entry.name, hit.passages[0].text) == ("own.txt", text)


def test_a_model_answers_from_the_document_that_was_found(library, scripted):
    scripted.queue('{"answer": "74.5 billion euros"}')
    model = {"model": "compatible:any", "base_url": scripted.url(), "engine": "direct", "cache": False}
    answer = library.ask("What was the GDP of Calderwick in 2023?", **model)
    assert (answer.engine, names(answer.documents)) == ("direct", ["calderwick-2023.md"])
    assert "74.5" in scripted.requests[0].text and "118.9" not in scripted.requests[0].text


def test_an_empty_library_says_so(tmp_path):
    assert "tercet add" in tercet.Library(tmp_path).ask("What was GDP?").reason


def test_a_province_that_a_sentence_only_mentions_does_not_get_the_citys_figure(tmp_path):
    library = tercet.Library(tmp_path)
    text = "# 2023年台州市统计公报\n\n经浙江省统计局核定，2023年台州实现地区生产总值912.4亿元，比上年增长5.0%。"
    library.add_bytes("a.md", text.encode())
    assert library.ask("2023年浙江省的地区生产总值是多少？").status == "unanswerable"
    assert library.ask("2023年台州的地区生产总值是多少？").value == 912.4
