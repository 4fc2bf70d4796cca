"""The plain wording, which benchmarks use: whatever it asks must have one fair answer."""

import re
from random import Random

import pytest

from tercet.bench.questions import PlainWording, QuestionWriter
from tercet.document import Chart, Document, Heading, Mark, Quantity, Series
from tercet.facts.from_document import facts_of
from tercet.facts.index import FactIndex
from tercet.language.definitions.files import codes


@pytest.fixture
def asked(read):
    """Every question that several seeds draw from a text, with its answer or None."""

    def write(text, language="zh"):
        document = read(text, "page.md")
        index = FactIndex(facts_of(document))
        writers = (QuestionWriter(PlainWording(index, language, Random(seed), document)) for seed in range(6))
        drawn = (each for writer in writers for each in writer.write(40))
        return {each.question: each.program and each.program.run().say(language) for each in drawn}

    return write


def answers(questions, pattern):
    return {answer for question, answer in questions.items() if re.search(pattern, question)}


def test_prose_is_asked_about_in_its_own_words(asked):
    questions = asked(
        "# 2024年统计公报\n\n全年粮食产量52.6万吨，比上年下降3.1%。城镇化率为64.2%，比上年提高0.8个百分点。"
    )
    assert answers(questions, "^2024年粮食产量[是为]多少") == {"52.6万吨"}
    assert answers(questions, "^2024年粮食产量(比上年|同比)下降了百分之多少") == {"3.1%"}
    assert answers(questions, "^2024年城镇化率(比上年|同比)提高了多少个百分点") == {"0.8个百分点"}


def test_a_figure_without_a_name_of_its_own_is_left_out(asked):
    questions = asked(
        "# 2024年统计公报\n\n全年粮食产量52.6万吨。举办展会12场，参加人数3.4万人。\n\n"
        "在规模以上企业中，钢材产量80万吨。\n\n水泥产量41万吨。\n\n水泥产量43万吨。\n\n预计茶叶产量9万吨。"
    )
    assert set(questions.values()) == {"52.6万吨"}


def test_a_whole_is_not_set_against_its_part_and_joined_names_are_quoted(asked):
    questions = asked(
        "# 2024年统计公报\n\n全年一般公共预算收入900亿元，其中税收收入700亿元。\n\n"
        "批发和零售业增加值310亿元；金融业增加值280亿元；住宿和餐饮业增加值60亿元。"
    )
    assert not answers(questions, "预算收入.*税收|税收.*预算收入")
    both = [question for question in questions if "批发" in question and "金融" in question]
    assert both and all("“批发和零售业增加值”" in question for question in both)


def test_unlike_products_are_not_subtracted_and_an_index_is_not_divided(asked):
    questions = asked(
        "表1 2024年主要工业产品产量\n\n|产品|产量（万吨）|\n|-|-|\n|水泥|410|\n|纱|7|\n|钢材|95|\n\n"
        "表2 2024年景气调查\n\n|项目|本期|\n|-|-|\n|新订单|49.3|\n|采购|48.8|\n|库存|47.8|\n"
    )
    assert answers(questions, "水泥的产量[是为]多少") == {"410万吨"} and answers(questions, "新订单")
    assert not answers(questions, "倍|(水泥|纱|钢材).*(相差|[高低]多少)")


def test_a_run_of_years_gives_several_steps_and_questions_in_vain(asked):
    rows = "".join(f"|{2010 + step}|{100 + 10 * step}|{300 - 7 * step}|\n" for step in range(10))
    questions = asked(f"|Year|Wheat output (tonnes)|Barley output (tonnes)|\n|-|-|-|\n{rows}", "en")
    pattern = re.compile(r"In 201(\d), what is the difference between \w+ output and \w+ output\?")
    gaps = {int(found[1]): answer for question, answer in questions.items() if (found := pattern.fullmatch(question))}
    assert gaps and all(answer == f"{200 - 17 * step} tonnes" for step, answer in gaps.items())
    in_vain = [question for question, answer in questions.items() if answer is None]
    assert in_vain and not any(re.search(r"(wheat|barley) output (\w+ )?in 201\d", question) for question in in_vain)
    assert not {"yes", "no"} & set(questions.values())


