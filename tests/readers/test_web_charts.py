import base64
import json
import struct

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import QUICK, series_values, texts

import tercet

SALES = {"North": {"2022": 12.5, "2023": 14}, "South": {"2022": 8, "2023": -1.5}}
LONG = [{"year": year, "region": name, "sales": value} for name, own in SALES.items() for year, value in own.items()]
BYTES = {"dtype": "f4", "bdata": base64.b64encode(struct.pack("<2f", 12.5, 14)).decode()}
VEGA = {
    "$schema": "https://vega.github.io/schema/vega-lite/v5.json",
    "title": "Sales",
    "data": {"name": "d"},
    "datasets": {"d": LONG},
    "mark": {"type": "bar"},
    "encoding": {
        "x": {"field": "year", "type": "ordinal"},
        "y": {"field": "sales", "aggregate": "sum", "title": "Sales (tonnes)"},
        "color": {"field": "region"},
    },
}
PLOTLY = {
    "data": [
        {"type": "bar", "name": "North", "x": [2022, 2023], "y": BYTES},
        {"type": "bar", "name": "South", "y": [2022, 2023], "x": [8, -1.5], "orientation": "h"},
    ],
    "layout": {"title": {"text": "<b>Sales</b>"}, "yaxis": {"title": {"text": "tonnes"}}},
}
SCRIPTS = {
    "Plotly": f"""if (document.getElementById("c")) {{
        Plotly.newPlot("c", {json.dumps(PLOTLY["data"])}, {json.dumps(PLOTLY["layout"])}, {{responsive: true}}) }}""",
    "Vega-Lite": f'(function (vegaEmbed) {{ var spec = {json.dumps(VEGA)}; vegaEmbed("#c", spec) }})(vegaEmbed)',
    "ECharts": """const box = document.getElementById('c'), years = ['2022', '2023']; // Two years.
        let chart = echarts.init(box), option;
        option = {title: {text: 'Sales'}, tooltip: {formatter: function (p) { return p.name.replace(/['}]/, '') }},
          xAxis: {data: years}, yAxis: {axisLabel: {formatter: '{value} tonnes'}},
          series: [{name: 'North', type: 'bar', data: [12.5, {value: 14}]},
                   {name: `South`, type: 'line', data: [8, -1.5,]}]};
        option.color = palette();
        option && chart.setOption(option);""",
    "ECharts dataset": """echarts.init(document.querySelector('#c')).setOption({title: {text: 'Sales'},
        dataset: {source: [['year', 'North', 'South'], ['2022', 12.5, 8], ['2023', 14, -1.5]]},
        xAxis: {type: 'category'}, yAxis: {name: 'tonnes'}, series: [{type: 'bar'}, {type: 'bar'}]})""",
    "Highcharts": """$(function () { Highcharts.chart('c', {chart: {type: 'column'}, title: {text: 'Sales'},
        yAxis: {title: {text: 'Sales (tonnes)'}}, plotOptions: {series: {pointStart: 2022}},
        series: [{name: 'North', data: [12.5, 14]}, {name: 'South', data: [[2022, 8], {x: 2023, y: -1.5}]}]}) })""",
    "Chart.js": """new Chart(document.getElementById('c'), {type: 'bar', data: {labels: [2022, 2023],
        datasets: [{label: 'North', data: [12.5, 14]}, {label: 'South', data: ['8', '-1.5']}]},
        options: {plugins: {title: {text: 'Sales'}}, scales: {y: {title: {text: 'tonnes'}}}}})""",
}


def page(script, attributes=""):
    return (
        "<html><body><p>The first paragraph says that trade went well this year.</p><div id=c></div>"
        f"<p>The last paragraph says that it may not go on like this.</p><script {attributes}>{script}</script>"
    )


@pytest.mark.parametrize("library", SCRIPTS)
def test_a_scripted_chart_gives_its_values_where_it_would_be_drawn(read, library):
    document = read(page(SCRIPTS[library]))
    chart = document.blocks[1]
    assert (chart.caption, series_values(chart), chart.series[0].unit) == ("Sales", SALES, "tonnes")
    assert chart.series[0].marks[0].reading == "native" and len(texts(document)) == 2 and not document.warnings


@pytest.mark.parametrize("value", [VEGA, {"x": PLOTLY, "evals": []}])
def test_a_chart_is_found_in_a_json_element(read, value):
    document = read(page(json.dumps(value), 'type="application/json"'))
    assert series_values(document.charts[0]) == SALES
    assert tercet.ask("What were the sales of North in 2022?", document).value == 12.5


