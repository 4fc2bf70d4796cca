"""The HTTP API, on a real server."""

import io
import json

import openpyxl
import PIL.Image
import pytest
from reportlab.pdfgen.canvas import Canvas

from tercet.models.llm import load_settings


def upload(api, name, data, attachments=()):
    files = [("file", (name, data)), *(("attachments", each) for each in attachments)]
    return api.post("readings", params={"wait": True}, files=files).json()


def ask(api, question, **more):
    return api.post("ask", json={"question": question, **more}).json()


def test_an_upload_is_read_with_its_image_asked_searched_and_removed(api, bulletin):
    image = ("./images/traffic.svg", (bulletin.parent / "images/traffic.svg").read_bytes())
    reading = upload(api, "../../bulletin.md", bulletin.read_bytes(), [image])
    entry = reading["entry"]
    assert (reading["outcome"], entry["name"], entry["tables"], entry["charts"]) == ("added", "bulletin.md", 1, 1)
    assert api.get(f"readings/{reading['id']}").json() == reading
    assert upload(api, "copy.md", bulletin.read_bytes(), [image])["outcome"] == "unchanged"

    answer = ask(api, "What was container traffic in 2023?", documents=["bulletin.md"])
    cited = answer["evidence"][0]
    assert (answer["answer"], cited["id"], cited["entry"], answer["explanation"]) == (
        "91",
        "img1.s0c2",
        entry["id"],
        None,
    )
    assert api.get("search", params={"query": "ferry"}).json()[0]["passages"][0]["text"] == "Ferry traffic fell 3.4%."
    (column,) = api.get("comparison", params={"indicator": "container traffic"}).json()["columns"]
    assert [figure["value"] for figure in column["figures"]] == [42, 58, 91, 67]
    assert "img1" in {each["id"].partition(".")[0] for each in api.get("documents/bulletin.md/outline").json()}

    assert api.delete(f"documents/{entry['id']}").json() == entry
    assert api.get("documents").json() == {"total": 0, "documents": []}


def test_the_list_starts_with_the_latest_and_comes_in_pages(api, library):
    for number in range(3):
        library.add_bytes(f"{number}.txt", f"Exports rose {number}%.".encode())
    pages = [api.get("documents", params={"limit": 2, "offset": offset}).json() for offset in (0, 2, 10**30)]
    assert [[each["name"] for each in page["documents"]] for page in pages] == [["2.txt", "1.txt"], ["0.txt"], []]


def test_a_correction_shows_in_answers_data_and_exports_until_it_is_undone(api, filled):
    assert api.put(f"{filled}/corrections/img1.s0c2", json={"text": "19"}).json()["was"] == "91"
    answer = ask(api, "What was container traffic in 2023?")
    assert (answer["answer"], answer["evidence"][0]["corrected_from"]) == ("19", "91")
    data = api.get(f"{filled}/data/img1").json()
    assert data["rows"][3] == ["2023", 19] and "2023: corrected by the user; read as 91" in data["caveats"][0]
    workbook = openpyxl.load_workbook(io.BytesIO(api.get(f"{filled}/export", params={"format": "xlsx"}).content))
    assert (2023, 19) in workbook["img1"].values
    overlay = api.get(f"{filled}/data/img1", params={"format": "overlay"})
    assert PIL.Image.open(io.BytesIO(overlay.content)).format == "PNG"
    api.delete(f"{filled}/corrections/img1.s0c2")
    assert api.get(f"{filled}/corrections").json() == []
    assert ask(api, "What was container traffic in 2023?")["answer"] == "91"


def test_a_name_stays_text_in_a_header_and_a_cell_in_a_spreadsheet(api, library):
    added = library.add_bytes('贸易";x.csv', b"Partner,Exports\n=1+cmd(),9.8\nChile,21.7\n")
    reply = api.get(f"documents/{added.entry.id}/data/table1", params={"format": "tsv"})
    assert reply.text.splitlines()[1] == "'=1+cmd()\t9.8"
    assert reply.headers["Content-Disposition"] == (
        "attachment; filename=\"_x.table1.tsv\"; filename*=UTF-8''%E8%B4%B8%E6%98%93%22%3Bx.table1.tsv"
    )