def test_a_column_that_has_no_name_does_not_spoil_its_neighbour(asked):
    rows = "".join(f"|{2010 + step}|{100 + 10 * step}|{300 - 7 * step}|\n" for step in range(10))
    questions = asked(f"|Year|Wheat output (tonnes)|Barley (as first reported (tonnes)|\n|-|-|-|\n{rows}", "en")
    assert answers(questions, "wheat output") and not answers(questions, "(?i)barley")


def test_a_deduction_is_looked_up_but_not_compared(asked):
    questions = asked("|Shares|2024|\n|-|-|\n|Issued|6,662|\n|Redeemed|(5,549)|\n|Forfeited|(120)|\n", "en")
    assert set(questions.values()) == {"6662", "-5549", "-120"}


def test_another_language_quotes_its_labels(asked):
    questions = asked("|Getreide|2022|2023|2024|\n|-|-|-|-|\n|Weizen|120|135|150|\n|Gerste|80|72|61|\n", "de")
    assert "135" in answers(questions, "^Wie hoch ist der Wert von „Weizen“ für 2023")
    assert not any(mark in question for question in questions for mark in "{}<>|")


def test_every_language_has_whole_lookups_and_comparisons(read):
    table = "|Crop|2022|2023|2024|\n|-|-|-|-|\n|Wheat|120|135|150|\n|Rye|80|72|61|\n|Oats|7|9|8|\n"
    document = read(table, "page.md")
    index = FactIndex(facts_of(document))
    for language in codes():
        questions = QuestionWriter(PlainWording(index, language, Random(0), document)).write(9)
        assert len(questions) == 9 and len({each.operator for each in questions}) > 1, language
        assert not any(mark in each.question for each in questions for mark in ("{", "<", "|", "  ")), language


def test_a_caption_that_repeats_a_label_is_said_once(asked):
    questions = asked("Table 1: Visitors\n\n|Year|Visitors|\n|-|-|\n|2021|20|\n|2022|25|\n|2023|31|\n", "en")
    assert answers(questions, "“Visitors”") and not answers(questions, "“Visitors” in “Visitors”")


def test_a_language_without_templates_gets_no_questions(asked):
    assert asked("|Crop|Output|\n|-|-|\n|Wheat|120|\n|Rye|80|\n", "fi") == {}


ACCOUNTS = """Table 2: Statement of income

<table>
<tr><th></th><th colspan="2">Three months ended March 31,</th></tr>
<tr><th>(in millions)</th><th>2023</th><th>2024</th></tr>
<tr><td>Freight revenue</td><td>$410</td><td>$455</td></tr>
<tr><td>Dock fees</td><td>31</td><td>37</td></tr>
<tr><td>Earnings per share</td><td>1.12</td><td>1.31</td></tr>
</table>
"""


def test_accounts_are_asked_about_by_their_printed_period_and_need_no_title(asked):
    questions = asked(ACCOUNTS, "en")
    assert questions and not answers(questions, "Statement of income")
    assert all("the three months ended March 31, 20" in question for question in questions)
    assert "million" not in str(answers(questions, "per share"))
    assert not answers(questions, "(?i)freight.*dock|dock.*freight")


@pytest.mark.parametrize(("language", "said"), [("en", "2026E"), ("zh", "2026年（预测）"), ("es", "2026E")])
def test_a_forecast_is_called_one(asked, language, said):
    questions = asked("|Item|2024|2025E|2026E|\n|-|-|-|-|\n|Ferries|12|14|19|\n|Tugs|5|6|8|\n", language)
    about = [question for question in questions if "2026" in question]
    assert about and all(said in question for question in about)


def test_a_sentence_lends_its_basis_to_the_question(asked):
    questions = asked("# 2024年统计公报\n\n全年粮食产量52.6万吨。按不变价格计算，林业产值增长5.2%。")
    assert answers(questions, "林业产值.*增长") == answers(questions, "^按不变价格计算，2024年林业产值") == {"5.2%"}


def test_no_period_is_named_that_the_table_does_not_print(asked):
    survey = "Table 1: How do you get to work?\n\n|Mode|Women|Men|\n|-|-|-|\n|Ferry|31%|22%|\n|Tram|69%|78%|\n"
    questions = asked(f"# Commuting survey, June 2024\n\n{survey}", "en")
    assert answers(questions, "How do you get to work.*“Ferry” under “Men”") == {"22%"}
    assert not answers(questions, "2024")


