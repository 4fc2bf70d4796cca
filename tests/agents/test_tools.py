"""The tools that `grounded` and MCP share."""

import io

import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK

from tercet import UsageError
from tercet.agents.local import LocalEngine
from tercet.agents.tools.corpus import GivenDocuments
from tercet.agents.tools.toolbox import Toolbox
from tercet.document import Box, Location, Paragraph, Picture
from tercet.models.llm.tokens import tokens_in

PARTNERS = "table1.r3c1:r6c1"


def tools_for(*documents):
    return Toolbox(GivenDocuments(documents, LocalEngine(documents)), "Is it above 20?", "en")


@pytest.fixture(scope="module")
def tools(reports):
    return tools_for(reports["en"])


def picture_of(viewed):
    return PIL.Image.open(io.BytesIO(viewed[1].data)).convert("L")


def test_pages_hold_text_tables_and_charts_with_their_ids(tools):
    text = tools.read_pages("1")
    places = [text.index(each) for each in ("[p2.s0] ", "[img1.c2] 2022 s0=161.3", "[table1.r5] Japan c1=9.8")]
    assert places == sorted(places) and "[table1] Table 1" in tools.outline()


def test_a_search_names_the_pages(paged_pdf):
    tools = tools_for(paged_pdf)
    found = tools.search("penguins")
    assert found.startswith("--- page2") and "41 penguins" in found and found.endswith("1 of the pages: 2")
    assert "penguins" not in tools.read_pages("1") and "from page 3" in tools.read_pages("2-9")


def test_words_that_the_reading_lost_are_still_traced_to_their_page(paged_pdf):
    lost = paged_pdf.model_copy(update={"blocks": paged_pdf.blocks[:1]})
    assert tools_for(lost).search("41 penguins").endswith("1 of the pages: 2")


def test_a_search_says_which_words_stand_nowhere(paged_pdf):
    found = tools_for(paged_pdf).search("penguins and walruses")
    assert found.endswith("These exact words stand on no page.\n“penguins”: page2\n“walruses”: on no page")


def test_a_search_finds_a_heading_by_some_of_its_words_and_shows_what_follows(read):
    filler = "\n\n".join(f"The firm's auditors list {n + 20} names of suppliers in region {n}." for n in range(80))
    found = tools_for(read(f"{filler}\n\n## Auditor\n\nOkafor & Lind\n", "firm.md")).search("names of the auditors")
    assert "## Auditor" in found and "Okafor & Lind" in found


def test_a_figure_is_drawn_with_its_title_however_far_above(paged_pdf):
    # The page's one line of print stands about 100 points above the figure.
    figure = Picture(id="img1", caption="Penguins", location=Location(page=2, box=Box(100, 230, 400, 420)))
    prose = Paragraph(id="p1", text="Running text. " * 20, location=Location(page=2, box=Box(60, 110, 500, 180)))
    for blocks, has_print in (((figure,), True), ((prose, figure), False)):
        image = picture_of(tools_for(paged_pdf.model_copy(update={"blocks": blocks})).view(figure="img1"))
        assert (image.getextrema()[0] < 100) == has_print


def test_the_outline_lists_photos_too(report):
    photo = Picture(id="img9", visual_kind="Photo")
    assert "[img9] photo" in tools_for(report.model_copy(update={"blocks": (*report.blocks, photo)})).outline()


def test_a_page_is_drawn_whole_or_a_part_of_it_enlarged(paged_pdf):
    tools = tools_for(paged_pdf)
    whole, top, bottom = (picture_of(tools.view(2, region=part)) for part in ((), (0, 0, 0.5, 0.25), (0, 0.5, 1, 1)))
    assert max(whole.size) == 1200 and top.width > whole.width / 2
    assert top.getextrema()[0] < 100 and bottom.getextrema()[0] == 255
    for wrong in ({"page": 4}, {}, {"page": 1, "region": (0, 0, 300, 200)}, {"figure": "img9"}):
        with pytest.raises(UsageError):
            tools.view(**wrong)


def test_a_file_that_has_changed_is_not_drawn(paged_pdf):
    with pytest.raises(UsageError, match="cannot be drawn"):
        tools_for(paged_pdf.model_copy(update={"sha256": "0" * 64})).view(1)


