"""The `direct` engine: one prompt with the text, the pages or the image. With an image, it is MStructQA's protocol."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from pydantic import BaseModel, ConfigDict, Field

from tercet.agents.answer.model import Answer, Exchange
from tercet.agents.llm.calls import Calls, verbatim_answer
from tercet.agents.llm.prompting import prompt, with_memory
from tercet.agents.llm.sources import Source, sources_of
from tercet.agents.local import checked
from tercet.agents.tools.pages.paged import PagedDocument
from tercet.document import Chart, Document, Heading, Paragraph, Picture, Table
from tercet.export.grids import to_csv
from tercet.export.markdown import to_html
from tercet.models.llm import Image, LLMError, Part, Reply, Settings, connect, parse_reply

NO_ANSWER = "UNANSWERABLE"
MAX_IMAGES = 20
"""Above it, some providers reject images of the usual size."""
MAX_PAGES = 500
"""As images. No provider takes many more in one request."""


class _Reply(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    answer: str = Field(min_length=1)


def ask_about_image(
    settings: Settings, question: str, png: bytes, context: Sequence[str] = (), replies: list[str] | None = None
) -> Answer:
    """Asks as MStructQA does: the question untouched, with any context paragraphs, then the PNG.

    OCR is not run.

    The model's own words are added to `replies`.
    """
    return _ask(settings, [user_text(question, context), Image(png)], [] if replies is None else replies)


class DirectEngine:
    def __init__(self, given: Sequence[PagedDocument], settings: Settings) -> None:
        self._settings, self._context = settings, list[str]()
        self._drawn = [own for own in given if settings.page_images and own.pictures.page_sizes]
        documents = [own.document for own in given if own not in self._drawn]
        pictured = _one_for_each_image(sources_of(documents))
        self._shown = [] if settings.model_for("direct").vision is False else pictured[:MAX_IMAGES]
        self._caveats = tuple(
            f"The model did not see {source.tag}, and no data could be read from it."
            if isinstance(source.block, Picture)
            else f"The model did not see {source.tag}, only the data that was read from it."
            for source in pictured[len(self._shown) :]
        )
        if settings.page_images and any(document.format == "pdf" for document in documents):
            self._caveats += ("The PDF itself was not at hand, so the model got its text in place of its pages.",)
        for document in documents:
            if not (self._shown and document.format in ("image", "svg") and len(documents) == 1):
                self._context += self._texts_of(document)

    def answer(self, question: str, previous: Exchange | None = None) -> Answer:
        text = user_text(checked(question), self._context, previous)
        if (pages := sum(own.page_count for own in self._drawn)) > MAX_PAGES:
            reason = f"{pages} pages are too many for one request; leave out --page-images, or use --engine grounded"
            return Answer(status="failed", reason=reason, cause="too_long", engine="direct")
        answer = _ask(self._settings, [*self._pages, text, *(source.image for source in self._shown)], [])
        return answer.model_copy(update={"caveats": self._caveats})

    @cached_property
    def _pages(self) -> list[Image]:
        return [image for own in self._drawn for image in own.pictures.of_all_pages()]

    def _texts_of(self, document: Document) -> Iterator[str]:
        """Yields each block's text, and a marker before the first of each page."""
        page = None
        for block in document.blocks:
            if text := self._as_text(block, document):
                if block.location.page not in (None, page):
                    page = block.location.page
                    yield f"[page {page}]"
                yield text

    def _as_text(self, block: Heading | Paragraph | Table | Chart | Picture, document: Document) -> str:
        if isinstance(block, Heading | Paragraph):
            return block.text
        shown = [(source.document.source, source.name.partition("-")[0]) for source in self._shown]
        if (own := (document.source, block.id.partition("-")[0])) in shown:
            body = f"[image {shown.index(own) + 1}]"
        else:
            body = block_as_text(block)
        return "\n".join(filter(None, (block.title, body, *block.notes)))


def block_as_text(block: Table | Chart | Picture) -> str:
    """Writes a block as text, for a model that is not shown its pixels."""
    if isinstance(block, Table):
        html = to_html(block.model_copy(update={"number": "", "caption": ""}))
        return "\n".join(filter(None, (block.unit and f"Unit: {block.unit}", html[html.index("<table>") :].strip())))
    return to_csv(block).decode("utf-8-sig").strip() if isinstance(block, Chart) else block.text


def _one_for_each_image(sources: Sequence[Source]) -> list[Source]:
    panels = {(source.prefix, source.name.partition("-")[0]): source for source in sources if source.has_image}
    return list(panels.values())


def user_text(question: str, context: Sequence[str], previous: Exchange | None = None) -> str:
    """Builds the user message: the bare question, or JSON if there is context or an earlier exchange."""
    if not (context or previous):
        return question
    return json.dumps({"source_context": list(context), **with_memory(question, previous)}, ensure_ascii=False)


def _ask(settings: Settings, parts: Sequence[Part], replies: list[str]) -> Answer:
    calls, model = Calls(settings), settings.model_for("direct")

    def heard(ask: Callable[[], Reply[str]]) -> str:
        try:
            replies.append(calls.counted(ask))
        except LLMError as error:
            replies.extend(filter(None, [error.text]))
            raise
        return replies[-1]

    def said() -> str:
        parse, system = partial(parse_reply, _Reply), prompt("direct", "direct-json")
        try:
            return parse(heard(lambda: connect(model).ask(parts, system=system, check=parse))).answer
        except LLMError as error:
            if error.cause != "invalid" or not error.text:
                raise
        # The protocol grants a malformed reply one call for plain text, which is never retried.
        once = connect(model.changed(retries=0))
        return heard(lambda: once.ask(parts, system=prompt("direct", "direct-plain")))

    def answer() -> Answer:
        text = said()
        if text == NO_ANSWER:
            return Answer(status="unanswerable", reason="the model found no evidence for an answer")
        return verbatim_answer(text)

    return calls.conclude("direct", answer)