def test_a_name_that_also_fits_another_table_is_not_asked(asked):
    tables = (
        f"|Item|2023|2024|\n|-|-|-|\n|Net income|{low}|{low + 9}|\n|{other}|3|4|\n"
        for low, other in ((70, "Rent income"), (81, "Fee income"))
    )
    questions = asked("\nAnd also.\n\n".join(tables), "en")
    assert answers(questions, "(?i)rent income") and not answers(questions, "(?i)net income")


def test_a_region_is_not_ranked_against_the_whole_country(asked):
    rows = "|Norte|30|\n|Centro|45|\n|Sur|20|\n|Linhai|95|\n"
    questions = asked(f"Tabla 1: Camas\n\n|Región|Ocupadas|\n|-|-|\n{rows}", "es")
    assert answers(questions, "Norte.*Sur|Sur.*Norte") == {"10"} and "Linhai" not in questions.values()
    assert answers(questions, "Linhai") <= {"95"}


def test_a_figure_that_lost_its_scale_is_not_asked_for(asked):
    table = "|Item|2023|2024|\n|-|-|-|\n|Freight revenue|410|455|\n|Gross margin|31%|33%|\n"
    questions = asked(f"## Amounts in Thousands Except Per Share Amounts\n\nSee also the notes.\n\n{table}", "en")
    assert answers(questions, "(?i)margin") and not {"410", "455"} & set(questions.values())


def test_a_month_takes_its_year_from_the_cited_caption(asked):
    rows = "|Quay|April|May|\n|-|-|-|\n|North|12|14|\n|South|5|6|\n"
    assert answers(asked(f"Table 1: Calls in 2024\n\n{rows}", "en"), "“Calls in 2024”.*for “North” under “May”") == {
        "14"
    }
    assert not asked(f"Table 1: Calls\n\n{rows}", "en")


def _doubts(document):
    wording = PlainWording(FactIndex(facts_of(document)), "en", Random(0), document)
    return wording.doubts, QuestionWriter(wording).write(9)


@pytest.mark.parametrize(
    ("header", "labels", "why"),
    [
        ("Berths|Cranes", "North|South|East", ""),
        ("Berths|Cra- nes", "North|South|East", "a header is broken"),
        ("Berths|Out -bound", "North|South|East", "a header is broken"),
        ("Berths|+44 5550 101", "North|South|East", "a header is a figure"),
        ("Berths|Cranes", "North quay and|South|East", "lost or broken labels"),
        ("Berths|Cranes", "North|quay|East", "lost or broken labels"),
        ("Berths|Cranes", "North|4,120 South|East", "lost or broken labels"),
    ],
)
def test_nothing_is_asked_of_a_table_whose_reading_is_in_doubt(read, header, labels, why):
    rows = "".join(f"|{label}|{at + 3}|{9 - at}|\n" for at, label in enumerate(labels.split("|")))
    document = read(f"Table 1: Quays\n\n|Quay|{header}|\n|-|-|-|\n{rows}", "page.md")
    doubts, questions = _doubts(document.model_copy(update={"format": "pdf"}))
    assert why in doubts.get("table1", "") and bool(questions) == (not why)


def test_the_first_entry_of_a_list_is_not_taken_for_a_header(read):
    document = read("Table 1: Key data\n\n|Sector|Shipping|\n|-|-|\n|Close|$28|\n|Upside|60%|\n", "page.md")
    doubts, questions = _doubts(document.model_copy(update={"format": "pdf"}))
    assert "unlike figures" in doubts["table1"] and not questions


def test_nothing_is_asked_of_a_block_that_the_reader_warned_of(read):
    document = read("|Quay|Berths|\n|-|-|\n|North|3|\n|South|5|\n", "page.md")
    warned = document.model_copy(update={"warnings": ("table1 misses its totals",)})
    assert _doubts(document)[1] and _doubts(warned) == ({"table1": "table1 misses its totals"}, [])