def test_a_long_table_comes_in_parts_under_its_headers_and_is_summed_whole(read):
    tools = tools_for(read("Depot,Tonnes\n" + "".join(f"Depot {n},2\n" for n in range(400)), "long.csv"))
    tools.room = 500
    first = tools.get_data("table1")
    offset = int(first.rpartition("offset=")[2].rstrip(")"))
    second = tools.get_data("table1", offset=offset)
    assert tokens_in(first) <= 530 and "c1=Tonnes" in second and f"[table1.r{offset + 1}] Depot {offset} " in second
    assert "c1=Tonnes" in tools.read_pages("2") and tools.calculate("sum(table1.r1c1:r400c1)").endswith("= 800 Tonnes")


@pytest.mark.parametrize(
    ("program", "said"),
    [
        ("p2.s1n1", "-1.8%"),
        ("abs(p2.s1n1)", "1.8%"),
        ('cite(p2.s1, "1.8%")', "1.8%"),
        ('cite(page1, "-1.8%")', "-1.8%"),
        (f"sum({PARTNERS})", "64.2 billion yuan"),
        ('share(table1.r5c1, cite(p3, "64.2 billion yuan"))', "15.26%"),
        ("table1.r3c1-table1.r5c1 + table1.r5c1 - table1.r5c1", "11.9 billion yuan"),
        ("-table1.r5c1 * 2", "-19.6 billion yuan"),
        ("round(100 * (img1.s0c4 - img1.s0c0) / img1.s0c0, 1)", "34.9 times"),
        ("table1.r5c1 * (1 + p4.s1)", "10.22 billion yuan"),
        ("growth(img1.s0c4, img1.s0c0)", "34.88%"),
        ("compound(img1.s0c4, img1.s0c0, 4)", "7.77%"),
        ('convert(p2.s0n0, "million yuan")', "186400 million yuan"),
        (f"argmax({PARTNERS})", "ASEAN"),
        (f"min({PARTNERS})", "9.8 billion yuan"),
        (f"nth_highest(2, {PARTNERS})", "Other partners"),
        ("bottom(2, img2.s0c0:s0c5)", "Other | Health"),
        (f"above(20, {PARTNERS})", "ASEAN"),
        (f"count(below(20, {PARTNERS}))", "3"),
        ("count(img1, img2, table1, img1)", "3"),
        ('count(cite(table1, "ASEAN", "Japan"))', "2"),
        ("argmin(img1.s1c0:s1c4)", "2020"),
        ("greater(table1.r5c3, table1.r5c1)", "yes"),
        ("direction(table1.r5c2)", "decreased"),
        ("each(p3.s0n0, p3.s0n1)", "64.2 billion yuan | 41.5 billion yuan"),
    ],
)
def test_programs(tools, program, said):
    assert tools.calculate(program).lower().endswith(f" = {said.lower()}")


@pytest.mark.parametrize(
    ("program", "flaw"),
    [
        ("table1.r9c9", "no fact with the id"),
        ("table1.r3c1 table1.r4c1", "goes on after its end"),
        ("sum(table1.r3c1, table1.r3c2)", "unlike units"),
        ("sum(p3.s0, table1.r3c1)", "cite picks one"),
        ('cite(p3.s0, "9.8")', "does not stand in p3.s0"),
        ('cite(table1.r5, "9.8 million yuan")', "does not stand in"),
        ("table1.r3c1 / 0", "zero"),
        ("compound(img1.s0c4, img1.s0c0, 5)", "not 5 years later"),
        ("abs(" * 20 + "p2.s1n1" + ")" * 20, "too deeply"),
        ("-" * 5000, "too deeply"),
        ("__import__('os')", "no function"),
    ],
)
def test_a_bad_program_names_its_flaw(tools, program, flaw):
    with pytest.raises(UsageError, match=flaw):
        tools.calculate(program)


FUNCTIONS = "sum difference ratio growth product compound convert abs mode max argmin top above count equal trend each"
LEAVES = [PARTNERS, "table1.r3c0", "table1.r0c1", "table1.r3", "img1.s0c0:s1c4", "img1.c1", "p2.s0", "p2.s0n0", "h1"]
LEAVES += ["page1", "img1", "0", "2", "1e999", "'%'", "'9.8'", ""]
PROGRAMS = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.one_of(
        st.builds(
            "{}({})".format, st.sampled_from([*FUNCTIONS.split(), "cite", "round"]), st.lists(inner).map(",".join)
        ),
        st.builds("({}{}{})".format, inner, st.sampled_from("+-*/"), inner),
    ),
    max_leaves=5,
)


@QUICK
@given(PROGRAMS)
def test_any_program_gives_a_cited_result_or_a_doubt_or_a_flaw(tools, program):
    try:
        result = tools.calculate(program)
    except UsageError as error:
        assert str(error)
    else:
        assert tools.calculations[-1].program.leaves() or "Unverified" in result
