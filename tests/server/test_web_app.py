"""The web app, in Chromium."""

import io

import openpyxl
import openpyxl.chart
import pytest
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas
from server.browsing import DROP, ask


def share_of(inner, outer):
    """The middle of one element, as shares of another's width and height."""
    a, b = inner.bounding_box(), outer.bounding_box()
    return (a["x"] + a["width"] / 2 - b["x"]) / b["width"], (a["y"] + a["height"] / 2 - b["y"]) / b["height"]


def test_upload_question_highlight_correction_and_download(page, api, bulletin):
    page.goto(api.home)
    with page.expect_file_chooser() as chooser:
        page.locator("#welcome").get_by_role("button", name="Choose a folder").click()
    chooser.value.set_files(bulletin.parent)
    expect(page.locator(".entry")).to_contain_text("Port Bulletin of Heron Bay")
    focus = page.locator("#paper .focus")

    expect(ask(page, "In which year was container traffic highest?")).to_have_text("2023")
    expect(page.locator(".calculation")).to_contain_text("highest of 2023 91")
    expect(page.locator(".trust")).to_contain_text("% confidence")
    expect(focus).to_be_in_viewport(ratio=1)
    assert share_of(focus, page.locator("#paper img")) == pytest.approx((320 / 500, 150 / 300), abs=0.03)
    page.get_by_text("How the agents decided").click()
    expect(page.locator(".agents li", has_text="Chart · 2023")).to_be_visible()

    page.get_by_role("button", name="Open the data of Figure 1").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".box .value")).to_have_text(["42", "58", "91", "67"])
    dialog.get_by_role("cell", name="91").click()
    dialog.get_by_label("The right value").fill("nineteen or so")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("is not a number")
    dialog.get_by_label("The right value").fill("19")
    page.keyboard.press("Enter")
    expect(dialog.locator("td.corrected del")).to_have_text("91")
    expect(page.locator(".headline")).to_have_text("2024")

    with page.expect_download() as download:
        dialog.get_by_role("link", name="CSV").click()
    assert download.value.suggested_filename == "bulletin.img1.csv"
    assert download.value.path().read_text("utf-8-sig").splitlines()[1:] == ["2021,42", "2022,58", "2023,19", "2024,67"]
    dialog.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("status")).to_have_text("Copied")
    assert "2023\t19" in page.evaluate("navigator.clipboard.readText()")

    page.reload()
    expect(ask(page, "What was container traffic in 2023?")).to_have_text("19")
    expect(page.locator(".evidence")).to_contain_text("corrected; read as 91")
    ask(page, "What was the unemployment rate?")
    expect(focus).to_have_text("In 2024, the unemployment rate was 4.3%.")
    expect(focus).to_be_in_viewport(ratio=1)
    expect(ask(page, "How many cinemas were there in 1999?")).to_have_text("Not in this document")
    expect(focus).to_have_count(0)
    page.locator("#suggestions button").first.click()
    expect(page.locator(".headline.answered")).to_be_visible()


def test_by_keyboard_alone_and_with_a_token(start, filled, page):
    page.goto(f"{start(token='a-token-for-this-test').home}#token=a-token-for-this-test")
    expect(page.locator(".sheet")).to_be_visible()
    assert "token" not in page.url
    page.keyboard.press("/")
    page.keyboard.insert_text("How much higher were exports to Chile than to Japan?")
    page.keyboard.press("Enter")
    expect(page.locator("td.focus")).to_have_text("21.7")
    for key in ("Escape", "j", "o", "ArrowRight", "Enter", "1", "2", "Enter"):
        page.keyboard.press(key)
    corrected = page.get_by_role("dialog").locator("td.corrected")
    expect(corrected).to_be_focused()
    expect(corrected).to_have_attribute("data-id", "table1.r1c2")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(corrected).to_have_count(0)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_dropped_markup_stays_text_and_a_bad_file_says_why(page, api):
    markup = "<img src=x onerror=alert(1)>"
    page.goto(api.home)
    expect(page.get_by_text("Drop reports here")).to_be_visible()
    page.evaluate(DROP, [[f"{markup}.csv", f"Partner,Exports\n{markup},21.7\nJapan,9.8\nKenya,3\n"], ["none.pdf", ""]])
    expect(page.locator(".readings .failed")).to_contain_text("the file is empty")
    expect(page.locator(".sheet").get_by_role("rowheader").first).to_have_text(markup)
    expect(ask(page, "Which partner had the highest exports?")).to_have_text(markup)
    expect(page.locator("main img")).to_have_count(0)
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_text("Drop reports here")).to_be_visible()