def test_a_pdf_is_shown_by_its_own_pages(api, library):
    canvas = Canvas(buffer := io.BytesIO(), (400, 200))
    canvas.drawString(40, 150, "In 2024, the unemployment rate was 4.3%.")
    canvas.save()
    library.add_bytes("jobs.pdf", buffer.getvalue())
    assert api.get("documents/jobs.pdf").json()["pages"] == [{"width": 400, "height": 200}]
    assert PIL.Image.open(io.BytesIO(api.get("documents/jobs.pdf/pages/1").content)).size == (2000, 1000)
    assert [api.get(f"documents/jobs.pdf/pages/{page}").status_code for page in (0, 2, "2/words")] == [404] * 3
    words = api.get("documents/jobs.pdf/pages/1/words").json()
    assert "".join(word["text"] for word in words) == "In 2024, the unemployment rate was 4.3%.\n"
    assert words[0]["box"] == pytest.approx([40, 40, 50, 52], abs=0.5)


def test_each_suggestion_is_answered(api, filled):
    suggestions = api.get("suggestions", params={"document": "bulletin.md"}).json()
    assert len(suggestions) == 5 and {each["modality"] for each in suggestions} == {"text", "table", "chart"}
    for each in suggestions:
        answer = ask(api, each["question"], documents=["bulletin.md"])
        assert answer["status"] == "answered" and answer["confidence"] >= 0.6


def test_a_bad_request_gets_its_cause_and_never_a_500(api, filled):
    for method, route, body, status, words in [
        ("POST", "ask", '{"question": " "}', 422, "the question is empty"),
        ("POST", "ask", json.dumps({"question": "a " * 600}), 422, "1,000 characters"),
        ("POST", "ask", "{", 422, "JSON"),
        ("POST", "ask", '{"question": "GDP?", "document": "a.md"}', 422, "document"),
        ("POST", "ask", '{"question": "GDP?", "documents": ["\\ud800"]}', 404, "no document"),
        ("POST", "readings", "{}", 422, "file"),
        ("GET", "readings/0", None, 404, "no such reading"),
        ("GET", "search?query=", None, 422, "empty"),
        ("GET", "suggestions?document=other.md", None, 404, "no document"),
        ("GET", f"{filled}/data/p1", None, 404, "it has table1, img1"),
        ("GET", f"{filled}/data/table1?format=overlay", None, 404, "no image"),
        ("GET", f"{filled}/pages/1", None, 422, "no pages"),
        ("PUT", f"{filled}/corrections/img1.s0c0", '{"text": "many"}', 422, "not a number"),
        ("PUT", f"{filled}/corrections/img1.s0c9", '{"text": "1"}', 404, "no cell or mark"),
    ]:
        reply = api.request(method, route, content=body, headers={"Content-Type": "application/json"})
        assert (reply.status_code, words in reply.json()["detail"]) == (status, True), (route, reply.text)


@pytest.mark.parametrize(("data", "words"), [(b"", "empty"), (b"PK\x03\x04 cut short", "damaged")])
def test_a_file_that_cannot_be_read_fails_with_its_reason(api, data, words):
    reading = upload(api, "broken.docx", data)
    assert reading["status"] == "failed" and words in reading["reason"]


def test_questions_go_to_the_model_that_is_set_and_suggestions_do_not(start, filled, scripted):
    api = start(settings=load_settings(model="compatible:any", base_url=scripted.url(), engine="direct", cache=False))
    scripted.queue('{"answer": "Chile"}')
    assert api.get("suggestions").json() and not scripted.requests
    answer = ask(api, "Which partner took the most exports?")
    assert (answer["answer"], answer["engine"], api.get("status").json()["engine"]) == ("Chile", "direct", "direct")
