"""Times the reading of a slide deck whose every page is one picture, beside the bare OCR of those pictures.

    python benchmarks/picture_deck.py DECK.pdf [--pages 8]

The deck's pages, taken at even steps, are turned into pictures and saved as a PDF without text. Bare OCR is RapidOCR's
own call on each picture, without its classifier of turned lines, and with the memory arena that tercet uses, which
makes it faster. Both are whole processes.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import pypdfium2
from start import TERCET, measure

WIDTH = 1920
"""Pixels, at two to the point."""
BARE_OCR = """
import sys
from rapidocr import RapidOCR
from tercet.workers import threads
engine = {"intra_op_num_threads": threads(), "enable_cpu_mem_arena": True}
ocr = RapidOCR(params={"Global.use_cls": False, **{f"EngineConfig.onnxruntime.{k}": v for k, v in engine.items()}})
for path in sys.argv[1:]:
    ocr(path)
"""


def save_as_pictures(deck: str, count: int, folder: Path) -> tuple[Path, list[Path]]:
    """Returns the PDF of pictures, and each picture's own file."""
    pdf = pypdfium2.PdfDocument(deck)
    pages = [pdf[index] for index in range(0, len(pdf), max(1, len(pdf) // count))][:count]
    pictures = [page.render(scale=WIDTH / page.get_width()).to_pil() for page in pages]
    files = [folder / f"{number}.jpg" for number in range(len(pictures))]
    for picture, file in zip(pictures, files, strict=True):
        picture.save(file, quality=90)
    pictures[0].save(folder / "deck.pdf", save_all=True, append_images=pictures[1:], resolution=144, quality=90)
    return folder / "deck.pdf", files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("deck")
    parser.add_argument("--pages", type=int, default=8)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TERCET_HOME"] = folder
        deck, pictures = save_as_pictures(given.deck, given.pages, Path(folder))
        ours = measure(f"tercet extract, {len(pictures)} pages", [*TERCET, "extract", str(deck)])
        theirs = measure("bare OCR", [sys.executable, "-c", BARE_OCR, *map(str, pictures)])
    print(f"tercet takes {ours / theirs:.2f} times the CPU of bare OCR")


if __name__ == "__main__":
    main()
