import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK

from tercet.language.lexicon import in_language
from tercet.language.numbers import decimals, find_quantities, infer_decimal_mark, parse_quantity
from tercet.language.units import scale_of, split_unit, stated_unit


@pytest.mark.parametrize(
    ("text", "value", "unit", "scale"),
    [
        ("17012.7亿元", 17012.7, "亿元", 1e8),
        ("15.6万亿元", 15.6, "万亿元", 1e12),
        ("1,234.5", 1234.5, "", 1),
        ("139 728", 139728, "", 1),
        ("−3.1%", -3.1, "%", 1),
        ("１２．５％", 12.5, "％", 1),
        ("(120)", -120, "", 1),
        ("($258)", -258, "$", 1),
        ("$5 million", 5, "$ million", 1e6),
        ("-0.4(百分点)", -0.4, "百分点", 1),
        ("5千克", 5, "千克", 1),
        ("14.3/10万", 14.3, "/10万", 1),
        ("1.2E+06", 1200000, "", 1),
        ("5.5-", -5.5, "", 1),
        ("$310m", 310, "$ m", 1e6),
        ("8.1[3]", 8.1, "", 1),
    ],
)
def test_a_printed_number_keeps_its_value_unit_and_scale(text, value, unit, scale):
    quantity = parse_quantity(text)
    assert (quantity.value, quantity.unit, quantity.scale) == (value, unit, scale)


@pytest.mark.parametrize("text", ["", "-", "2019年", "5G", "90-144", "1.2.3", "(12", "9" * 400])
def test_other_text_is_no_number(text):
    assert parse_quantity(text) is None


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("指数为105，234家企业", [105, 234]),
        ("来場者は１，４８６，９００．５人", [1486900.5]),
        ("比率は４．５，３２０社", [4.5, 320]),
        ("共15，000人，1，234，567元", [15000, 1234567]),
        ("About 37 210 people and 120 000 cars", [37210, 120000]),
        ("on May 5 120 came, in Table 3 250 firms", [5, 120, 3, 250]),
        ("it cost 1'250'500 francs", [1250500]),
    ],
)
def test_a_wide_comma_a_space_or_an_apostrophe_may_group_the_digits_in_a_sentence(text, numbers):
    assert [span.quantity.value for span in find_quantities(text)] == numbers


def test_the_decimal_mark_follows_the_numbers_that_can_be_read_one_way():
    assert infer_decimal_mark(["5.057", "18,3", "1.676.078"]) == ","
    assert infer_decimal_mark(["5,057", "18.3"]) == "."


@pytest.mark.parametrize(
    ("label", "parts"),
    [
        ("产量（万吨）", ("产量", "万吨")),
        ("单位：亿元", ("", "亿元")),
        ("Revenue, $ million", ("Revenue", "$ million")),
        ("单位：亿元，%", ("", "亿元")),
        ("单位：千元 币种：人民币", ("", "千元")),
        ("单位：人民币百万元", ("", "人民币百万元")),
        ("Sales ($ in millions)", ("Sales", "$ in millions")),
        ("(in millions, except per share data)", ("", "millions")),
        ("Cost (£000)", ("Cost", "£000")),
        ("Share in %", ("Share", "%")),
        ("水果（含果用瓜）", ("水果（含果用瓜）", "")),
    ],
)
def test_a_header_is_parted_from_its_unit(label, parts):
    assert split_unit(label) == parts


@QUICK
@given(st.integers(-(10**11), 10**11), st.integers(0, 3), st.sampled_from([",", " ", ""]), st.booleans())
def test_any_formatted_number_is_read_back(digits, places, grouper, decimal_comma):
    text = f"{digits / 10**places:,.{places}f}".replace(",", grouper)
    text = text.translate(str.maketrans(".,", ",.")) if decimal_comma else text
    quantity = parse_quantity(text, "," if decimal_comma else ".")
    assert (quantity.value, decimals(quantity)) == (digits / 10**places, places)


@QUICK
@given(st.text("0123456789.,-%万亿元 $()aİ（）", max_size=24))
def test_found_numbers_lie_in_the_text_in_order(text):
    edges = [edge for span in find_quantities(text) for edge in (span.start, span.end)]
    assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges)


@pytest.mark.parametrize(
    ("code", "line", "scale"),
    [
        ("ko", "(단위: 백만원)", 1e6),
        ("ko", "(단위 : 억원, %)", 1e8),
        ("ko", "(조건)", 1),
        ("nl", "Bedragen x € 1.000", 1e3),
        ("de", "in TEUR", 1e3),
        ("tr", "1.000.000 TL", 1e6),
        ("en", "2024 $’m", 1e6),
        ("en", "Rate per 1,000", 1),
        ("en", "Less than $1,000", 1),
    ],
)
def test_the_scale_that_a_line_states(code, line, scale):
    with in_language(code):
        assert scale_of(stated_unit(line)) == scale


def test_a_korean_scale_and_unit_in_one_word():
    with in_language("ko"):
        assert [span.quantity.scale for span in find_quantities("예산은 3조원으로, 19.4만명이 쓴다")] == [1e12, 1e4]
