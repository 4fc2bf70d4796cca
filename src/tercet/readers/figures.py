"""Reads a document's pictures, and completes each chart from its caption."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from tercet.document import Chart, Image, Picture, Series
from tercet.errors import ReadError
from tercet.language.layout import split_caption_subjects
from tercet.language.numbers import with_unit
from tercet.language.units import split_unit
from tercet.readers.drafts import FigureDraft, TableDraft
from tercet.readers.images.drawings import as_bitmap, is_svg
from tercet.readers.structure.paragraphs import cell_drafts

if TYPE_CHECKING:
    from tercet.vision.chart.text.titles import Titles
    from tercet.vision.read import Visual

MIN_SIDE = 48
"""Pixels. Anything smaller is an icon or a rule."""
MIN_TITLE = 12
"""Bytes. Fewer words above a plot are a unit or a logo."""


@dataclass
class ReadFigure(FigureDraft):
    content: Chart | Picture = Picture()  # noqa: RUF009 (immutable)


def read_figure(figure: FigureDraft) -> list[ReadFigure | TableDraft]:
    """One draft for each panel, and none for an icon."""
    if figure.native:
        return [_panel(figure, figure.native, None, 0)]
    if figure.panels:
        return [_drawn_panel(figure, panel, index) for index, panel in enumerate(figure.panels)]
    from tercet.vision.image import decode
    from tercet.vision.read import read_visual

    try:
        if figure.data is None:
            raise ReadError(figure.problem)
        if is_svg(figure.data):
            from tercet.readers.images.svg import own_chart

            if chart := own_chart(figure.data):
                return [_panel(figure, chart, None, 0)]
        data, phrases = (figure.data, figure.phrases) if figure.phrases else as_bitmap(figure.data)
        pixels, image = decode(data, figure.name)
    except ReadError as error:
        return [_panel(replace(figure, data=None, problem=str(error)), Picture(reason=str(error)), None, 0)]
    if min(pixels.shape[:2]) < MIN_SIDE:
        return []
    return [_panel(figure, visual, image, index) for index, visual in enumerate(read_visual(pixels, phrases))]


def _drawn_panel(figure: FigureDraft, panel: Chart | Picture, index: int) -> ReadFigure | TableDraft:
    """A panel's title follows the figure's caption, and names the panel's only series or its only bar."""
    name, unit = split_unit(panel.caption)
    if isinstance(panel, Chart) and len(panel.series) == 1:
        panel = panel.model_copy(update={"series": (_completed(panel.series[0], name, unit),)})
    elif isinstance(panel, Chart) and panel.categories == ("",):
        panel = panel.model_copy(update={"categories": (name,)})
    caption = " – ".join(filter(None, (figure.caption, panel.caption)))
    return _panel(replace(figure, caption=caption, unit=unit or figure.unit), panel, figure.image, index)


def _panel(figure: FigureDraft, visual: "Visual", image: Image | None, index: int) -> ReadFigure | TableDraft:
    if isinstance(visual, Chart | Picture):
        draft: ReadFigure | TableDraft = ReadFigure(**vars(figure), content=visual)
        titles: Titles | Chart | Picture = visual
    else:
        pairs = zip(cell_drafts(visual.cells), visual.cells, strict=True)
        cells = [replace(drafted, value=cell.value) for drafted, cell in pairs]
        draft, titles = TableDraft(cells, location=figure.location), visual.titles
    draft.image, draft.panel, draft.number = image, index, figure.number or titles.number
    draft.caption, draft.notes = figure.caption or titles.caption, [*figure.notes, *titles.notes]
    return draft


def finish_figure(figure: ReadFigure) -> Chart | Picture:
    """The figure with the caption that was found for it."""
    content = figure.content
    caption = figure.caption or figure.description
    update = {"number": figure.number, "caption": caption, "notes": tuple(figure.notes), "location": figure.location}
    if isinstance(content, Picture):
        return content.model_copy(update=update)
    if content.caption and content.caption not in caption:
        if figure.image and len(content.caption.encode()) >= MIN_TITLE:
            # The page's words may be a mere heading. The title within the picture says what the chart shows.
            update["caption"] = content.caption if caption in content.caption else f"{caption} – {content.caption}"
            caption = caption if figure.number else content.caption
        else:
            update["notes"] = (content.caption, *figure.notes)
    subjects = split_caption_subjects(caption)
    if len(content.series) == 1 or len(subjects) != len(content.series) or len({s.shape for s in content.series}) == 1:
        subjects = [" ".join(subjects) if len(subjects) == 1 and len(content.series) == 1 else ""] * len(content.series)
    unit = figure.unit or split_unit(caption)[1]
    series = tuple(_completed(each, name, unit) for each, name in zip(content.series, subjects, strict=True))
    return content.model_copy(update={**update, "series": series})


def _completed(series: Series, name: str, unit: str) -> Series:
    marks = tuple(mark.model_copy(update={"quantity": with_unit(mark.quantity, unit)}) for mark in series.marks)
    return series.model_copy(update={"name": series.name or name, "unit": series.unit or unit, "marks": marks})
