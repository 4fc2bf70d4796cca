"""Adding files and folders in the web app."""

import re
import sqlite3
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect
from server.browsing import DROP, ask

pytestmark = pytest.mark.usefixtures("without_suggestions")


def note(number):
    return f"Depot {number} held {number}0 tonnes in 2024."


def drop(page, *files):
    expect(page.locator("#formats")).not_to_be_empty()
    page.evaluate(DROP, files)


def choose_folder(page, folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    expect(page.locator("#formats")).not_to_be_empty()
    page.locator("#pick-folder").set_input_files(folder)


@contextmanager
def held_up(library):
    """No reading can finish meanwhile, since another writer has the library."""
    with closing(sqlite3.connect(library.folder / "library.sqlite", isolation_level=None)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


@pytest.fixture
def names(library):
    return lambda: sorted(entry.name for entry in library.entries())


def test_a_reload_during_a_folders_upload_goes_on_with_the_rest(page, api, tmp_path, names):
    page.goto(api.home)
    page.route("**/api/v1/readings", lambda route: route.request.method == "POST" or route.continue_())
    choose_folder(page, tmp_path / "notes", {f"{number}.txt": note(number) for number in (1, 2, 3)})
    expect(page.locator(".readings")).to_contain_text("3 files to go")
    page.evaluate("import('/web/js/pending.js').then(module => module.pending())")  # It waits for the writes.
    page.unroute_all(behavior="ignoreErrors")
    page.reload()
    expect(page.locator(".entry")).to_have_count(3)
    assert names() == ["1.txt", "2.txt", "3.txt"]
    expect(page.locator(".readings li").filter(has=page.locator(".meter"))).to_have_count(0)
    assert page.evaluate("import('/web/js/pending.js').then(module => module.pending())") == []


def test_a_folder_brings_its_reports_with_their_images_and_no_code(page, api, library, bulletin, tmp_path):
    page.goto(api.home)
    files = {
        "pages/bulletin.md": bulletin.read_text().replace("images/", "../images/"),
        "images/traffic.svg": (bulletin.parent / "images/traffic.svg").read_text(),
        "build.py": "print('The depot held 12 tonnes.')",
        "pyproject.toml": "[project]\nname = 'depot'",
        ".git/notes.txt": note(1),
    }
    choose_folder(page, tmp_path / "site", files)
    expect(page.locator(".readings .skipped")).to_contain_text("2 files left out, as they are not reports")
    expect(page.locator(".readings .skipped")).to_contain_text("site/build.py")
    expect(page.locator(".entry")).to_have_count(1)
    expect(page.locator(".readings .meter")).to_have_count(0)
    assert [(entry.name, entry.charts, entry.warnings) for entry in library.entries()] == [("bulletin.md", 1, ())]


def test_a_finished_reading_or_a_duplicate_leaves_the_viewer_and_the_scope_alone(page, api, filled):
    page.goto(api.home)
    expect(ask(page, "What was the unemployment rate?")).to_have_text("4.3%")
    drop(page, ["depot.txt", note(1)])
    expect(page.get_by_role("status")).to_have_text("depot.txt is now in the library")
    expect(page.locator(".entry")).to_have_count(2)
    drop(page, ["copy.txt", note(1)])
    expect(page.locator(".readings .duplicates")).to_have_text("Already in the librarycopy.txt, as depot.txt")
    expect(page.locator("#paper .focus")).to_contain_text("4.3%")
    expect(ask(page, "What was container traffic in 2023?")).to_have_text("91")
    page.get_by_role("button", name="copy.txt, as depot.txt").click()
    expect(page.locator("#toolbar")).to_contain_text("depot.txt")


def test_on_a_phone_a_failure_stays_in_sight(page, api):
    page.set_viewport_size({"width": 380, "height": 700})
    page.goto(api.home)
    drop(page, ["none.pdf", ""], ["depot.txt", note(1)])
    expect(page.locator(".entry")).to_have_count(1)
    expect(page).to_have_title(re.compile("depot", re.IGNORECASE))
    expect(page.get_by_role("alert")).to_be_in_viewport()
    page.get_by_role("button", name="中文").click()
    expect(page.get_by_role("alert")).to_have_text("文件是空的；请重新保存或下载")
    page.locator(".entry").click()
    expect(page.locator(".tabs .badge")).to_have_text("1 个未能添加")
    expect(page.locator(".tabs .badge")).to_be_in_viewport()


def test_stopping_says_so_and_a_restart_during_a_reading_loses_nothing(page, library, serving, names):
    rows, held = page.locator(".readings li:has(.meter)"), []

    def hold_one_upload(route):
        if route.request.method == "POST" and not held:
            held.append(route)
        else:
            route.continue_()

    with held_up(library), serving(library) as first:
        page.goto(first.home)
        drop(page, ["stopped.txt", note(1)])
        expect(rows).to_contain_text("Reading")
        page.get_by_role("button", name="Stop reading").click()
        expect(page.get_by_role("status")).to_have_text("Stopped. stopped.txt was not added.")
        page.route("**/api/v1/readings", hold_one_upload)
        drop(page, ["sent.txt", note(3)], ["unsent.txt", note(4)])
        expect(rows.first).to_contain_text("Uploading")
        page.get_by_role("button", name="Stop all").click()
        expect(page.get_by_role("status")).to_have_text("Stopped. 2 files were not added.")
        with page.expect_response(lambda response: response.request.method == "DELETE"):
            held[0].continue_()
        drop(page, ["depot.txt", note(2)])
        expect(rows).to_contain_text("Reading")
    expect(rows).to_contain_text("The server does not answer. This goes on when it is back.")
    with serving(library, port=first.base_url.port):
        expect(rows).to_contain_text("as the server was restarted")
        expect(page.locator(".entry")).to_have_count(1)
    assert names() == ["depot.txt"]
