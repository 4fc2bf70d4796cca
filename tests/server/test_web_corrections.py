"""Correcting values and labels, in Chromium."""

import numpy as np
import PIL.Image
import PIL.ImageColor
import pytest
from playwright.sync_api import expect

from tercet.export.overlay import CORRECTED

pytestmark = pytest.mark.usefixtures("without_suggestions")


@pytest.fixture
def inspect(page, api, filled):
    """Opens the data of the bulletin's table or figure, and gives the dialog."""
    page.goto(api.home)

    def open_data(title):
        page.get_by_role("button", name=f"Open the data of {title}").click()
        return page.get_by_role("dialog").first

    return open_data


@pytest.fixture
def held(page):
    """The first correction waits on its way to the server, until this is called."""
    routes = []
    page.route("**/corrections/*", lambda route: routes.append(route), times=1)

    def release():
        while not routes:
            page.wait_for_timeout(10)
        routes[0].continue_()

    return release


def retype(dialog, key, text):
    dialog.locator(f".grid [data-id$='.{key}']").click()
    dialog.page.keyboard.type(text)


def stored(library):
    return {each.id: each.text for each in library.corrections("bulletin.md")}


def downloaded(dialog, name, meanwhile=lambda: None):
    with dialog.page.expect_download() as download:
        dialog.get_by_role("link", name=name).click()
        meanwhile()
    return download.value.path()


def test_a_save_that_comes_back_leaves_the_next_cell_being_typed_in(page, inspect, library, held):
    dialog = inspect("Table 1")
    retype(dialog, "r1c1", "98")
    retype(dialog, "r2c1", "171")
    held()
    expect(dialog.locator("td.corrected del")).to_have_text("9.8")
    assert stored(library) == {"table1.r1c1": "98"}
    page.keyboard.type("00.5")
    page.keyboard.press("Enter")
    expect(dialog.locator("td.corrected del")).to_have_text(["9.8", "21.7"])
    assert stored(library) == {"table1.r1c1": "98", "table1.r2c1": "17100.5"}


def test_a_download_straight_after_typing_has_the_new_value_or_says_why_not(page, inspect, library, held):
    dialog = inspect("Table 1")
    retype(dialog, "r2c1", "17100.5")
    assert "Chile,17100.5,13.9" in downloaded(dialog, "CSV", held).read_text("utf-8-sig")
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    retype(dialog, "r3c1", "many")
    dialog.get_by_role("link", name="CSV").click()
    expect(dialog.get_by_role("alert")).to_contain_text("is not a number")
    expect(dialog.get_by_label("The right value")).to_be_focused()
    dialog.get_by_label("The right value").fill("61")
    dialog.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("status")).to_have_text("Copied")
    assert "Kenya\t61\t" in page.evaluate("navigator.clipboard.readText()") and downloads == []


def test_labels_are_corrected_a_missed_bar_is_added_and_the_overlay_shows_it(page, inspect, library):
    dialog = inspect("Figure 1")
    plain = PIL.Image.open(downloaded(dialog, "Overlay picture"))
    for key, text in (
        ("title", "Ferry traffic"),
        ("category0", "2020"),
        ("series0", "Trips (million)"),
        ("s0c2", "19"),
    ):
        retype(dialog, key, text)
    dialog.get_by_role("button", name="Add a row").click()
    page.get_by_label("Label", exact=True).fill("2025")
    page.keyboard.press("Enter")
    expect(dialog.locator("[data-id='img1.s0c4']")).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.type("70")
    rows = downloaded(dialog, "CSV").read_text("utf-8-sig").splitlines()
    assert rows == ["category,Trips (million)", "2020,42", "2022,58", "2023,19", "2024,67", "2025,70"]
    expect(dialog.get_by_role("heading", level=2)).to_have_text("Figure 1 Ferry traffic")

    overlay = PIL.Image.open(downloaded(dialog, "Overlay picture"))
    down, across = np.nonzero((np.array(overlay) == PIL.ImageColor.getrgb(CORRECTED)).all(axis=2))
    on_chart = across[down < plain.height] / plain.width
    assert [on_chart.min(), on_chart.max()] == pytest.approx([292 / 500, 348 / 500], abs=0.02)
    assert overlay.height > plain.height < down.max()

    dialog.get_by_role("button", name="Close").click()
    page.locator("#toolbar").get_by_role("button", name="Corrections").click()
    page.get_by_role("listitem").filter(has_text="added2025").get_by_role("button", name="Undo").click()
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_count(4)
    assert set(stored(library)) == {"img1.title", "img1.category0", "img1.series0", "img1.s0c2"}


def test_a_header_is_corrected_and_an_empty_cell_filled(page, api, library):
    library.add_bytes(
        "bulletin.md", b"| Partner | Exports | Imports |\n|-|-|-|\n| Jpan | 9.8 | 11.2 |\n| Chile | | 13.9 |"
    )
    page.goto(api.home)
    page.get_by_role("button", name="Open the data").click()
    dialog = page.get_by_role("dialog")
    retype(dialog, "r1c0", "Japan")
    retype(dialog, "r2c1", "21.7")
    dialog.get_by_role("button", name="Close").click()
    expect(page.locator(".sheet .corrected")).to_have_text(["JpanJapan", "21.7"])
    assert stored(library) == {"table1.r1c0": "Japan", "table1.r2c1": "21.7"}
