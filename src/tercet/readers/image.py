"""A file that is one picture."""

from tercet.readers.drafts import Contents, FigureDraft
from tercet.readers.source import Source
from tercet.vision.image import decode


def read(source: Source) -> Contents:
    # Within a document a damaged image is a warning. Here it is the document, so the error must come out.
    decode(source.data)
    return Contents([FigureDraft(source.name, source.data)])
