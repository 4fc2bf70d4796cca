"""Checking a draft over HTTP, and in the app."""

from playwright.sync_api import expect

DRAFT = "Exports to Chile were 27.1 billion yuan. A calm year. Ferry traffic fell 3.4%. The zoo keeps 140 <b>owls</b>."


def test_a_draft_is_checked_whole_or_in_parts(api, library, filled):
    whole = api.post("check", json={"draft": DRAFT}).json()
    assert [each["verdict"] for each in whole["claims"]] == ["contradicted", "supported", "not_found"]
    part = api.post("check", json={"draft": DRAFT, "offset": 1, "limit": 1}).json()
    assert part == {"claims": whole["claims"][1:2], "total": 3, "next_offset": 2}
    assert "the draft is empty" in api.post("check", json={"draft": " "}).json()["detail"]
    assert api.post("check", json={"draft": DRAFT, "documents": ["other.pdf"]}).status_code == 404
    assert "damaged" in api.post("drafts", files={"file": ("a.docx", b"PK\x03\x04 no")}).json()["detail"]


def test_the_screen_checks_a_draft_and_opens_its_evidence(page, api, library, filled):
    page.goto(api.home)
    page.get_by_role("button", name="Check a draft").click()
    page.get_by_label("The draft").fill(DRAFT)
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator(".claim .verdict")).to_have_text(["Contradicted", "Supported", "Not found"])
    expect(page.locator(".claim mark")).to_have_text(["27.1 billion yuan", "3.4%", "140"])
    expect(page.locator(".claim").last).to_contain_text("<b>owls</b>")
    page.get_by_role("button", name="Contradicted 1").click()
    expect(page.locator(".claim strong")).to_have_text(["21.7 billion yuan"])
    page.locator(".claim .evidence button").click()
    expect(page.locator("td.focus")).to_have_text("21.7")

    page.locator("#language").click()
    page.get_by_role("button", name="核对文稿").click()
    expect(page.locator(".claim .verdict")).to_have_text(["与报告不符"])
    file = {"name": "draft.html", "mimeType": "text/html", "buffer": b"<p>The unemployment rate was 4.3%.</p>"}
    page.locator(".drafting input[type=file]").set_input_files(file)
    expect(page.locator(".claim .verdict")).to_have_text(["有依据"])
    assert len(library) == 1
