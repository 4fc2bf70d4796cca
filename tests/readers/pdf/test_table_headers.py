"""Headers, scales and figures of dense tables, as Chromium prints them."""

import pytest
from support import bar_chart, html_table, values

ROWS = [["Fares", "1,210", "1,180"], ["Fees", "340", "355"], ["Rents", "72", "69"]]


def scaled(table):
    return {
        (table.row_path(cell.row)[-1], cell.column): cell.quantity.value * cell.quantity.scale
        for cell in table.cells
        if cell.quantity
    }


def test_headers_of_one_two_and_three_lines_keep_their_own_columns(printed):
    names = ["Berths", "Cargo<br>landed", "Crews", "Ships<br>waiting for<br>a pilot", "Tugs", "Days<br>lost"]
    head = "".join(f'<th style="text-align: center; vertical-align: middle">{name}</th>' for name in ["Port", *names])
    rows = [[port, *(f"{size + at}.5" for at in range(6))] for port, size in (("Alby", 10), ("Bren", 20), ("Cole", 30))]
    style = "<style>td { text-align: center }</style>"
    (table,) = printed(style + html_table(rows, f"<tr>{head}</tr>", "width: 420pt; table-layout: fixed")).tables
    assert [table.column_path(at) for at in range(1, 7)] == [(name.replace("<br>", " "),) for name in names]


def test_stacked_tables_keep_their_own_headers(printed):
    rows = [
        ["<b>Returns</b>", "", "<b>Change</b>"],
        ["One month", "", "4.2"],
        ["One year", "", "11.7"],
        ["<b>Accounts</b>", "<b>3T23</b>", "<b>3T24</b>"],
        *ROWS,
    ]
    returns, accounts = printed(html_table(rows)).tables
    assert values(returns)["One year", "Change"] == 11.7
    assert values(accounts)["Fees", "3T24"] == 355


def test_rows_under_a_later_heading_share_the_header_above(printed):
    style = "width: 300pt; table-layout: fixed"
    later = [["Wages", "610", "590"], ["Fuel", "220", "270"]]
    html = html_table([["", "2024", "2023"], *ROWS], style=style) + '<h3 style="margin-top: 70pt">Costs</h3>'
    _, costs = printed(html + html_table(later, style=style)).tables
    assert values(costs)["Fuel", "2023"] == 270


def test_headings_amid_the_columns_give_their_rows_a_unit(printed):
    def section(heading, *rows):
        cells = "".join(f"<tr>{''.join(f'<td>{text}</td>' for text in row)}</tr>" for row in rows)
        return f'<tr><td></td><td colspan="3" style="text-align: center">{heading}</td></tr>{cells}'

    head = "<tr><th></th><th>2022</th><th>2023</th><th>2024</th></tr>"
    head += section("(In billions of euros)", ["Revenue", "41", "44", "47"], ["Spending", "45", "46", "48"])
    head += section("(In percent of GDP)", ["Debt", "61.2", "60.4", "59.9"], ["Deficit", "2.1", "1.0", "0.5"])
    (table,) = printed(html_table([], head, "width: 400pt")).tables
    assert table.column_path(2) == ("2023",)
    assert (scaled(table)["Revenue", 1], scaled(table)["Debt", 3]) == (41e9, 59.9)


@pytest.mark.parametrize(("unit", "scale"), [("A$’m", 1e6), ("R’000", 1e3), ("MEUR", 1e6), ("SEK m", 1e6)])
def test_a_scale_under_each_year(printed, unit, scale):
    (table,) = printed(html_table([["", f"2024<br>{unit}", f"2023<br>{unit}"], *ROWS])).tables
    assert scaled(table)["Fees", 2] == 355 * scale


def test_a_scale_in_a_box_of_its_own(printed):
    box = html_table([["Presented in", "1,000,000 EUR"], ["Basis", "Consolidated"]], style="margin-bottom: 70pt")
    boxed = "<style>table:first-of-type td { border: 1px solid }</style>"
    *_, table = printed(boxed + box + html_table([["", "2024", "2023"], *ROWS], style="width: 420pt")).tables
    assert scaled(table)["Fees", 1] == 340e6


def test_multiples_prices_and_flagged_figures_are_numbers(printed):
    rows = [["EUR million", "2024", "2025E"], ROWS[0], ["Cover", "5.8x", "6.1x"], ["Sales", "1,300 A", "1,420 E"]]
    (table,) = printed(html_table([*rows, ["P/E", "14.2", "12.9"]])).tables
    assert [scaled(table)[label, 2] for label in ("Cover", "Sales", "P/E")] == [6.1, 1420e6, 12.9]


def test_names_after_ranks_label_their_rows(printed):
    rows = [["Then", "Now", "Port", "Calls"], ["2", "1", "Alby", "910"], ["1", "2", "Bren", "870"]]
    (table,) = printed(html_table([*rows, ["3", "3", "Cole", "655"]])).tables
    assert values(table)["1 > 2 > Bren", "Calls"] == 870


def test_a_total_ends_the_rows_of_its_heading(printed):
    indented = '<div style="margin-left: 12pt">{}</div>'.format
    rows = [["", "2024", "2023"], ["Cost of sales:", "", ""], ["Fuel", "40", "35"], ["Wages", "60", "55"]]
    rows += [["Total cost of sales", "100", "90"], [indented("Gross margin"), "31", "27"]]
    (table,) = printed(html_table(rows)).tables
    assert values(table)["Gross margin", "2023"] == 27


def test_a_recurring_rate_is_part_of_the_amount_above_it(printed):
    rows = [["", "2024", "2023"], ROWS[0], ["Growth (%)", "2.5", "3.1"], ROWS[1], ["Growth (%)", "-4.2", "1.7"]]
    (table,) = printed(html_table(rows)).tables
    assert values(table)["Fees > Growth (%)", "2024"] == -4.2


def test_small_charts_are_named_by_the_line_below_each(printed):
    named = '<div>{}<p style="text-align: center; font-weight: bold; margin: 20pt 0 0">{}</p></div>'.format
    charts = "".join(named(bar_chart(), name) for name in ("North quay", "South quay"))
    report = printed(f'<div style="display: grid; gap: 40pt; width: max-content">{charts}</div>')
    assert [chart.caption for chart in report.charts] == ["North quay", "South quay"]
