"""Layouts of slides and survey reports that are easily misread."""

import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from support import series_values

YEARS = ["2019", "2020", "2021", "2022"]
GROUPS = ["Everyone", "Students", "Workers", "Retirees"]
LOWER, UPPER = np.array([20, 25, 30, 34]), np.array([12, 16, 11, 19])
NAVY, SKY, GOLD = "#12305a", "#7fb2e5", "#d9a521"


@pytest.fixture
def axes():
    axes = Figure((7, 4.5)).subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


@pytest.fixture
def chart_of(read):
    def draw_and_read(axes):
        buffer = io.BytesIO()
        axes.figure.savefig(buffer, format="png")
        (chart,) = read(buffer.getvalue()).charts
        return chart

    return draw_and_read


def columns(chart):
    return {name: list(own.values()) for name, own in series_values(chart).items()}


def without_value_axis(axes, side="left"):
    axes.spines[side].set_visible(False)
    (axes.set_yticks if side == "left" else axes.set_xticks)([])


def legend_below(axes, **style):
    axes.figure.subplots_adjust(bottom=0.2)
    axes.figure.legend(ncols=3, frameon=False, loc="lower center", **style)


@pytest.mark.parametrize("with_axis", [True, False])
def test_printed_totals_become_a_series_and_shades_are_named(axes, chart_of, with_axis):
    axes.bar_label(axes.bar(YEARS, LOWER, 0.5, color=NAVY, label="Cash"), label_type="center", color="white")
    axes.bar_label(axes.bar(YEARS, UPPER, 0.5, LOWER, color=SKY, label="Credit"), LOWER + UPPER, padding=4)
    legend_below(axes)
    if not with_axis:
        without_value_axis(axes)
    chart = chart_of(axes)
    assert columns(chart) == {
        "Cash": list(LOWER),
        "Credit": pytest.approx(UPPER, abs=1),
        "Total": list(LOWER + UPPER),
    }
    assert [series.colour for series in chart.series] == ["dark blue", "light blue", ""]


def test_a_sample_that_touches_its_name_still_names_its_line(axes, chart_of):
    axes.plot(YEARS, LOWER, color="red", linewidth=3, label="Exports")
    axes.plot(YEARS, UPPER, color="black", linewidth=3, label="Imports")
    legend_below(axes, handletextpad=0, handlelength=3)
    assert columns(chart_of(axes)) == {"Exports": pytest.approx(LOWER, abs=1), "Imports": pytest.approx(UPPER, abs=1)}


def test_a_legend_keeps_wrapped_names(axes, chart_of):
    axes.bar(YEARS, LOWER, 0.5, color=NAVY, label="Loans for\npublic\nhousing")
    axes.bar(YEARS, UPPER, 0.5, LOWER, color=GOLD, label="Bonds")
    axes.figure.subplots_adjust(right=0.75)
    axes.figure.legend(loc="center right", frameon=False, labelspacing=2)
    assert set(columns(chart_of(axes))) == {"Loans for public housing", "Bonds"}


def test_back_to_back_bars_are_positive_and_named_by_their_headings(axes, chart_of):
    for own, sign, colour, name in ((UPPER, -1, GOLD, "Oppose"), (LOWER, 1, SKY, "Support")):
        axes.bar_label(axes.barh(GROUPS, sign * own, 0.6, color=colour), own, label_type="center")
        axes.text(sign * 8, -0.5, name, ha="center", weight="bold")
    axes.invert_yaxis()
    without_value_axis(axes, "bottom")
    axes.figure.subplots_adjust(left=0.2)
    assert columns(chart_of(axes)) == {"Oppose": list(UPPER), "Support": list(LOWER)}


def test_rows_in_sections_and_panels_keep_their_own_labels(axes, chart_of):
    places = [0, 1.8, 2.8, 3.8]
    for own, left, colour, name in ((LOWER, 0, GOLD, "At home"), (UPPER, 48, SKY, "At work")):
        axes.bar_label(axes.barh(places, own, 0.7, left, color=colour), own, label_type="center")
        axes.text(left, -0.55, name)
    axes.set_yticks(places, GROUPS)
    axes.invert_yaxis()
    without_value_axis(axes, "bottom")
    axes.figure.subplots_adjust(left=0.2)
    chart = chart_of(axes)
    assert (list(chart.categories), columns(chart)) == (GROUPS, {"At home": list(LOWER), "At work": list(UPPER)})


def test_lines_of_one_hue_without_an_axis_take_whole_numbers_and_coloured_names(axes, chart_of):
    for own, colour, name in ((LOWER + 30, "#9c7c22", "Agree"), (UPPER, "#d4a932", "Disagree")):
        axes.plot(YEARS, own, color=colour, linewidth=3)
        axes.text(1.5, own[1] - 8, name, color=colour, weight="bold", ha="center")
        for x, value in enumerate(own):
            axes.text(x, value + 2, str(value), ha="center")
    axes.set_ylim(0, 75)
    without_value_axis(axes)
    assert columns(chart_of(axes)) == {"Agree": list(LOWER + 30), "Disagree": list(UPPER)}


