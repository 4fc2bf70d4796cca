"""Verifying on the page, in Chromium."""

import io
import re
import zipfile

import pytest
from playwright.sync_api import expect
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas
from server.browsing import ask
from support import broken_sentence_pdf

from tercet.agents.answer.citing import evidence_of
from tercet.facts.from_document import facts_of
from tercet.server.pdf_pages import page_words

TWINS = "Milling wheat will rise 5% while illicit oil will fall 5% overall."
ROWS = [("Crop", "2023", "2024"), ("Wheat", "1,120", "1,131"), ("Rye", "450", "380"), ("Oats", "210", "17,100")]
SHOW = "evidence => import('/web/js/library.js').then(module => module.showEvidence([evidence]))"
PHONE = {"width": 380, "height": 700}

pytestmark = pytest.mark.usefixtures("without_suggestions")


@pytest.fixture(scope="module")
def yearbook():
    """Eight pages of 400 by 500 points, each with a heading and a line of prose. The sixth has a table."""
    canvas = Canvas(buffer := io.BytesIO(), (400, 500))
    for number, name in enumerate(("Soil", "Rain", "Seed", "Tools", "Labour", "Harvest", "Prices", "Trade"), 1):
        canvas.setFont("Helvetica-Bold", 18)
        canvas.drawString(30, 420 - 9 * number, name)
        canvas.setFont("Helvetica", 12)
        canvas.drawString(30, 320, TWINS if number == 7 else f"This chapter is about {name.lower()} in the valley.")
        if number == 6:
            canvas.drawString(30, 262, "Table 1. Harvest by crop, which the valley's growers reported in full")
            for row, texts in enumerate(ROWS):
                for left, text in zip((30, 200, 345), texts, strict=True):
                    canvas.drawString(left, 244 - 16 * row, text)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


@pytest.fixture
def opened(page, api, library, yearbook):
    library.add_bytes("yearbook.pdf", yearbook)
    page.goto(api.home)
    expect(pdf_page(page, 1)).to_have_attribute("data-status", "ready")
    return page


def pdf_page(page, number):
    return page.locator(f"[data-page='{number}']")


def in_points(page, number, locator):
    """The left, top, right and bottom of an element on a page that is 400 points wide, once that page has loaded."""
    expect(pdf_page(page, number)).to_have_attribute("data-status", "ready")
    own, paper = locator.bounding_box(), pdf_page(page, number).bounding_box()
    left, top = own["x"] - paper["x"], own["y"] - paper["y"]
    return [400 * side / paper["width"] for side in (left, top, left + own["width"], top + own["height"])]


def sides_of(words, before):
    return pytest.approx([30 + stringWidth(text, "Helvetica", 12) for text in (before, before + words)], abs=1)


def go_to(page, number):
    page.get_by_label("Go to page").fill(str(number))
    page.keyboard.press("Enter")
    expect(pdf_page(page, number)).to_be_in_viewport()


def test_the_mark_is_on_the_answers_words_after_a_page_break(page, api, library):
    library.add_bytes("note.pdf", broken_sentence_pdf())
    page.goto(api.home)
    expect(ask(page, "How many tonnes of barley were harvested?")).to_contain_text("120")
    focus = page.locator("#paper .focus")
    expect(focus).to_be_in_viewport(ratio=1)
    assert in_points(page, 2, focus)[::2] == sides_of("120 tonnes", "whole district was ")
    expect(page.get_by_label("Go to page")).to_have_value("2")
    opening = in_points(page, 1, pdf_page(page, 1).locator(".sentence").first)
    assert opening[0] == pytest.approx(30 + stringWidth("Prices were stable. ", "Helvetica", 12), abs=1)
    page.get_by_role("button", name="As read").click()
    expect(page.locator("mark.focus")).to_have_text(re.compile("^After a slow start .* 120 tonnes.$"))
    expect(page.locator("mark.focus b")).to_have_text("120 tonnes")