def test_a_chart_in_a_saved_frame_is_read(read, tmp_path):
    (tmp_path / "page_files").mkdir()
    (tmp_path / "page_files/chart.html").write_text(f"<div id=c></div><script>{SCRIPTS['Highcharts']}</script>")
    document = read('<html><h1>Trade</h1><iframe src="page_files/chart.html"></iframe>')
    assert series_values(document.charts[0]) == SALES


@pytest.mark.parametrize(
    "script",
    [
        "var y = [1, 2]; y.reverse(); Plotly.newPlot('c', [{x: ['a', 'b'], y: y}])",
        "var t = {x: ['a', 'b'], y: [1, 2]}; t.y[0] = 5; Plotly.newPlot('c', [t])",
        "var y = [1, 2]; if (metric) { y = [3, 4] } Plotly.newPlot('c', [{x: ['a', 'b'], y}])",
        "var y = [1, 2]; function draw(y) { Plotly.newPlot('c', [{x: ['a', 'b'], y}]) } draw([3, 4])",
        "Plotly.newPlot('c', [{x: ['a', 'b'], y: [1, 2 * 3]}])",
        "fetch('d.json').then(d => Highcharts.chart('c', {series: [{data: d}]}))",
        f"vegaEmbed('#c', {json.dumps(VEGA | {'transform': [{'filter': 'datum.sales > 9'}]})})",
    ],
)
def test_values_that_only_running_the_script_would_give_are_not_guessed(read, script):
    document = read(page(script))
    assert not document.charts and "when the page runs; save the page as PDF" in document.warnings[0]


def test_an_svg_that_describes_its_marks_gives_their_exact_values(read):
    axes = ["X-axis titled 'crop' for a discrete scale", "Y-axis titled 'Yield' for a linear scale"]
    labels = [("axis", label) for label in axes] + [
        ("bar", "crop: Rye; Yield: 1,204.5"),
        ("bar", "crop: Oats; Yield: −3"),
    ]
    parts = "".join(
        f'<g role="graphics-symbol" aria-roledescription="{role}" aria-label="{label}"/>' for role, label in labels
    )
    (chart,) = read(f'<svg xmlns="http://www.w3.org/2000/svg">{parts}</svg>').charts
    assert series_values(chart) == {"Yield": {"Rye": 1204.5, "Oats": -3}}


KEYS = (
    "data series type x y name values mark encoding field dataset source xAxis yAxis categories datasets labels layer"
)
LEAVES = st.sampled_from([None, True, 0, -1, 2.5, 1e308, "", "bar", "pie", "quantitative", "x", "heatmap"])
OPTIONS = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5),
)


@settings(QUICK, max_examples=60, suppress_health_check=list(HealthCheck))
@given(OPTIONS)
def test_any_options_give_a_chart_or_a_warning(read, options):
    calls = ["Plotly.newPlot('a', [@])", "Highcharts.chart('b', {series: [@]})", "vegaEmbed('#d', {layer: [@]})"]
    calls += ["echarts.init(e).setOption({series: [@]})", "new Chart(f, {type: 'bar', data: {datasets: [@]}})"]
    document = read(page(";".join(calls).replace("@", json.dumps(options))))
    assert len(document.charts) + len(document.warnings) == len(calls)


def test_a_band_gives_its_line_bounds(read):
    script = """Highcharts.chart('c', {xAxis: {categories: ['2022', '2023']}, series: [
        {name: 'North', id: 'n', data: [12.5, 14]}, {name: 'South', data: [8, -1.5]},
        {name: 'Range', type: 'arearange', linkedTo: 'n', data: [[11, 13], [12, 15]]}]})"""
    (chart,) = read(page(script)).charts
    assert series_values(chart) == SALES
    assert [(mark.low, mark.high) for mark in chart.series[0].marks] == [(11, 13), (12, 15)]


@pytest.mark.parametrize(
    "figure",
    [
        {"data": [{"type": "bar", "x": ["A", "B"], "y": [0.125, 0.4]}], "layout": {"yaxis": {"tickformat": ".0%"}}},
        {
            "chart": {"type": "column"},
            "tooltip": {"formatter": "function () { return Highcharts.numberFormat(this.y*100, 1) + '%' }"},
            "series": [{"data": [["A", 0.12513], ["B", 0.4]]}],
        },
        {
            "data": {"values": [{"x": "A", "y": 0.125}, {"x": "B", "y": 0.4}]},
            "mark": "bar",
            "encoding": {"x": {"field": "x"}, "y": {"field": "y", "type": "quantitative", "axis": {"format": "%"}}},
            "$schema": VEGA["$schema"],
        },
    ],
)
def test_fractions_that_are_shown_as_percentages_are_read_so(read, figure):
    (series,) = read(page(json.dumps(figure), 'type="application/json"')).charts[0].series
    assert (series.unit, [mark.quantity.value for mark in series.marks]) == ("%", [12.5, 40])
