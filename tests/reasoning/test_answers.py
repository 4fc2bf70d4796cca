from pathlib import Path

import pytest

import tercet

ROWS = [line.split("\t") for line in (Path(__file__).parent / "questions.tsv").read_text("utf-8").splitlines()]


@pytest.mark.parametrize(("language", "question", "expected", "modality"), ROWS, ids=range(len(ROWS)))
def test_a_question_on_an_example_report(reports, language, question, expected, modality):
    answer = tercet.ask(question, reports[language])
    assert (answer.answer, answer.modality) == (expected or None, modality or None), question
    assert bool(answer.evidence) == (answer.status == "answered") == (answer.reason is None)


PROSE = """# 2023年某县统计公报

全年粮食产量52.1万吨，比上年下降3.1%。小麦、玉米产量分别增长2.5%、4.0%。三次产业结构为10.5：39.5：50.0。

上半年游客81万人次。1—2月，客运量同比增长6.2%，环比下降1.1%。失业率[1]为4.8%，比上年下降0.3个百分点。

全县常住人口45.2万人，户籍人口51.0万人。除汽车以外的零售额增长4.7%，汽车零售额下降4.4%。

[1]失业率为抽样调查数据。
"""


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("粮食产量增速是多少？", "-3.1%"),
        ("玉米产量增长了多少？", "4.0%"),
        ("第二产业的比重是多少？", "39.5%"),
        ("2023年1至6月有多少游客？", "81万人次"),
        ("前两个月客运量环比变化了多少？", "-1.1%"),
        ("失业率下降了多少个百分点？", "0.3个百分点"),
        ("户籍人口比常住人口多多少？", "5.8万人"),
        ("汽车零售额增速是多少？", "-4.4%"),
        ("2019年粮食产量是多少？", None),
    ],
)
def test_a_number_in_prose_has_its_subject_sign_and_period(read, question, expected):
    assert tercet.ask(question, read(PROSE)).answer == expected


def test_a_footnote_on_the_indicator_comes_back_as_a_caveat(read):
    assert tercet.ask("失业率是多少？", read(PROSE)).caveats == ("[1]失业率为抽样调查数据。",)


def test_lists_side_by_side_are_one_list_and_an_index_gives_growth(read):
    document = read("城市,同比（上年同月=100）,城市,同比（上年同月=100）\n北京,97.6,唐山,94.0\n天津,101.2,包头,93.2\n")
    assert tercet.ask("哪个城市同比跌幅最大？", document).answer == "包头"
    assert tercet.ask("唐山同比下降了多少？", document).answer == "6.0%"
    assert tercet.ask("有几个城市同比下降？", document).answer == "3"


def test_this_year_means_the_period_of_each_report_in_a_file(read):
    document = read(
        "".join(
            f"{year}年某市统计公报\n\n全年粮食产量{tonnes}万吨。\n\n" for year, tonnes in ((2024, 31.5), (2023, 29.8))
        )
    )
    assert tercet.ask("2023年粮食产量是多少？", document).answer == "29.8万吨"
    assert tercet.ask("2024年粮食产量比2023年多多少？", document).answer == "1.7万吨"


def test_a_calculation_cites_every_operand(reports):
    answer = tercet.ask("How much higher were exports to ASEAN than to Japan?", reports["en"])
    assert (answer.value, answer.unit, answer.calculation) == (
        11.9,
        "billion yuan",
        "21.7 billion yuan − 9.8 billion yuan",
    )
    assert [evidence.id for evidence in answer.evidence] == ["table1.r3c1", "table1.r5c1"]
    assert "Note: Values are at current prices." in answer.caveats


def test_modalities_that_agree_are_all_cited(reports):
    answer = tercet.ask("2024年地区生产总值是多少？", reports["zh"])
    assert {evidence.modality for evidence in answer.evidence} == {"text", "chart"}


def test_an_unanswerable_question_names_what_is_lacking_and_wakes_every_expert(reports):
    answer = tercet.ask("What were exports to Brazil?", reports["en"])
    assert "Brazil" in answer.reason and "nearest" in answer.reason
    assert {opinion.modality for opinion in answer.explanation.experts} == {"text", "table", "chart"}


def test_the_allocator_shares_one_probability_among_text_tables_and_charts(reports):
    allocation = tercet.ask("What was GDP in 2021?", reports["en"]).explanation.allocation
    assert allocation[0].source == "img1"
    assert {share.source for share in allocation} == {"text", "table1", "img1", "img2"}
    assert sum(share.probability for share in allocation) == pytest.approx(1, abs=0.001)


def test_the_answer_is_found_in_the_right_one_of_several_documents(reports, read):
    other = read("Crop,Harvest (tonnes)\nWheat,120\nBarley,88\n", "crops.csv")
    answer = tercet.ask("What was the barley harvest?", reports["en"], other)
    assert (answer.answer, answer.evidence[0].document) == ("88 tonnes", other.source)


def test_the_embedder_links_words_that_no_lexicon_has(read):
    document = read("物品,数量\n自行车,120\n钢琴,7\n雨伞,45\n")
    assert tercet.ask("How many pianos are there?", document).answer == "7"
