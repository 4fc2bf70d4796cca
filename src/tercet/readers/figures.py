"""Reads a document's pictures, and completes each chart from its caption."""

from dataclasses import dataclass

from tercet.document import Chart, Picture, Series
from tercet.errors import ReadError
from tercet.language.layout import split_caption_subjects
from tercet.language.numbers import with_unit
from tercet.language.units import split_unit
from tercet.readers.drafts import FigureDraft, TableDraft
from tercet.readers.flow import cell_drafts

MIN_SIDE = 48
"""Pixels. Anything smaller is an icon or a rule."""


@dataclass
class ReadFigure(FigureDraft):
    content: Chart | Picture = Picture()  # noqa: RUF009 (immutable)


def read_figure(figure: FigureDraft) -> ReadFigure | TableDraft | None:
    """None for an icon."""
    from tercet.vision.image import decode
    from tercet.vision.visual import read_visual

    read = ReadFigure(**vars(figure))
    try:
        if figure.data is None:
            raise ReadError(figure.problem)
        pixels, read.image = decode(figure.data, figure.name)
    except ReadError as error:
        read.data, read.problem, read.content = None, str(error), Picture(reason=str(error))
        return read
    if min(pixels.shape[:2]) < MIN_SIDE:
        return None
    content = read_visual(pixels, figure.phrases)
    if isinstance(content, Chart | Picture):
        read.content, read.number, read.notes = content, content.number, [*figure.notes, *content.notes]
        read.caption = figure.caption or content.caption
        return read
    titles = content.titles
    return TableDraft(
        cell_drafts(content.cells),
        location=figure.location,
        image=read.image,
        number=titles.number,
        caption=figure.caption or titles.caption,
        notes=list(titles.notes),
    )


def finish_figure(figure: ReadFigure) -> Chart | Picture:
    """The figure with the caption that was found for it."""
    content = figure.content
    caption = figure.caption or figure.description
    update = {"number": figure.number, "caption": caption, "notes": tuple(figure.notes), "location": figure.location}
    if isinstance(content, Picture):
        return content.model_copy(update=update)
    if content.caption not in caption:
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