@pytest.mark.parametrize(
    ("categories", "shares", "why"),
    [
        (("Ferry", "Tram"), (40, 60), ""),
        (("Ferry", "Tram"), (40, 25), "do not add up"),
        (("Ferry", ""), (40, 60), "no name of its own"),
        (("Ferry", "43%"), (40, 60), "is a figure"),
    ],
)
def test_nothing_is_asked_of_a_chart_whose_reading_is_in_doubt(categories, shares, why):
    figures = (Quantity(value=share, text=str(share), unit="%") for share in shares)
    marks = [Mark(category=at, quantity=figure) for at, figure in enumerate(figures)]
    series = Series(shape="slice", unit="%", marks=marks)
    chart = Chart(id="img1", caption="Ways to work", categories=categories, series=[series])
    doubts, questions = _doubts(Document(source="a.pdf", format="pdf", language="en", blocks=[chart]))
    assert why in doubts.get("img1", "") and bool(questions) == (not why)


def test_a_lone_series_over_the_years_is_named_after_its_caption():
    marks = [Mark(category=at, quantity=Quantity(value=5 + at, text=str(5 + at))) for at in range(3)]
    series = Series(name="Tug calls", marks=marks)
    chart = Chart(id="img1", caption="Tug calls, 2021-2023", categories=("2021", "2022", "2023"), series=[series])
    _, questions = _doubts(Document(source="a.pdf", format="pdf", language="en", blocks=[chart]))
    assert questions and all("“Tug calls”" in each.question for each in questions)


def test_a_title_is_cited_only_for_the_rows_that_another_table_shares(asked):
    tables = (
        f"Table {at}: {title}\n\n|Item|2023|2024|\n|-|-|-|\n|Net income|{at}0|{at}9|\n|{other}|3|4|\n"
        for at, title, other in ((1, "Ferry results", "Fare revenue"), (2, "Tug results", "Towing revenue"))
    )
    questions = asked("\n".join(tables), "en")
    assert answers(questions, "(?i)“Tug results”.*(given|the figure) for “net income” in 2024\\?") == {"29"}
    assert answers(questions, "(?i)towing") and not answers(questions, "(?i)results.*towing")


@pytest.mark.parametrize(
    ("title", "is_cited"),
    [
        ("Calls by quay", True),
        ("Calls at the quays for", False),
        ("Cranes by quay", False),
        ("Cranes", False),
        ("Calls by quay Total 41.5%", False),
        ("HARBOUR MONTHLY BULLETIN Calls by quay", False),
        ("Calls by quay [n]", False),
        ("Our quays are busier than ever", False),
    ],
)
def test_a_cut_fused_or_shared_title_is_not_cited_and_its_table_is_left_out(asked, title, is_cited):
    other = "Table 2: Cranes by quay\n\n|Quay|2023|2024|\n|-|-|-|\n|East|1|2|\n|West|3|4|\n"
    questions = asked(f"Table 1: {title}\n\n|Quay|2023|2024|\n|-|-|-|\n|North|12|14|\n|South|5|6|\n\n{other}", "en")
    assert bool(answers(questions, "North")) == is_cited


def test_an_only_table_is_left_out_if_it_needs_a_title_that_breaks_off(asked):
    assert not asked("Table 1: Calls at the quays for\n\n|Quay|2023|2024|\n|-|-|-|\n|North|12|14|\n|South|5|6|\n", "en")


def test_a_survey_is_cited_by_the_question_that_it_put(asked):
    caption = "Most ride. Survey question: Which of the following do you take to work? Share of respondents"
    questions = asked(f"Table 1: {caption}\n\n|Mode|Women|Men|\n|-|-|-|\n|Ferry|31%|22%|\n|Tram|69%|78%|\n", "en")
    assert questions and all("“Which of the following do you take to work?”" in each for each in questions)


def _under_two_headers(tops, lows):
    top = "".join(f'<th colspan="2">{each}</th>' for each in tops)
    low = "".join(f"<th>{each}</th>" for each in lows * 2)
    rows = "".join(
        f"<tr><td>{name}</td>{''.join(f'<td>{first + step}</td>' for step in range(4))}</tr>"
        for name, first in (("Norte", 11), ("Sur", 31))
    )
    return f"Tabla 1: Escalas por muelle\n\n<table><tr><th></th>{top}</tr><tr><th>Muelle</th>{low}</tr>{rows}</table>"


