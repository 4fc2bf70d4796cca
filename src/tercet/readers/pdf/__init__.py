"""PDF files: `page` gets what is drawn, `regions` finds tables and figures, `order` puts all in reading order."""

from tercet.readers.pdf.document import read

__all__ = ["read"]
