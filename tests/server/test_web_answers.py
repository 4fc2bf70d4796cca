"""Answers in the web app: how they look, how they are kept, and how they are taken away."""

import io

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas
from server.browsing import ask

from tercet.models.llm import Settings

pytestmark = pytest.mark.usefixtures("without_suggestions")

RATE = "What was the unemployment rate?"
TRAFFIC = "What was container traffic in 2023?"
ABSENT = "How many cinemas were there in 1999?"
HARVEST = b"# Harvest\n\n| Crop | Harvest (tonnes) |\n|---|---|\n| Rice | 30 |\n| Wheat | 50 |\n| Maize | 20 |\n"


def copied(page):
    page.get_by_role("button", name="Copy the answer").click()
    expect(page.get_by_role("status")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def look_of(page):
    return page.locator(".answer").evaluate(
        "card => ['borderStyle', 'backgroundColor'].map(name => getComputedStyle(card)[name]).join()"
    )


@pytest.fixture
def kept(page):
    """The questions in the app's list."""
    return page.locator("#history button.item")


def test_an_answer_an_unsure_reply_and_an_absence_look_unlike(page, api, start, filled):
    page.goto(api.home)
    expect(ask(page, RATE)).to_have_text("4.3%")
    looks = {look_of(page)}
    expect(ask(page, ABSENT)).to_have_text("Not in this document")
    expect(page.locator(".trust")).to_contain_text("sure that it is not there")
    looks.add(look_of(page))
    page.goto(start(settings=Settings().with_min_confidence(1)).home)
    expect(ask(page, "How much did ferry traffic fall?")).to_have_text("Not sure")
    assert len({*looks, look_of(page)}) == 3
    assert "Not sure (bulletin.md)\n" in copied(page) and "Only a guess: 3.4% (" in copied(page)
    page.get_by_role("button", name="中文").click()
    expect(page.locator(".guess")).to_contain_text("仅为猜测：3.4%")


def test_each_passage_of_a_refusal_opens_its_page_and_all_documents_can_be_asked(page, api, library):
    canvas = Canvas(pdf := io.BytesIO(), (400, 600))
    for text in ("This report is invented.", "The harbour stayed open.", "In 2024, the unemployment rate was 4.3%."):
        canvas.drawString(80, 300, text)
        canvas.showPage()
    canvas.save()
    library.add_bytes("harvest.md", HARVEST)
    library.add_bytes("jobs.pdf", pdf.getvalue())
    page.goto(api.home)
    expect(page.locator("#toolbar")).to_contain_text("jobs.pdf")
    expect(ask(page, "What was the harvest of wheat?")).not_to_have_class("answered")
    for number in (3, 1):
        page.locator(".passages li", has_text=f"page {number}").get_by_role("button").click()
        expect(page.locator(f"[data-page='{number}'] .focus").first).to_be_in_viewport()
    page.get_by_role("button", name="Ask all 2 documents").click()
    expect(page.locator(".headline")).to_have_text("50 tonnes")
    expect(page.locator("td.focus")).to_have_text("50")
    expect(ask(page, "And maize?")).to_have_text("20 tonnes")


def test_questions_outlast_a_reload_and_a_restart_and_follow_ups_go_on(page, api, start, filled, kept):
    page.goto(api.home)
    expect(ask(page, RATE)).to_have_text("4.3%")
    expect(ask(page, TRAFFIC)).to_have_text("91")
    expect(ask(page, "And in 2022?")).to_have_text("58")
    page.reload()
    expect(page.locator(".headline")).to_have_text("58")
    expect(ask(page, "And in 2021?")).to_have_text("42")

    asked = []
    page.on("request", lambda request: request.url.endswith("/ask") and asked.append(request))
    page.goto(start().home)
    expect(kept).to_contain_text([f"container traffic in {year}?" for year in (2021, 2022, 2023)] + [RATE])
    kept.last.click()
    expect(page.locator(".headline")).to_have_text("4.3%")
    expect(page.locator("#paper .focus")).to_contain_text("4.3%")
    assert asked == []


def test_questions_can_be_cleared_and_go_with_their_document(page, api, library, filled, kept):
    library.add_bytes("harvest.md", HARVEST)
    for question, name in [(RATE, "bulletin.md"), (TRAFFIC, "bulletin.md"), ("Which crop was largest?", "harvest.md")]:
        api.post("ask", json={"question": question, "documents": [name], "keep": True})
    api.post("ask", json={"question": ABSENT})
    page.goto(api.home)
    expect(kept).to_have_count(3)
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_role("status")).to_have_text("harvest.md was removed from the library")
    expect(kept).to_contain_text([TRAFFIC, RATE])
    expect(page.locator(".answer")).to_have_count(0)
    page.get_by_role("button", name="Forget this question").first.click()
    expect(kept).to_have_count(1)
    page.get_by_role("button", name="Clear").click()
    page.get_by_role("dialog").get_by_role("button", name="Clear").click()
    expect(kept).to_have_count(0)
    assert api.get("questions").json() == {"total": 0, "questions": []}