def test_the_mark_tells_equal_figures_of_a_line_apart_and_finds_a_cell_or_a_passages_row(opened, library):
    page, document, entry = opened, library.document("yearbook.pdf"), {"entry": library.entry("yearbook.pdf").id}
    figures = [fact for fact in facts_of(document) if fact.quantity]
    cited = [evidence_of(fact, [document], "en").model_dump() | entry for fact in figures]
    focus = page.locator("#paper .focus")
    page.evaluate(SHOW, [each for each in cited if each["text"] == TWINS][1])
    assert in_points(page, 7, focus)[::2] == sides_of("5%", TWINS[: TWINS.rindex("5%")])
    cell = next(each for each in cited if each["text"].endswith("450"))
    page.evaluate(SHOW, cell)
    assert in_points(page, 6, focus) == pytest.approx([200, 278, 220, 290], abs=1.5)
    page.evaluate(SHOW, {key: cell[key] for key in ("id", "modality", "text", "page", "box", "entry")})
    assert in_points(page, 6, focus) == pytest.approx([30, 278, 365, 290], abs=1.5)


def test_text_is_found_and_can_be_selected(opened):
    page, current = opened, opened.locator("#paper .current")
    page.keyboard.press("Control+f")
    page.keyboard.insert_text("17100")
    expect(current).to_be_in_viewport(ratio=1)
    assert in_points(page, 6, current) == pytest.approx([345, 294, 382, 306], abs=1.5)
    page.get_by_label("Find in the document").fill("VALLEY’s growers")
    assert_count(page, "1 / 1")
    expect(current).not_to_have_attribute("style", re.compile("left: 86"))
    assert in_points(page, 6, current)[::2] == sides_of("valley's growers", "Table 1. Harvest by crop, which the ")
    page.get_by_label("Find in the document").fill("in the valley")
    assert_count(page, "6 / 7")
    page.keyboard.press("Enter")
    expect(pdf_page(page, 8).locator(".current")).to_be_in_viewport(ratio=1)

    expect(pdf_page(page, 8)).to_have_attribute("data-status", "ready")
    first, last = (pdf_page(page, 8).get_by_text(word).last.bounding_box() for word in ("chapter", "about"))
    page.mouse.move(first["x"] + 1, first["y"] + 8)
    page.mouse.down()
    page.mouse.move(last["x"] + last["width"] - 1, last["y"] + 8, steps=3)
    page.mouse.up()
    page.keyboard.press("Control+c")
    assert page.evaluate("navigator.clipboard.readText()").strip() == "chapter is about"
    page.get_by_role("button", name="As read").click()
    expect(page.locator("mark.found")).to_have_count(7)
    page.get_by_label("Find in the document").fill("barley")
    assert_count(page, "No match")


def assert_count(page, text):
    expect(page.locator(".find .count")).to_have_text(text)


def test_the_place_outlasts_zoom_views_and_a_reload_and_back_returns(opened, library):
    page, number = opened, opened.get_by_label("Go to page")
    go_to(page, 4)
    width = pdf_page(page, 4).bounding_box()["width"]
    page.get_by_role("button", name="Zoom in").click(click_count=2)
    assert pdf_page(page, 4).bounding_box()["width"] > 1.45 * width
    expect(pdf_page(page, 4)).to_be_in_viewport()
    page.locator("#paper").hover()
    page.mouse.wheel(0, 150)
    expect(page).to_have_url(re.compile("page=4&down=.*zoom=150"))
    top = pdf_page(page, 4).bounding_box()["y"]
    page.get_by_role("button", name="As read").click()
    expect(page.get_by_text("about tools")).to_be_in_viewport()
    expect(page.get_by_text("about soil")).not_to_be_in_viewport()
    page.get_by_role("button", name="Pages").click()
    assert pdf_page(page, 4).bounding_box()["y"] == pytest.approx(top, abs=2)
    library.add_bytes("other.md", b"Another report.")
    page.reload()
    assert pdf_page(page, 4).bounding_box()["y"] == pytest.approx(top, abs=2)

    page.get_by_role("button", name="Contents").click()
    expect(page.get_by_role("dialog").get_by_role("button", name="Labour 5")).to_be_visible()
    page.get_by_role("dialog").get_by_role("button", name="Tables").click()
    page.get_by_role("dialog").get_by_role("listitem").click()
    expect(number).to_have_value("6")
    page.locator(".entry", has_text="Another report").click()
    expect(page.locator(".sheet")).to_have_text("Another report.")
    page.go_back()
    expect(pdf_page(page, 6)).to_be_in_viewport()
    page.go_back()
    expect(number).to_have_value("4")
    assert pdf_page(page, 4).bounding_box()["y"] == pytest.approx(top, abs=2)
    page.go_forward()
    expect(number).to_have_value("6")


