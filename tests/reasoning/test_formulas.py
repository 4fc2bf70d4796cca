"""An analyst's arithmetic: instructions, stated formulas, ratios by name, two steps and series."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK

import tercet
from tercet.language.request import parse_request
from tercet.programs.arithmetic import Arithmetic, Constant
from tercet.programs.results import Number
from tercet.reasoning.formulas.formula import formula_of, parse_definition
from tercet.reasoning.ratios import load_ratios

FILING = """# Halden Pumps Inc annual report 2023

Halden Pumps makes pumps and valves. It sells them in Europe and Asia. Its plants are in Norway. Demand was firm.

## Segments

Table 1. Valves segment (in millions of dollars)

| Item | 2023 | 2022 |
|---|--:|--:|
| Revenue | 1,100 | 900 |
| Operating income | 220 | 150 |

Table 2. Pumps segment (in millions of dollars)

| Item | 2023 | 2022 |
|---|--:|--:|
| Revenue | 3,900 | 3,500 |
| Operating income | 530 | 450 |

## Consolidated statements of income

(in millions of dollars)

| Item | 2023 | 2022 | 2021 |
|---|--:|--:|--:|
| Net sales | 5,000 | 4,400 | 4,000 |
| Cost of sales | 3,200 | 2,900 | 2,700 |
| Operating income | 750 | 600 | 480 |
| Interest expense | (50) | (40) | (40) |
| Income before income taxes | 700 | 560 | 440 |
| Provision for income taxes | 140 | 112 | 88 |
| Net income | 560 | 448 | 352 |

## Consolidated balance sheets

(in millions of dollars)

| Item | 2023 | 2022 |
|---|--:|--:|
| Cash and cash equivalents | 310 | 280 |
| Inventories | 820 | 780 |
| Total current assets | 1,900 | 1,700 |
| Property and equipment, net | 2,600 | 2,400 |
| Total assets | 6,250 | 5,750 |
| Accounts payable | 430 | 370 |
| Total current liabilities | 1,100 | 1,000 |
| Total stockholders' equity | 2,900 | 2,700 |

## Consolidated statements of cash flows

(in millions of dollars)