def test_stacked_headers_are_worded_as_a_period_or_left_out(asked):
    questions = asked(_under_two_headers(("2023", "2024"), ("Julio", "Agosto")), "es")
    assert questions and all(re.search(r"(julio|agosto) de 20\d\d", question) for question in questions)
    assert not asked(_under_two_headers(("Llegadas", "Salidas"), ("Veleros", "Barcazas")), "es")


def test_a_flow_is_not_asked_for_as_of_a_day(asked):
    table = "|Item|March 31, 2023|March 31, 2024|\n|-|-|-|\n|Freight {0}|410|455|\n|Other {0}|31|37|\n"
    assert answers(asked(table.format("assets"), "en"), "as of March 31, 2024")
    assert not asked(table.format("revenue"), "en")


def test_a_number_among_measured_marks_is_not_asked_for():
    readings = ("measured", "measured", "printed")
    marks = [
        Mark(category=at, quantity=Quantity(value=5 + at, text=str(5 + at)), reading=reading)
        for at, reading in enumerate(readings)
    ]
    chart = Chart(id="img1", caption="Tug calls", categories=("2021", "2022", "2023"), series=[Series(marks=marks)])
    doubts, questions = _doubts(Document(source="a.pdf", format="pdf", language="en", blocks=[chart]))
    assert "not printed" in doubts["img1"] and not questions


def _table(header, *rows):
    return "\n".join(f"|{line}|" for line in (header, "|".join("-" for _ in header.split("|")), *rows)) + "\n"


def _questions(document, language="en"):
    index = FactIndex(facts_of(document))
    writers = (QuestionWriter(PlainWording(index, language, Random(seed), document)) for seed in range(4))
    return {each.question: each for writer in writers for each in writer.write(30)}


@pytest.mark.parametrize("label", ["Calls [n]", "Calls (n)", "Tow Harbour-wide help for ships"])
def test_a_label_that_is_fused_or_carries_notation_is_not_quoted(asked, label):
    questions = asked("Table 1: Quays\n\n" + _table(f"Quay|Berths|{label}", "North|3|41", "South|5|62"), "en")
    assert answers(questions, "Berths") and not {"41", "62"} & set(questions.values())


def test_the_tail_of_a_wrapped_chinese_label_is_not_asked_about(read):
    rows = ("营业收入|50|60", "用于码头建设的长期专项借|11|12", "款利息|7|9", "销售费用|3|4")
    questions = _questions(read(_table("项目|2023|2024", *rows), "page.md").model_copy(update={"format": "pdf"}), "zh")
    assert any("营业收入" in each for each in questions) and not any("款利息" in each for each in questions)


def test_a_figure_in_front_of_a_label_does_not_hide_its_second_value(asked):
    first = _table("项目|2023|2024", "净利润|70|79", "营业收入|300|400")
    questions = asked(first + "\n另见。\n\n" + _table("项目|2023|2024", "5120净利润|81|95", "330折旧|3|4"))
    assert answers(questions, "营业收入") and not answers(questions, "净利润")


def test_a_header_that_also_heads_another_column_is_not_asked_about(asked):
    head = (
        '<tr><th></th><th rowspan="2">Berths</th><th rowspan="2">Cranes</th><th colspan="2">Planned</th></tr>'
        "<tr><th></th><th>Cranes</th><th>Sheds</th></tr>"
    )
    rows = "".join(
        f"<tr><td>{name}</td>{''.join(f'<td>{first + step}</td>' for step in range(4))}</tr>"
        for name, first in (("North", 11), ("South", 31))
    )
    questions = asked(f"Table 1: Quays\n\n<table>{head}{rows}</table>", "en")
    assert answers(questions, "Berths") and not answers(questions, "Cranes")


def test_a_subtotal_is_not_compared_with_its_adjustment(asked):
    rows = ("Ferry revenue|40|50", "Tug revenue|30|35", "Revenue before rebates|70|85", "Rebate income|4|6")
    questions = asked(_table("Item|2023|2024", *rows, "Total revenue|74|91"), "en")
    assert answers(questions, "(?i)rebate income")
    assert not answers(questions, "(?i)before rebates.*rebate income|rebate income.*before rebates")


