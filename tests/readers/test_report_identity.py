import io
import json
import random
from pathlib import Path

import pytest
from reportlab.pdfgen.canvas import Canvas

import tercet
from tercet.document import Document, Heading, Location, Paragraph
from tercet.language.definitions.files import language
from tercet.language.lexicon import in_language
from tercet.readers.drafts import Contents
from tercet.readers.identity.reports import split_reports

PROSE = "Demand held up well in all of the markets that we serve, and costs were kept in check."
CROPS = ("oats", "barley", "rye", "wheat")
FIRST_PAGES = Path(__file__).with_name("first_pages.txt").read_text("utf-8").split("\n== ")[1:]


def pdf(*pages, head="", created=2024):
    """Each page is a list of lines, and a line is a text or a size with a text."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer)
    canvas.setDateFormatter(lambda *_: f"D:{created}0601000000")
    for number, lines in enumerate(pages):
        top = 740
        for line in lines:
            size, text = (10, line) if isinstance(line, str) else line
            canvas.setFont("Helvetica", size)
            canvas.drawString(60, top, text)
            top -= size + (8 if size > 20 else 24)
        if head and number:
            canvas.setFont("Helvetica", 8)
            canvas.drawString(60, 815, head)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def filing(closing):
    cover = [
        (14, "NATIONAL MARKETS COMMISSION"),
        (13, "Annual return"),
        f"For the fiscal year ended {closing}",
        (12, "Harrowgate Mills, Inc."),
    ]
    history = [(13, "Our plan for 2009-2013"), "Harrowgate Mills was founded in 2009 and listed in 2013.", PROSE, PROSE]
    return pdf(cover, history, [PROSE, "Harrowgate Mills sells flour in Canada and in Mexico."])


@pytest.mark.parametrize(
    ("closing", "year", "month"),
    [("June 30, 2018", 2018, 6), ("31 January 2019", 2019, 1), ("January 2, 2022", 2021, 12)],
)
def test_a_filing_is_about_its_company_and_its_fiscal_year(read, closing, year, month):
    (report,) = read(filing(closing)).reports
    assert (report.title, report.subject) == ("Annual return", "Harrowgate Mills, Inc")
    assert (str(report.period), report.fiscal_year_end) == (str(year), month)


def test_a_title_of_several_lines_is_one_heading_and_the_date_of_issue_beats_the_years_discussed(read):
    cover = [(28, "Short-term"), (28, "grain outlook"), (12, "December 2024"), (12, "Ministry of Rural Affairs")]
    body = ["Harvests in 2022 were poor, and stocks fell to the level of 2021.", "Prices peaked in 2022.", PROSE]
    document = read(pdf(cover, body))
    assert [block.text for block in document.blocks if getattr(block, "level", 0) == 1] == ["Short-term grain outlook"]
    assert document.reports[0].about == "Ministry of Rural Affairs · 2024"


def test_a_review_is_of_the_year_that_it_opens_with_and_not_of_its_date_of_issue(read):
    opening = f"In 2023, output rose by 4.0% and employment by 1.2%, more than in any district nearby. {PROSE}"
    page = [(14, "District review"), "7 May 2024", (5, opening), (5, "Exports in 2023 were flat.")]
    assert read(pdf(page)).reports[0].period.year == 2023


def test_running_heads_tell_what_the_cover_leaves_out(read):
    pages = [[(30, "Growing together")], *([f"Sales of {crop} held up well, and costs fell."] for crop in CROPS)]
    assert (
        read(pdf(*pages, head="Tessaly Foods plc | Annual Report 2023")).reports[0].about == "Tessaly Foods plc · 2023"
    )


def test_a_note_on_a_company_is_not_about_its_publisher(read):
    cover = [(20, "Orvane Metals Ltd"), "3 May 2024", "Orvane Metals raised its output of zinc.", PROSE]
    terms = ["© Pell Research Limited. See www.pellresearch.com for the terms of Pell Research Limited."]
    assert read(pdf(cover, terms)).reports[0].subject == "Orvane Metals Ltd"


def test_a_fiscal_quarter_is_dated_by_its_closing_day(read):
    page = [
        (18, "Quillon Announces Results for First Quarter Fiscal 2025"),
        "Quillon (NYSE: QLN) today reported sales for the quarter ended April 28, 2024.",
        PROSE,
    ]
    assert read(pdf(page)).reports[0].about == "Quillon · 2024-M02..M04"


@pytest.mark.parametrize(
    ("code", "lines", "about"),
    [
        ("en", ["Interim results", "For the six months ended 30 September 2023"], "2023-M04..M09"),
        ("en", ["Financial statements", "Half year ended 31 January 2024"], "2023-M08..2024-M01"),
        ("en", ["Results", "For the three and nine months ended September 30, 2023"], "2023-M07..M09"),
        ("en", ["First Half Fiscal 2025 Results", "Six months ended August 31, 2024"], "2024-M03..M08"),
        (
            "en",
            ["First Quarter Fiscal 2025", "Quarter ended June 30, 2024", "Outlook for the year ending March 31, 2025"],
            "2024-M04..M06",
        ),
        ("en", ["Annual Report", "1 April 2022 to 31 March 2023"], "2023 · fiscal year ends in March"),
        ("de", ["Geschäftsbericht", "01.10.2022 - 30.09.2023"], "2023 · fiscal year ends in September"),
        ("ru", ["Отчетность", "за шесть месяцев, закончившихся 30 июня 2021 года"], "2021-M01..M06"),
        ("ja", ["2024年3月期 第1四半期決算短信", "連結業績（2023年4月1日～2023年6月30日）"], "2023-M04..M06"),
    ],
)
def test_accounts_cover_the_months_that_their_cover_states(code, lines, about):
    page = Location(page=1)
    blocks = [Heading(text=lines[0], level=1, location=page), *(Paragraph(text=t, location=page) for t in lines[1:])]
    with in_language(code):
        ((report, _),) = split_reports(blocks, Contents())
    assert report.about == about


def test_a_chapter_that_names_a_year_opens_no_report_but_the_next_of_a_series_does(read):
    def titled(*titles):
        return [report.title for report in read(pdf(*([(18, title), PROSE, PROSE] for title in titles))).reports]

    series = ["Avonbridge Statistical Bulletin 2023", "Avonbridge Statistical Bulletin 2022"]
    assert titled(*series) == series
    assert titled("Annual Report 2023", "Review of 2023", "Outlook for 2024") == ["Annual Report 2023"]
    assert len(read(f"# Annual Report 2023\n\n{PROSE}\n\n# Outlook for 2024\n\n{PROSE}\n").reports) == 1


@pytest.mark.parametrize(
    ("text", "about"),
    [
        ("# 青岚科技股份有限公司2023年年度报告\n\n公司全年收入稳步增长。", "青岚科技股份有限公司 · 2023"),
        (
            "# Nordlicht Werke GmbH\n\nJahresabschluss zum 30. September 2023\n\nDer Umsatz ist in dem Jahr gestiegen.",
            "Nordlicht Werke GmbH · 2023 · fiscal year ends in September",
        ),
        (
            "# ПАО «Северянка»\n\nОтчетность за год, закончившийся 31 декабря 2022 года\n\nВыручка выросла.",
            "ПАО «Северянка» · 2022 · fiscal year ends in December",
        ),
    ],
)
def test_other_languages_and_files_without_pages(read, text, about):
    assert read(text).reports[0].about == about


@pytest.mark.parametrize("case", FIRST_PAGES, ids=lambda case: case.partition("\n")[0])
def test_first_pages_of_many_kinds_give_their_subject_and_year(case):
    heading, _, pages = case.strip().partition("\n")
    code, subjects, year = heading.split(" | ")
    blocks, contents = [], Contents()
    for number, page in enumerate(pages.split("\n---\n"), 1):
        for line in page.splitlines():
            if line.startswith("> "):
                contents.furniture[number] = [line[2:]]
            elif line.startswith("# "):
                blocks.append(Heading(text=line[2:], level=1, location=Location(page=number)))
            else:
                blocks.append(Paragraph(text=line, location=Location(page=number)))
    with in_language(code):
        ((report, _),) = split_reports(blocks, contents)
    subject = report.subject.casefold()
    assert subject
    assert any(name in subject or subject in name for name in subjects.casefold().split(";"))
    assert (report.period.last_year or report.period.year) == int(year)


def test_json_without_a_subject_opens_and_the_library_finds_one(read, tmp_path):
    stored = json.loads(read(filing("June 30, 2018")).to_json())
    del stored["reports"][0]["subject"], stored["reports"][0]["fiscal_year_end"]
    assert Document.from_json(json.dumps(stored)).reports[0].subject is None
    (tmp_path / "old.json").write_text(json.dumps(stored))
    library = tercet.Library(tmp_path / "library")
    library.add(tmp_path / "old.json")
    assert library.entries()[0].place == "Harrowgate Mills, Inc"


@pytest.mark.parametrize("code", ["en", "zh", "ja", "ko", "ru", "ar", "th"])
def test_any_mixture_of_a_languages_words_gives_a_subject_that_is_printed(code):
    words = [phrase for phrases in language(code).data["identity"].values() for phrase in phrases]
    words += ["Acme", "2023", "June 30, 2022", "(", "«", "»", ",", "©", "(NYSE: A)", "青岚", "www.acme.com"]
    pick = random.Random(code)
    texts = [" ".join(pick.choices(words, k=pick.randint(1, 7))) for _ in range(45)]
    with in_language(code):
        blocks = [Heading(text=texts[0], level=1), *(Paragraph(text=text) for text in texts[1:])]
        ((report, _),) = split_reports(blocks, Contents())
    assert set(report.subject) <= set(" ".join(texts))
