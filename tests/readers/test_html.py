import shutil

import pytest
from support import series_values, texts, values

import tercet

ARTICLE = """
<p><span>1</span><span>—</span><span>5</span><span>月份，零售额</span><span>812.4</span><span>亿元，同比增长4.1%。</span></p>
<p><b>一、分类情况</b></p>
<p style="text-align:center"><b>2024年5月份零售主要数据</b></p><p>&nbsp;</p>
<table>
<tr><td rowspan=2>指　标</td><td colspan=2>5月</td></tr>
<tr><td><p>绝对量</p><p>（亿元）</p></td><td>同比增长（%）</td></tr>
<tr><td>零售总额</td><td>170</td><td>3.7</td></tr>
<tr><td>　其中：网上零售</td><td>40</td><td>9.5</td></tr>
<tr><td>按经营地分</td><td>&nbsp;</td><td></td></tr>
<tr><td>　城　　镇</td><td>150</td><td>-</td></tr>
<tr><td colspan=3>注：此表速度均为名义增速。</td></tr>
</table>
<p>营业面积达到35万m<sup>2</sup>，门店共计120<sup>1</sup>。</p>
"""
PAGE = f"""<html><head><meta charset="gb2312"><title>2024年5月份零售情况 - 某统计局</title></head><body>
<div class="top"><a href="/">首页</a> <a href="/a">数据发布</a> <a href="/b">2023年零售额增长9.9%</a></div>
<h1><script>document.write("标题")</script></h1>
<div class="wide">{ARTICLE}</div><div class="narrow">{ARTICLE}</div>
<div class="footer">版权所有，转载请注明出处。电话：12345678。</div></body></html>"""


def test_a_release_page_gives_its_article_once(read):
    document = read(PAGE.encode("gb18030"))
    assert (document.format, document.title, str(document.reports[0].period)) == (
        "html",
        "2024年5月份零售情况",
        "2024-M05",
    )
    assert texts(document) == ["1—5月份，零售额812.4亿元，同比增长4.1%。", "营业面积达到35万m²，门店共计120[1]。"]
    assert texts(document, "heading")[1:] == ["一、分类情况"]


def test_a_table_without_header_markup_gets_headers_hierarchy_units_and_notes(read):
    (table,) = read(PAGE).tables
    assert (table.caption, table.notes) == ("2024年5月份零售主要数据", ("注：此表速度均为名义增速。",))
    assert values(table) == {
        ("零售总额", "5月 / 绝对量（亿元）"): 170,
        ("零售总额", "5月 / 同比增长（%）"): 3.7,
        ("零售总额 > 其中：网上零售", "5月 / 绝对量（亿元）"): 40,
        ("零售总额 > 其中：网上零售", "5月 / 同比增长（%）"): 9.5,
        ("按经营地分 > 城镇", "5月 / 绝对量（亿元）"): 150,
    }
    assert table.grid[2][1].quantity.scale == 1e8


@pytest.mark.parametrize("encoding", ["gb18030", "utf-8-sig", "utf-16", "utf-16-le"])
def test_an_undeclared_encoding_is_detected(read, encoding):
    page = PAGE.replace('<meta charset="gb2312">', "")
    assert read(page.encode(encoding)).blocks == read(page, "plain.html").blocks


def test_a_table_that_lays_out_the_page_is_no_table(read):
    document = read(f"<table><tr><td>x</td><td>{ARTICLE}</td></tr><tr><td>y</td><td>z</td></tr></table>")
    assert [table.height for table in document.tables] == [6]


def test_a_page_is_read_from_its_url_with_its_images(server, tmp_path, examples):
    (tmp_path / "release").mkdir()
    shutil.copy(examples / "images/gdp-en.png", tmp_path / "release/gdp chart.png")
    (tmp_path / "release/index.html").write_text(
        '<html><figure><img src="gdp%20chart.png"><figcaption>Figure 3: Output</figcaption></figure>'
        '<figure><img src="lost.png"><figcaption>Figure 4: Prices</figcaption></figure></html>'
    )
    document = tercet.read(f"{server}/release")  # The server redirects, and links count from where it ends.
    (chart,) = document.charts
    assert (chart.number, chart.caption, series_values(chart)["GDP"]["2022"]) == ("Figure 3", "Output", 161.3)
    (warning,) = document.warnings
    assert "lost.png" in warning and "404" in warning


def test_a_saved_page_loads_images_only_from_its_own_folder(server, tmp_path, examples):
    shutil.copy(examples / "images/gdp-en.png", tmp_path / "outside.png")
    page = tmp_path / "saved" / "page.md"
    page.parent.mkdir()
    page.write_text(f"# Title\n\n![](../outside.png)\n\n![]({server}/outside.png)\n")
    document = tercet.read(page)
    assert not document.charts
    assert "outside the document's folder" in document.warnings[0]
    assert "fetches nothing from the web" in document.warnings[1]