def test_asking_all_opens_the_right_page_or_drawn_bar(page, api, library):
    canvas = Canvas(pdf := io.BytesIO(), (400, 600))
    for text in ("This report is invented.", "In 2024, the unemployment rate was 4.3%."):
        canvas.drawString(80, 150, text)
        canvas.showPage()
    canvas.save()
    workbook, chart = openpyxl.Workbook(), openpyxl.chart.BarChart()
    for row in [("Crop", "Harvest"), ("Rice", 30), ("Wheat", 50), ("Maize", 20)]:
        workbook.active.append(row)
    chart.add_data(openpyxl.chart.Reference(workbook.active, 2, 1, 2, 4), titles_from_data=True)
    chart.set_categories(openpyxl.chart.Reference(workbook.active, 1, 2, 1, 4))
    workbook.active.add_chart(chart)
    workbook.save(xlsx := io.BytesIO())
    library.add_bytes("jobs.pdf", pdf.getvalue())
    library.add_bytes("crops.xlsx", xlsx.getvalue())

    page.goto(api.home)
    expect(page.locator(".plot rect")).to_have_count(3)
    heights = [bar.bounding_box()["height"] for bar in page.locator(".plot rect").all()]
    assert [50 * height / heights[1] for height in heights] == pytest.approx([30, 50, 20], abs=0.5)
    page.get_by_role("button", name="All documents").click()
    expect(ask(page, "What was the unemployment rate?")).to_have_text("4.3%")
    focus = page.locator("[data-page='2'] .focus")
    expect(focus).to_be_in_viewport(ratio=1)
    expect(page.locator("[data-page='2']")).to_have_attribute("data-status", "ready")
    assert share_of(focus, page.locator("[data-page='2']")) == pytest.approx((0.71, 0.745), abs=0.03)
    page.get_by_placeholder("Search the library").fill("wheat")
    page.locator(".passage").first.click()
    expect(page.locator("#toolbar")).to_contain_text("crops.xlsx")


def test_dark_chinese_right_to_left_and_narrow(page, api, library):
    library.add_bytes("ar.md", "# النشرة\n\n| الشريك | الصادرات |\n|---|---|\n| الصين | 21.7 |\n| مصر | 6.4 |".encode())
    page.set_viewport_size({"width": 380, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(api.home)
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 22)")
    first, second = (page.get_by_role("columnheader").nth(at).bounding_box() for at in (0, 1))
    assert first["x"] > second["x"]
    page.get_by_role("button", name="light and dark").click()
    page.get_by_role("button", name="中文").click()
    page.reload()
    page.locator(".tabs").get_by_role("button", name="提问").click()
    expect(page.get_by_placeholder("输入问题")).to_be_in_viewport(ratio=1)
    expect(page.locator("body")).to_have_css("background-color", "rgb(243, 242, 238)")
    english, chinese = page.evaluate(
        "Promise.all(['en', 'zh'].map(async c => Object.keys(Object.values(await import(`/web/js/words-${c}.js`))[0])))"
    )
    assert english == chinese

    page.goto(f"{api.home}docs")
    page.get_by_text("/api/v1/ask").click()
    page.get_by_role("link", name="Question").click()
    expect(page.locator("#Question").get_by_text("Ids or names in the library")).to_be_visible()
