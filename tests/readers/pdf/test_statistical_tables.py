"""The forms of table that statistical offices, central banks and pollsters use, as Chromium prints them."""

import pytest
from support import html_table, values

SECTORS = ["Farming", "Mining", "Building", "Transport"]
WIDE = "width: 100%"


def figures(columns, labels=SECTORS):
    """Rows in which the cell of row r and column c, both counted from 1, holds 10 r + c + 0.5."""
    return [[label, *(f"{10 * row + at}.5" for at in range(1, columns + 1))] for row, label in enumerate(labels, 1)]


def header(*texts):
    return f"<tr>{''.join(f'<th>{text}</th>' for text in texts)}</tr>"


def groups(align, *spans):
    cells = (f'<th colspan="{span}" style="text-align: {align}">{text}</th>' for text, span in spans)
    return f"<tr><th></th>{''.join(cells)}</tr>"


def column_paths(table):
    return [table.column_path(at) for at in range(table.header_columns, table.width)]


def quantities(table, column):
    return [cell.quantity for cell in table.cells if cell.column == column and cell.quantity]


def row_paths(table):
    return [table.row_path(row) for row in range(table.header_rows, table.height)]


@pytest.mark.parametrize(
    ("align", "spans", "names"),
    [
        ("center", [("Sex", 2), ("Age", 3), ("Home", 2)], ["Men", "Women", "Young", "Middle", "Old", "Town", "Farm"]),
        ("left", [("Exports", 3), ("Imports", 2)], ["Value", "Volume", "Price", "Goods", "Services"]),
        ("right", [("Quarter", 3), ("Half", 2)], ["Actual", "Plan", "Change", "Actual", "Plan"]),
    ],
)
def test_unruled_groups_share_out_the_columns(printed, align, spans, names):
    head = groups(align, *spans) + header("", *names)
    (table,) = printed(html_table(figures(len(names)), head, WIDE)).tables
    over = [text for text, span in spans for _ in range(span)]
    assert column_paths(table) == list(zip(over, names, strict=True))


def test_a_year_over_its_first_month_holds_for_the_others(printed):
    head = header("", "2023", "", "2024", "", "") + header("", "Nov", "Dec", "Jan", "Feb", "Mar")
    (table,) = printed(html_table(figures(5), head, WIDE)).tables
    assert [path[0] for path in column_paths(table)] == ["2023", "2023", "2024", "2024", "2024"]


def test_a_year_beside_its_first_quarter_holds_for_the_later_ones_only(printed):
    periods = [("2021", ""), ("2022", ""), ("2022", "Q3"), ("", "Q4"), ("2023", "Q1"), ("", "Q2")]
    rows = [[year, quarter, "71.5", "12.5"] for year, quarter in periods]
    (table,) = printed(html_table(rows, header("Year", "Quarter", "Index", "Change"), "width: 60%")).tables
    assert row_paths(table)[3:] == [("2022", "Q4"), ("2023", "Q1"), ("2023", "Q2")]


@pytest.mark.parametrize("names", [["10%", "25%", "50%"], ["1", "2", "3", "4+"], ["2023 %", "2022 %"]])
def test_numbers_as_headers(printed, names):
    (table,) = printed(html_table(figures(len(names)), header("Sector", *names), WIDE)).tables
    assert column_paths(table) == [(name,) for name in names]


def test_a_labelled_row_that_happens_to_count_is_no_header(printed):
    rows = [["Plants", "1", "2", "3"], *figures(3)]
    (table,) = printed(html_table(rows, header("", "2022", "2023", "2024"), WIDE)).tables
    assert values(table)["Plants", "2024"] == 3


def test_the_first_line_of_one_header_spans_no_others(printed):
    head = header("", "Euro", "Singapore<br>Dollar", "Yen")
    (table,) = printed(html_table(figures(3), head, WIDE + "; table-layout: fixed")).tables
    assert column_paths(table) == [("Euro",), ("Singapore Dollar",), ("Yen",)]


@pytest.mark.parametrize(("unit", "scale"), [("1 000", 1e3), ("Millions of persons", 1e6)])
def test_a_scale_in_the_header(printed, unit, scale):
    head = header("", "Employed", "Share") + header("Sector", unit, "%")
    (table,) = printed(html_table(figures(2), head, WIDE)).tables
    assert {quantity.scale for quantity in quantities(table, 1)} == {scale}
    assert {quantity.scale for quantity in quantities(table, 2)} == {1}


