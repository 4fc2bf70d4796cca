"""The compare screen, and setting a report's subject and period, in a real browser."""

import openpyxl
import pytest
from playwright.sync_api import expect

RELEASE = """# Statistical Bulletin of {city}, 2023

{prose}

Table 1. Exports, 2021-2023

| Year | Exports (million euros) |
|---|---|
| 2021 | {0} |
| 2022 | {1} |
| 2023 | {2} |
"""


@pytest.fixture
def app(page, api, library, without_suggestions):
    cities = {"Avonbridge": (410.2, 433.6, 1470.8), "Calderwick": (198.4, 220.1, 251.3)}
    for (city, exports), kind in zip(cities.items(), ("population", "urban population"), strict=True):
        text = RELEASE.format(*exports, city=city, prose=f"The {kind} was 530 thousand in 2023.")
        library.add_bytes(f"{city}.md", text.encode())
    page.goto(api.home)
    return page


def compare(page, indicator):
    page.get_by_label("Indicator", exact=True).fill(indicator)
    page.keyboard.press("Enter")


def test_a_comparison_is_shown_plotted_cited_and_downloaded(app):
    app.locator("#compare").click()
    compare(app, "exports")
    expect(app.locator(".compared tbody tr").last).to_have_text("20231,470.8251.3")
    expect(app.locator(".compared .plot circle")).to_have_count(6)
    with app.expect_download() as download:
        app.get_by_role("link", name="XLSX with sources").click()
    with download.value.path().open("rb") as file:
        assert list(openpyxl.load_workbook(file)["sources"].values)[-1][-1].startswith("Calderwick.md · line")
    app.get_by_role("button", name="220.1").click()
    app.get_by_role("button", name="Show in the document").click()
    expect(app.locator("#paper .focus")).to_have_text("220.1")

    app.locator("#compare").click()
    app.get_by_text("Documents: all 2").click()
    app.get_by_label("Calderwick.md").check()
    compare(app, "population")
    expect(app.locator(".candidates summary")).to_contain_text("530 thousand?")
    expect(app.locator(".compared thead th")).to_have_text(["Period", "Calderwickmillion euros"])


def test_a_subject_and_a_period_are_set_on_a_phone_in_chinese(app, library):
    app.set_viewport_size({"width": 390, "height": 760})
    app.locator("#language").click()
    app.get_by_role("button", name="Calderwick · 2023").click()
    app.get_by_label("公司、地区或机构").fill("<b>Dunmarrow</b>")
    app.get_by_label("时期", exact=True).fill("soon")
    app.keyboard.press("Enter")
    expect(app.get_by_role("alert")).to_contain_text("不是带年份的时期")
    app.get_by_label("时期", exact=True).fill("2023年第二季度")
    app.keyboard.press("Enter")
    expect(app.locator("button.identity")).to_have_text("<b>Dunmarrow</b> · 2023-Q2")
    assert library.entry("Calderwick.md").stated == ("subject", "period")
