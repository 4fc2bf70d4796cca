import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK

from tercet.document import Period
from tercet.language.periods import find_periods, parse_period


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("2019年", "2019"),
        ("2017—2021年", "2017..2021"),
        ("2019-22", "2019..2022"),
        ("1—2月", "M01..M02"),
        ("2024年1-5月份", "2024-M01..M05"),
        ("前五个月", "M01..M05"),
        ("上半年", "M01..M06"),
        ("2024年四季度", "2024-M10..M12"),
        ("前三季度", "M01..M09"),
        ("2023年7月至2024年7月", "2023-M07..2024-M07"),
        ("January-May 2024", "2024-M01..M05"),
        ("Q3 2021", "2021-M07..M09"),
        ("second half of 2020", "2020-M07..M12"),
        ("2024-05", "2024-M05"),
        ("1Q15", "2015-M01..M03"),
        ("Q4'22", "2022-M10..M12"),
        ("Q2-15", "2015-M04..M06"),
        ("2H19", "2019-M07..M12"),
        ("FY '14", "2014"),
        ("'98", "1998"),
        ("2018F", "2018"),
        ("Mar '20", "2020-M03"),
        ("1999/00", "1999..2000"),
    ],
)
def test_a_period_is_read(text, period):
    assert str(parse_period(text)) == period


@pytest.mark.parametrize("text", ["2000万人", "2019.5", "$2020", "13月", "哪一月", "prices may be lower"])
def test_other_numbers_are_no_periods(text):
    assert find_periods(text) == ()


@pytest.mark.parametrize(("text", "year"), [("全年", 2021), ("去年", 2020), ("the previous year", 2020)])
def test_a_relative_year_follows_the_report(text, year):
    assert find_periods(text)[0].resolve(Period(year=2021)).year == year


@QUICK
@given(
    st.lists(
        st.sampled_from(["2020", "2021", "年", "月", "1", "12", "0", "—", "至", "季度", "前", "May", " ", "Q"]),
        max_size=9,
    )
)
def test_periods_never_overlap_and_have_real_months(pieces):
    spans = find_periods("".join(pieces))
    edges = [edge for span in spans for edge in (span.start, span.end)]
    assert edges == sorted(edges)
    assert all(1 <= (span.period.month or 1) <= 12 and (span.period.last_month or 1) <= 12 for span in spans)