def test_a_heading_does_not_hold_after_its_total(read):
    rows = ("Current assets:||", "Cash|4|5", "Fuel stocks|2|3", "Total current assets|6|8", "Harbour land|20|21")
    document = read(_table("Item|2023|2024", *rows), "page.md")
    table = document.tables[0].model_copy(update={"row_parents": dict.fromkeys(range(2, 6), 1)})
    about = [each for each in _questions(document.model_copy(update={"blocks": (table,)})) if "Harbour land" in each]
    assert about and not any("Current assets" in each for each in about)


def test_an_amount_without_the_currency_of_its_column_is_not_asked_for(asked):
    questions = asked("Table 1: Dues\n\n" + _table("Quay|Paid", "North|$410", "South|37", "East|52"), "en")
    assert "$410" in questions.values() and not {"37", "52"} & set(questions.values())


def test_shares_that_lost_their_percent_sign_are_not_asked_for(asked):
    assert not asked(
        "Table 1: Calls\n\n" + _table("Quay|Day|Night", "North|40|30", "South|60|70", "Total|100|100"), "en"
    )


def test_a_headline_that_ran_into_its_subtitle_is_not_cited(asked):
    table = _table("Quay|Day|Night", "North|4|3", "South|6|7")
    prose = "The ports gain more trade.\n\n"
    assert asked(f"{prose}Table 1: Ports Gain More Trade\n\n{table}", "en")
    assert not asked(f"{prose}Table 1: Ports Gain More Trade UK calls split by shift\n\n{table}", "en")


def test_no_figures_are_asked_about_twice_nor_by_a_lower_rank_or_a_threshold(read):
    rows = (f"{2015 + step}|{amount}" for step, amount in enumerate((120, 180, 150, 210, 170, 260)))
    table = _table("Year|Wheat output (tonnes)", *rows)
    document = read(f"{table}\nOnce more.\n\n{table.replace('output', 'Output')}", "page.md")
    written = QuestionWriter(PlainWording(FactIndex(facts_of(document)), "en", Random(0), document)).write(30)
    figures = [frozenset(fact.amount for fact in each.program.leaves()) for each in written if each.program]
    assert len(figures) == len(set(figures)) > 6
    assert not any(re.search("second|third|above|below", each) for each in _questions(document))


def test_a_quarter_under_its_year_is_worded_as_one_period(asked):
    questions = asked(_under_two_headers(("Año 2023", "Año 2024"), ("1° trimestre", "2° trimestre")), "es")
    assert answers(questions, r"valor para «Sur» \(2º trimestre de 2024\)") == {"34"}


def test_breakdowns_of_one_subject_share_its_title(asked):
    tables = (_table("Zona|# barcos", "Norte|3", "Sur|5"), _table("Clase|# barcos", "Veleros|7", "Barcazas|1"))
    questions = asked("\n".join(f"Tabla {at}: Flota amarrada\n\n{each}" for at, each in enumerate(tables, 1)), "es")
    assert answers(questions, "«Flota amarrada».*valor de «barcos» para «Veleros»") == {"7"}


@pytest.mark.parametrize(
    ("lines", "opening"),
    [
        (("Most people are on the water", "How do you get to work?"), "For the question “How do you get to work?”, "),
        (("Most people are on the water",), "In the chart “Most people are on the water”, "),
    ],
)
def test_a_surveys_chart_is_cited_by_its_question_or_else_its_message(lines, opening):
    figures = (Quantity(value=share, text=str(share), unit="%") for share in (60, 40))
    series = Series(unit="%", marks=[Mark(category=at, quantity=figure) for at, figure in enumerate(figures)])
    chart = Chart(id="img1", caption=" ".join(lines), categories=("Ferry", "Tram"), series=[series])
    headings = [Heading(id=f"h{at}", text=line, level=2) for at, line in enumerate(lines)]
    questions = _questions(Document(source="a.pdf", format="pdf", language="en", blocks=[*headings, chart]))
    assert questions and all(each.startswith(opening) for each in questions)


def _laid_out(read, text):
    return read(text, "page.md").model_copy(update={"format": "pdf"})


