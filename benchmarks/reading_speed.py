"""Times the reading of PDF pages, or tercet and docling on the same HTML and DOCX files.

    python benchmarks/reading_speed.py --pages FILE.pdf...
    python benchmarks/reading_speed.py DOCLING_PYTHON FILE...

DOCLING_PYTHON is the interpreter of an environment with `docling-slim[format-html,format-docx,convert-core]`.
Times are CPU seconds of a second read in one process, so no import counts, and no page is left to a helper process.
docling does not read the pictures of these formats, so tercet is timed without its pictures too.
"""

import os
import subprocess
import sys
from pathlib import Path

TIMED = """
import sys, time
{prepare}
read(sys.argv[1])
started = time.process_time()
tables = read(sys.argv[1])
print(f"{{time.process_time() - started:.2f}} s, {{tables}} tables")
"""
PAGES = """
import sys, time, pathlib, pypdfium2
{prepare}
read(sys.argv[1])
for path in sys.argv[1:]:
    started, pages = time.process_time(), len(pypdfium2.PdfDocument(path))
    tables = read(path)
    each = 1000 * (time.process_time() - started) / pages
    started = time.process_time()
    for page in pypdfium2.PdfDocument(path):
        page.get_textpage().get_text_range()
    bare = 1000 * (time.process_time() - started) / pages
    print(f"{{pathlib.Path(path).name}}: {{pages}} pages, {{tables}} tables, {{each:.1f}} ms a page", end="")
    print(f"; PDFium's text alone takes {{bare:.1f}}", flush=True)
"""
TERCET = """
from tercet.collector import collecting_rarely
from tercet.readers.assemble import assemble
from tercet.readers.drafts import FigureDraft
from tercet.readers.formats import detect_format, read_contents
from tercet.readers.fetch.source import open_source
@collecting_rarely()
def read(path):
    source = open_source(path)
    name = detect_format(source)
    contents = read_contents(source, name)
    contents.drafts = [draft for draft in contents.drafts if not isinstance(draft, FigureDraft)]
    return len(assemble(contents, path, name).tables)
"""
DOCLING = """
from docling.document_converter import DocumentConverter
converter = DocumentConverter()
def read(path):
    return len(converter.convert(path).document.tables)
"""


def timed(python: str, prepare: str, file: str) -> str:
    done = subprocess.run([python, "-c", TIMED.format(prepare=prepare), file], capture_output=True, text=True)
    return done.stdout.strip() or f"failed: {done.stderr.strip().splitlines()[-1]}"


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    os.environ["OMP_NUM_THREADS"] = "1"
    if sys.argv[1] == "--pages":
        sys.exit(subprocess.run([sys.executable, "-c", PAGES.format(prepare=TERCET), *sys.argv[2:]]).returncode)
    for file in sys.argv[2:]:
        ours, theirs = timed(sys.executable, TERCET, file), timed(sys.argv[1], DOCLING, file)
        print(f"{Path(file).name}: tercet {ours}; docling {theirs}", flush=True)


if __name__ == "__main__":
    main()