| Item | 2023 | 2022 | 2021 |
|---|--:|--:|--:|
| Depreciation and amortization | 210 | 190 | 170 |
| Net cash provided by operating activities | 912 | 804 | 700 |
| Purchases of property and equipment | (275) | (231) | (200) |
| Dividends paid | (168) | (150) | (120) |
"""
YEARS = "Year,Margin (%),Visitors\n2022,61,980\n2021,58,870\n2020,52,640\n2019,55,910\n"


@pytest.fixture(scope="module")
def filing(tmp_path_factory):
    (path := tmp_path_factory.mktemp("formulas") / "filing.md").write_text(FILING)
    return tercet.read(path)


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("What was revenue in 2022?", 4400),
        ("You are a credit analyst. Using the cash flow statement, what was FY2023 capex? Thanks!", 275),
        ("What were Halden's total assets at the end of 2023? Answer in USD billions, to one decimal place.", 6.3),
        ("According to Table 1, what was revenue in 2022?", 900),
        ("What is the 2023 current_ratio? Round to two decimals.", 1.73),
        ("What is the FY2023 fixed asset turnover ratio?", 2),
        ("What is the net income to total assets ratio of Halden in 2023? Round to three decimals.", 0.09),
        ("What is FY2023 revenue / (average PP&E between FY2022 and FY2023)?", 2),
        ("Operating income plus D&A in 2022, divided by revenue, as a percentage", 17.95),
        ("What is the spread for 2023? Define the spread as net income less dividends paid.", 392),
        ("NOPAT = operating income × (1 − effective tax rate). What was it in 2023?", 600),
        ("What is 2023 DPO? DPO is 365 * (average accounts payable) / (COGS + change in inventory).", 45.06),
        ("What is the 2021 - 2023 three-year average of capex as a % of revenue? Round to two decimals.", 5.25),
        ("By how many basis points did the operating margin change from 2021 to 2023?", 300),
        ("Take operating cash flow, subtract capex and dividends, and divide by revenue for 2023, in percent.", 9.38),
        ("What is DIO − DPO in 2023, where DIO = 365 × inventories / COGS and DPO = 365 × AP / COGS?", 44.48),
        ("current ratio 2022", 1.7),
        ("What was free cash flow in 2023?", 637),
        ("ROE FY23", 20),
        ("What was the gross margin in 2023?", 36),
        ("What was interest coverage in 2022?", 15),
        ("Revenue CAGR from 2021 to 2023, with one decimal", 11.8),
        ("Wie hoch war die Nettomarge 2023? Bitte mit einer Nachkommastelle.", 11.2),
        ("2023年的存货周转率是多少？保留两位小数。", 4),
    ],
)
def test_what_is_asked_is_computed_from_the_primary_statements(filing, question, value):
    assert tercet.ask(question, filing).value == value


def test_each_operand_is_cited_and_the_definition_is_shown(filing):
    answer = tercet.ask("What was the asset turnover in 2023?", filing)
    assert answer.value == 0.8333
    assert answer.calculation.startswith("asset turnover = revenue / average total assets; 5000")
    assert [each.text.partition(": ")[2].split()[0].lstrip("$") for each in answer.evidence] == [
        "5,000",
        "5,750",
        "6,250",
    ]


@pytest.mark.parametrize(
    ("question", "lacking"),
    [
        ("What is 2023 goodwill / total assets?", "“goodwill” for 2023"),
        ("asset turnover 2022", "“total assets” for 2021"),
    ],
)
def test_a_missing_operand_is_named(filing, question, lacking):
    answer = tercet.ask(question, filing)
    assert answer.status == "unanswerable"
    assert lacking in answer.reason
    assert answer.passages


def test_a_printed_ratio_goes_before_a_computed_one_unless_the_question_defines_it(read):
    report = read(FILING.replace("Demand was firm.", "The return on equity was 19.3% in 2023."), "printed.md")
    assert tercet.ask("What was the return on equity in 2023?", report).value == 19.3
    stated = "What was the return on equity in 2023? ROE is defined as net income / average equity. Answer in percent."
    assert tercet.ask(stated, report).value == 20


def test_a_ratio_that_the_question_seems_to_define_otherwise_is_doubted(filing):
    answer = tercet.ask("What was the quick ratio in 2023, using cash and receivables?", filing)
    assert answer.confidence < 0.5
    assert "does not take in “cash”" in " ".join(answer.caveats)


def test_a_figure_without_a_scale_is_not_restated(read):
    answer = tercet.ask(
        "What was rent in 2023? Answer in billions.", read("Item,2023\nRent,$581\nWages,$902\n", "a.csv")
    )
    assert answer.value == 581
    assert "No scale was found" in answer.caveats[0]


@pytest.mark.parametrize(
    ("question", "value"), [("What were sales in Asia / Pacific?", 310), ("Продажи в регионе Волго-Вятский?", 95)]
)
def test_a_sign_within_a_label_computes_nothing(read, question, value):
    regions = read("Region,Sales\nAsia / Pacific,310\nEurope,520\nВолго-Вятский,95\n", "regions.csv")
    assert tercet.ask(question, regions).value == value


def test_a_figure_per_share_is_no_operand_in_place_of_the_amount(read):
    per_share = "\n## Selected data\n\n|Item|2023|\n|-|-|\n|Net income per share|5.60|\n"
    assert tercet.ask("net margin 2023", read(FILING + per_share, "selected.md")).value == 11.2


def test_a_percentage_of_a_percentage_is_a_percentage():
    assert Arithmetic("product", (Constant(Number(31, "%")), Constant(Number(59, "%")))).run().say("en") == "18.29%"


def test_a_user_can_add_ratios(filing, tmp_path, monkeypatch):
    own = tmp_path / "ratios.toml"
    own.write_text('[ratios.renewal]\nnames = ["renewal rate"]\nformulas = ["capex / D&A"]\nunit = "%"\n')
    monkeypatch.setenv("TERCET_RATIOS", str(own))
    assert tercet.ask("renewal rate 2022", filing).answer == "121.58%"
    own.write_text("[ratios.renewal]\nnames = []\n")
    with pytest.raises(tercet.UsageError, match=r"ratios\.renewal\.names"):
        tercet.ask("renewal rate 2022", filing)


def test_a_definition_by_itself_is_refused(filing):
    answer = tercet.ask("What is the buffer in 2023? The buffer is defined as revenue - buffer.", filing)
    assert (answer.status, answer.guess) == ("unanswerable", None)


def test_every_shipped_formula_parses():
    ratios = load_ratios()
    assert all(parse_definition(text, ratios) for ratio in ratios.ratios.values() for text in ratio.formulas)


def test_a_value_is_picked_by_another(read):
    answer = tercet.ask("In the year when the margin was 58%, how many visitors were there?", read(YEARS, "years.csv"))
    assert answer.value == 870


def test_a_series_has_its_labels_in_order_of_time(filing, cli):
    question = "What was net income in each year?"
    row = json.loads(cli("ask", question, filing.source, "--json").out)
    assert [(each["label"], each["value"]) for each in row["series"]] == [("2021", 352), ("2022", 448), ("2023", 560)]
    assert [line.split()[:2] for line in cli("ask", question, filing.source).out.splitlines()[1:4]] == [
        ["2021", "352"],
        ["2022", "448"],
        ["2023", "560"],
    ]


@pytest.mark.parametrize(
    ("text", "asked", "decimals"),
    [
        (
            "Assume that you are an auditor. How many plants are there? Please answer briefly.",
            "How many plants are there?",
            None,
        ),
        ("Among women, what share agreed? Round your answer to 1 dp.", "Among women, what share agreed?", 1),
        ("Core capital of the group in £bn, June 2022", "Core capital of the group in £bn, June 2022", None),
        ("Which three places grew fastest?", "Which three places grew fastest?", None),
        ("How large is the Fed's balance sheet?", "How large is the Fed's balance sheet?", None),
        ("What was output on page 9, excluding mining?", "What was output, excluding mining?", None),
        ("¿Cuál fue la tasa de paro? Redondea a dos decimales.", "¿Cuál fue la tasa de paro?", 2),
        ("2023年失业率是多少？请保留一位小数。", "2023年失业率是多少？", 1),
    ],
)
def test_what_surrounds_a_question_is_told_from_what_it_asks(text, asked, decimals):
    request = parse_request(text)
    assert (request.without_places, request.form.decimals) == (asked, decimals)


@pytest.mark.parametrize(
    "text",
    [
        "How much was sold over the web in 2023?",
        "net margin a year earlier?",
        "Who gets over (half)?",
        "margin of error?",
    ],
)
def test_everyday_words_are_no_formula(text):
    assert formula_of(text, load_ratios(), (), None) is None


def _value(term):
    if isinstance(term, Number):
        return term.value
    left, right = _value(term.left), _value(term.right)
    return {"sum": left + right, "difference": left - right, "product": left * right}[term.function]


SUMS = st.recursive(
    st.integers(1, 900).map(lambda number: (str(number), number)),
    lambda parts: st.builds(
        lambda a, b, c, sign: (f"({a[0]} {sign} {b[0]} * {c[0]})", a[1] + int(f"{sign}1") * b[1] * c[1]),
        parts,
        parts,
        parts,
        st.sampled_from("+-"),
    ),
    max_leaves=9,
)


@QUICK
@given(SUMS)
def test_signs_and_brackets_bind_as_in_school(formula):
    assert _value(parse_definition(formula[0], load_ratios())) == pytest.approx(formula[1])


PIECES = """( ) ( / * + - = : , . ? revenue ROE capex average margin of and is as less over 2023 FY22 365 3-year
page Table decimals 占 除以"""


@QUICK
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=14).map(" ".join))
def test_any_text_gives_a_formula_or_none(text):
    request = parse_request(text)
    assert request.text
    formula = formula_of(request.without_places, load_ratios(), (), None)
    assert formula is None or formula.term


def test_a_date_is_given_in_the_form_asked_for(read):
    notice = read("The hearing took place on February 8, 2021. The judge was Ines Roca. Nobody appealed.", "notice.txt")
    assert tercet.ask("When did the hearing take place? Format the date as YYYY-MM-DD.", notice).answer == "2021-02-08"