@pytest.mark.parametrize(
    ("title", "is_cited"),
    [
        ("HARBOUR BERTHS IN USE", True),
        ("PUBLIC HARBOUR NETWORK PUBLIC BERTHS", False),
        ("HARBOUR NETWORK OF THE NORTH COAST BERTHS IN USE", False),
        ("CRANES FOR HIRE BERTHS TAKEN", False),
    ],
)
def test_headings_that_were_read_as_one_title_are_not_cited(read, title, is_cited):
    tables = (_table("Quay|Day|Night", "North|4|3", "South|6|7"), _table("Yard|Old|New", "East|1|2", "West|8|9"))
    document = _laid_out(read, "\nAnd also.\n\n".join(tables))
    captions = (title, "CRANES FOR HIRE")
    blocks = [table.model_copy(update={"caption": own}) for table, own in zip(document.tables, captions, strict=True)]
    assert any("“North”" in each for each in _questions(document.model_copy(update={"blocks": blocks}))) == is_cited


def test_the_lines_of_a_merged_cell_are_not_taken_for_names(read):
    rows = ("Port|Old Basin|4|3", "Ellen|New Basin|6|7", "Oban|Ferry Slip|1|2")
    document = _laid_out(read, "Table 1: Calls\n\n" + _table("Town|Quay|Day|Night", *rows))
    table = document.tables[0].model_copy(update={"header_columns": 2})
    assert "merged cells" in _doubts(document.model_copy(update={"blocks": (table,)}))[0]["table1"]


def test_a_label_that_is_whole_elsewhere_is_not_asked_about_in_halves(read):
    first = _table("Town|Day|Night", "Port|4|3", "Ellen|6|7", "Oban|1|2", "Troon|8|5")
    second = _table("Town|Old|New", "Port Ellen|11|12", "Ayr|13|14")
    questions = _questions(_laid_out(read, f"Table 1: Calls\n\n{first}\nTable 2: Cranes\n\n{second}"))
    assert any("“Oban”" in each for each in questions) and not any("“Ellen”" in each for each in questions)


def test_a_total_is_no_item_and_what_is_left_over_is_not_compared(asked):
    rows = ("Norte|31|5", "Sul|42|9", "Outros|14|2", "TOTAL|87|16")
    questions = asked("Tabela 1: Escalas nos cais do porto\n\n" + _table("Cais|Dia|Noite", *rows), "pt")
    assert answers(questions, "Norte.*Sul|Sul.*Norte") and not answers(questions, "TOTAL")
    assert answers(questions, "Outros") <= {"14", "2"}


def _panel(name, caption, categories):
    figures = (Quantity(value=70 - 9 * at, text=str(70 - 9 * at), unit="%") for at in range(len(categories)))
    series = Series(unit="%", marks=[Mark(category=at, quantity=figure) for at, figure in enumerate(figures)])
    return Chart(id=name, caption=caption, categories=categories, series=[series])


def test_a_panel_is_not_cited_without_the_sentence_that_its_labels_complete():
    opening = Heading(id="h1", text="I would take a ferry to ...", level=2)
    chart = _panel("img1", f"{opening.text} – Commuters from the outer islands", ("Work", "School"))
    assert not _questions(Document(source="a.pdf", format="pdf", language="en", blocks=[opening, chart]))


def test_a_panel_that_lacks_a_category_of_its_neighbour_is_in_doubt():
    panels = [_panel("img1", "Share by mode", ("Ferry", "Tram", "Bus")), _panel("img1-2", "Women", ("Ferry", "Tram"))]
    assert list(_doubts(Document(source="a.pdf", format="pdf", language="en", blocks=panels))[0]) == ["img1-2"]


def test_a_ratio_among_percentages_is_not_given_their_sign(asked):
    rows = ("Yield|12.5%|9.5%", "Drawdown|31.5%|22.5%", "Hit share|55.5%|51.5%", "Sharpe|0.9|0.7")
    questions = asked("Table 1: Results by model\n\n" + _table("Item|Fast|Slow", *rows), "en")
    assert "12.5%" in questions.values() and not {"0.9%", "0.7%"} & set(questions.values())


def test_a_unit_under_a_title_is_not_cited_with_it():
    chart = _panel("img1", "Share of trips by mode – (trips/km²)", ("Ferry", "Tram"))
    questions = _questions(Document(source="a.pdf", format="pdf", language="en", blocks=[chart]))
    assert questions and all("“Share of trips by mode”" in each for each in questions)