def test_a_line_has_every_year_and_keeps_its_title_without_logo_or_credit(axes, chart_of):
    values = [12, 15, 14, 22, 19, 26, 24, 31, 27]
    axes.plot(range(2010, 2019), values, color="firebrick")
    axes.set(xticks=range(2010, 2019, 2), yticks=[0, 10, 20, 30], ylim=(0, 33), title="Harvest of the valley")
    axes.figure.text(0.93, 0.94, "Acme", color="white", ha="center", bbox={"color": NAVY, "pad": 8})
    axes.figure.text(0.93, 0.035, "Open data", ha="center")
    chart = chart_of(axes)
    assert (chart.caption, chart.categories) == ("Harvest of the valley", tuple(map(str, range(2010, 2019))))
    assert columns(chart)[chart.caption] == pytest.approx(values, abs=0.5)


def test_an_unlabelled_line_takes_the_axis_that_its_name_tells(axes, chart_of):
    axes.bar(YEARS, LOWER, 0.5, color="silver", label="Capacity")
    axes.plot(YEARS, UPPER, color="blue", label="Demand")
    right = axes.twinx()
    right.plot(YEARS, [82, 90, 86, 95], color="red", label="% in use")
    right.set(ylim=(0, 100))
    right.yaxis.set_major_formatter("{x:.0f}%")
    axes.set_ylim(0, 50)
    legend_below(axes)
    found = columns(chart_of(axes))
    assert (found["Demand"], found["% in use"]) == (pytest.approx(UPPER, abs=1), pytest.approx([82, 90, 86, 95], abs=1))


def test_rates_of_change_on_bars_are_not_their_values(axes, chart_of):
    axes.bar_label(axes.bar(YEARS, 100 * LOWER, 0.5), ["+5%", "+25%", "+20%", "+13%"])
    assert columns(chart_of(axes))[""] == pytest.approx(100 * LOWER, abs=40)


def test_values_keep_their_digits_before_a_year_or_a_note(axes, chart_of):
    bars = axes.bar(YEARS, [147.5, 120.5, 107.5, 136.5], 0.5, color=SKY)
    axes.bar_label(bars, ["147.5 (2018)", "120.5 (2017)", "107.5(1)", "136.5"], padding=3)
    assert [mark.reading for mark in chart_of(axes).series[0].marks] == ["printed"] * 4


def test_the_sides_of_3d_bars_are_no_series(axes, chart_of):
    axes.bar_label(axes.bar(YEARS, LOWER, 0.3, color="salmon"), label_type="center")
    for x, value in enumerate(LOWER):
        axes.fill([x + 0.15, x + 0.45, x + 0.45, x + 0.15], [0, 4, value + 4, value], color="brown", linewidth=0)
    assert columns(chart_of(axes)) == {"": list(LOWER)}


@pytest.mark.parametrize("hatch", ["////", "///"])
def test_a_hatched_segment_is_measured(axes, chart_of, hatch):
    axes.bar(YEARS, LOWER, 0.5, color=NAVY, label="Actual")
    axes.bar(YEARS, UPPER, 0.5, LOWER, color="white", edgecolor=NAVY, linewidth=0, hatch=hatch, label="Planned")
    legend_below(axes)
    assert columns(chart_of(axes)) == {"Actual": pytest.approx(LOWER, abs=1), "Planned": pytest.approx(UPPER, abs=1)}


def test_a_pie_keeps_its_title_and_a_very_pale_slice(axes, chart_of):
    axes.pie([50, 30, 20], labels=["Rail", "Road", "Air"], colors=[SKY, GOLD, "#f1f1f1"], autopct="%.0f%%")
    axes.set_title("Freight")
    chart = chart_of(axes)
    assert (chart.caption, series_values(chart)["Freight"]) == ("Freight", {"Rail": 50, "Road": 30, "Air": 20})


@pytest.mark.parametrize("form", ["Q{quarter} '{year}", "'{count:02}"])
def test_a_crowded_row_of_slanted_labels_is_read_label_by_label(axes, chart_of, form):
    names = [form.format(quarter=at % 4 + 1, year=14 + at // 4, count=at) for at in range(24)]
    axes.bar(names, 20 + np.arange(24) % 7 * 5, color=SKY)
    axes.set_xticks(range(24), names, rotation=45, ha="right", rotation_mode="anchor", fontsize=8)
    axes.tick_params(axis="x", length=0, pad=9)
    assert list(chart_of(axes).categories) == names


def test_short_years_under_a_line_are_no_value_axis(axes, chart_of):
    names = [f"'{year:02}" for year in range(14)]
    axes.plot(names, 100 + np.arange(14) ** 2, color=NAVY, marker="o")
    assert list(chart_of(axes).categories) == names