def test_a_scale_for_the_page_spares_the_numbers_of_notes(printed):
    html = "<p>All amounts in EUR thousand unless otherwise stated</p><h3>Revenue</h3><p>It rose in every sector.</p>"
    rows = [[sector, str(note), "1,210", "1,180"] for note, sector in enumerate(SECTORS, 4)]
    (table,) = printed(html + html_table(rows, header("", "Note", "2024", "2023"), WIDE)).tables
    assert [quantities(table, column)[0].scale for column in (1, 2)] == [1, 1e3]


def test_signs_in_a_column_of_their_own(printed):
    signs = ["+", "–", "–", "+"]
    rows = [[sector, "410", sign, f"{at}.5"] for at, (sector, sign) in enumerate(zip(SECTORS, signs, strict=True), 1)]
    head = '<tr><th></th><th>Firms</th><th colspan="2">Change</th></tr>'
    (table,) = printed(html_table(rows, head)).tables
    assert [values(table)[sector, "Change"] for sector in SECTORS] == [1.5, -2.5, -3.5, 4.5]


@pytest.mark.parametrize(("text", "value"), [("▼3.2", -3.2), ("4.1 (3.9–4.4)", 4.1), ("4.1 ± 0.3", 4.1)])
def test_figures_with_arrows_and_intervals(printed, text, value):
    (table,) = printed(html_table([[sector, text, "12.5"] for sector in SECTORS], header("", "Rate", "Share"))).tables
    assert values(table)["Mining", "Rate"] == value


def test_labels_between_the_quarters_and_the_years(printed):
    rows = [["1,210", "1,180", sector, "4,900", "4,750"] for sector in SECTORS]
    (table,) = printed(html_table(rows, header("Q4 2024", "Q4 2023", "Sector", "2024", "2023"), WIDE)).tables
    assert (values(table)["Mining", "Q4 2024"], values(table)["Mining", "2023"]) == (1210, 4750)


def test_labels_that_stand_between_their_two_rows(printed):
    body = "".join(
        f'<tr><td rowspan="2" style="vertical-align: middle">{sector}</td><td>Firms</td><td>410</td><td>415</td></tr>'
        '<tr><td style="text-align: right">Staff</td><td>9,100</td><td>9,250</td></tr>'
        for sector in SECTORS
    )
    (table,) = printed(html_table([], header("", "", "2023", "2024") + body, WIDE)).tables
    assert row_paths(table) == [(sector, measure) for sector in SECTORS for measure in ("Firms", "Staff")]


def test_wrapped_labels_that_go_on_with_a_capital(printed):
    labels = ["Support For Small Enterprises In Rural Areas", "Health", "National Fund For Housing And Urban Renewal"]
    style = "<style>td { vertical-align: top } td:first-child { width: 130pt }</style>"
    rows = figures(2, [*labels, "Roads", "Ports", "Parks"])
    (table,) = printed(style + html_table(rows, header("Measure", "2023", "2024"), "width: 260pt")).tables
    assert row_paths(table)[:3] == [(label,) for label in labels]


def test_two_headings_in_a_row_are_two_levels(printed):
    rows = [
        *(["ASSETS", "", ""], ["Current:", "", ""], *figures(2, ["Cash", "Stocks"])),
        *(["Fixed:", "", ""], *figures(2, ["Land", "Ships"])),
        *(["EQUITY", "", ""], *figures(2, ["Shares", "Reserves"])),
    ]
    style = "<style>td { padding: 3pt 8pt }</style>"
    (table,) = printed(style + html_table(rows, header("Item", "2024", "2023"), WIDE)).tables
    assert {("ASSETS", "Fixed:", "Land"), ("EQUITY", "Shares")} <= set(row_paths(table))


def test_rows_that_add_up_to_a_bold_one_are_its_parts(printed):
    rows = [["<b>North</b>", "1,500"], ["Alby", "900"], ["Bren", "600"]]
    rows += [["<b>Surplus</b>", "2,000"], ["Fees", "310"], ["Rents", "120"]]
    (table,) = printed(html_table(rows, header("Place", "People"))).tables
    assert {("North", "Bren"), ("Fees",)} <= set(row_paths(table))


def test_a_header_above_rows_that_stand_far_apart(printed):
    style = "<style>td, th { padding: 20pt 8pt; font-size: 11pt }</style>"
    (table,) = printed(style + html_table(figures(2), header("Sector", "Sales", "Profit"), WIDE)).tables
    assert values(table)["Mining", "Profit"] == 22.5