def test_a_series_is_a_table_and_a_note_cites_the_chosen_answers_as_they_now_stand(page, api, library, filled, kept):
    marked_up = "Was ![x](http://x.test/a.png) <b>container traffic</b> 91 in 2023?"
    for question in (TRAFFIC, RATE, marked_up):
        api.post("ask", json={"question": question, "documents": ["bulletin.md"], "keep": True})
    library.correct("bulletin.md", "img1.s0c2", "19")
    page.goto(api.home)
    expect(kept.last).to_contain_text("The document has changed")
    ask(page, "What was container traffic in each year from 2021 to 2024?")
    expect(page.locator(".series").get_by_role("rowheader")).to_have_text(["2021", "2022", "2023", "2024"])
    expect(page.locator(".series").get_by_role("cell")).to_have_text(["42", "58", "19", "67"])

    page.get_by_role("button", name="Export", exact=True).click()
    page.get_by_role("checkbox", name=RATE).uncheck()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as Markdown").click()
    note = MarkdownIt().enable("table").render(download.value.path().read_text("utf-8"))
    assert f"<h2>{TRAFFIC}</h2>\n<p><strong>19</strong></p>" in note and RATE not in note
    assert "% confidence · from a chart" in note and "<td>2022</td>" in note
    assert "bulletin.md · Figure 1" in note and "corrected; read as 91" in note
    assert "&lt;b&gt;container" in note and "<img" not in note


def test_a_copy_keeps_the_confidence_and_the_caveats(page, api, library):
    library.add_bytes("outlook.md", b"# Outlook\n\nExports are forecast to reach 12 billion euros in 2026.")
    page.goto(api.home)
    expect(ask(page, "What will exports be in 2026?")).to_be_visible()
    text = copied(page)
    assert "12 billion euros" in text and "% confidence" in text and "(outlook.md" in text
    assert "Note: The sentence gives a forecast or a target, not a result." in text


def test_a_question_waits_for_the_document_that_is_still_loading(page, api, library, filled):
    library.add_bytes("harvest.md", HARVEST)
    page.goto(api.home)
    expect(page.locator("#toolbar")).to_contain_text("harvest.md")
    held = []
    page.route(f"**/{filled}", lambda route: held.append(route))
    page.locator(".entry", has_text="bulletin.md").click()
    page.locator("#question").fill(RATE)
    page.keyboard.press("Enter")
    held.pop().continue_()
    expect(page.locator(".headline")).to_have_text("4.3%")


def test_reasons_warnings_and_errors_are_chinese_in_the_chinese_interface(page, api, library):
    library.add_bytes("港口.md", "# 港口公报\n\n2024年，失业率为4.3%。\n\n![](图/吞吐量.png)".encode())
    page.goto(api.home)
    expect(page.locator("#viewer .notice").first).to_contain_text("图/吞吐量.png could not be read")
    expect(page.locator("#viewer")).not_to_contain_text("img1")
    ask(page, "1999年有多少家电影院？")
    expect(page.locator(".answer .notice")).to_contain_text("No data could be read from a picture")
    page.get_by_role("button", name="中文").click()
    expect(page.locator("#viewer .notice").first).to_contain_text("无法读取：它没有随网页一起上传")
    expect(page.locator(".answer .notice")).to_have_text("未能从一张图片中读出数据；答案可能就在其中。")
    expect(page.locator(".reason")).to_contain_text("最接近的是“")

    library.remove("港口.md")
    page.locator("#question").fill("失业率是多少？")
    page.keyboard.press("Enter")
    expect(page.locator(".reason")).to_have_text("该文档已不在文档库中")