def test_on_a_phone_the_place_outlasts_the_tabs_and_no_data_button_covers_the_page(opened):
    page, button = opened, opened.get_by_role("button", name="Open the data of Table 1")
    go_to(page, 6)
    assert in_points(page, 6, button)[0] > 400
    page.set_viewport_size(PHONE)
    expect(button).to_be_in_viewport(ratio=1)
    left, top, *_ = in_points(page, 6, button)
    assert left > 400 and top == pytest.approx(246, abs=3)
    page.locator(".tabs").get_by_role("button", name="Ask").click()
    expect(button).to_be_hidden()
    page.go_back()
    expect(button).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_table_opens_beside_its_print_and_a_correction_leaves_the_viewer_there(opened):
    page, dialog = opened, opened.get_by_role("dialog")
    expect(ask(page, "How much will milling wheat rise?")).to_be_visible()
    page.locator(".evidence .item").first.click()
    go_to(page, 6)
    page.get_by_role("button", name="Open the data of Table 1").click()
    expect(dialog.locator(".cutting .status")).to_have_count(0)
    cell, whole = (dialog.locator(f".cutting {part}").bounding_box() for part in ("[data-id='table1.r2c1']", "img"))
    assert [400 * (cell[side] - whole[side]) / whole["width"] for side in "xy"] == pytest.approx([200, 278], abs=1.5)
    dialog.locator(".cutting [data-id='table1.r2c1']").click()
    page.keyboard.type("540")
    with page.expect_response("**/ask"):
        dialog.get_by_role("button", name="Close").click()
    expect(page.locator("#paper .focus")).to_have_count(1)
    expect(page.get_by_label("Go to page")).to_have_value("6")


def test_a_page_says_that_it_is_loading_or_has_failed_and_can_be_tried_again(opened):
    page, held = opened, []
    with page.expect_request("**/pages/5?*"):
        page.route("**/pages/5?*", lambda route: held.append(route), times=1)
        go_to(page, 5)
    expect(page.get_by_text("Loading page 5")).to_be_in_viewport()
    held[0].fulfill(status=429)
    expect(page.get_by_role("alert")).to_contain_text("Page 5 could not be loaded")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("img", name="page 5")).to_be_visible()
    expect(pdf_page(page, 5).locator(".status")).to_be_empty()


def test_the_words_of_a_page_without_text_are_those_that_were_read(yearbook, read):
    canvas = Canvas(blank := io.BytesIO(), (400, 500))
    canvas.showPage()
    canvas.save()
    words = page_words(blank.getvalue(), 1, read(yearbook, "yearbook.pdf"))
    assert "".join(word.text for word in words) == "Soil\nThis chapter is about soil in the valley.\n"


def test_zoom_enlarges_a_picture_beyond_the_pane(page, api, filled):
    page.set_viewport_size(PHONE)
    page.goto(f"{api.home}#document={filled.partition('/')[2]}&block=img1&zoom=200")
    expect(page.locator(".sheet img")).to_be_in_viewport()
    assert page.locator(".sheet img").bounding_box()["width"] > PHONE["width"]


def test_the_markdown_download_has_its_tables_and_images(page, api, filled):
    page.goto(api.home)
    page.get_by_role("button", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Markdown").click()
    with zipfile.ZipFile(download.value.path()) as bundle:
        text = bundle.read("bulletin.md").decode()
        assert "| Chile | 21.7 | 13.9 |" in text and "| 2023 | 91 |" in text
        assert bundle.read(re.search(r"!\[Figure 1.*\]\((.+)\)", text)[1]).startswith(b"\x89PNG")
