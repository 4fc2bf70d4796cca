"""A `VisualSpec` to an image file."""

import io
from contextlib import suppress
from functools import cache
from typing import Any

import PIL.Image
import PIL.ImageFilter

from tercet.construction.spec import VisualSpec
from tercet.errors import TercetError

DPI = 100
FALLBACK_FONTS = (
    "Noto Sans", "Noto Sans Arabic", "Noto Sans Devanagari", "Noto Sans Bengali", "Noto Sans Tamil", "Noto Sans Telugu",
    "Noto Sans Thai", "DejaVu Sans", "Noto Sans CJK SC", "Noto Sans CJK JP",
    "Arial Unicode MS", "Nirmala UI", "Leelawadee UI", "Microsoft YaHei", "Malgun Gothic",
)  # fmt: skip
"""The last row comes with macOS or Windows."""
_LEGEND_PLACES = {"top": "outside upper right", "bottom": "outside lower center", "right": "outside right center"}


def render(spec: VisualSpec) -> bytes:
    """PNG, or JPEG where the style gives a quality."""
    buffer = io.BytesIO()
    save(spec, buffer, "png")
    style = spec.style
    if not (style.blur or style.jpeg_quality):
        return buffer.getvalue()
    image = PIL.Image.open(buffer).convert("RGB").filter(PIL.ImageFilter.GaussianBlur(style.blur))
    degraded = io.BytesIO()
    image.save(degraded, "JPEG" if style.jpeg_quality else "PNG", quality=style.jpeg_quality or 100)
    return degraded.getvalue()


def save(spec: VisualSpec, file: io.BytesIO, file_format: str) -> None:
    """In any of matplotlib's formats. PDF and SVG keep their text as text."""
    try:
        import matplotlib
        from matplotlib.figure import Figure
    except ImportError as error:
        raise TercetError('drawing needs matplotlib; install it with: pip install "tercet[bench]"') from error
    from tercet.construction.drawing import DRAWERS

    style = spec.style
    with matplotlib.rc_context(_settings(spec)):
        figure = Figure(figsize=(style.size[0] / DPI, style.size[1] / DPI), dpi=DPI, layout="constrained")
        axes = figure.subplots()
        DRAWERS[spec.form](axes, spec)
        axes.set_title(spec.text(spec.title), pad=22, fontweight="bold")
        _add_legend(figure, axes, spec)
        figure.savefig(file, format=file_format, transparent=style.transparent)


def _settings(spec: VisualSpec) -> Any:
    style = spec.style
    paper, ink = ("#1c1f26", "#e8e8e8") if style.dark else ("white", "#222222")
    inked = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
    return {
        **dict.fromkeys(inked, ink),
        **dict.fromkeys(("figure.facecolor", "axes.facecolor", "savefig.facecolor"), paper),
        "font.family": _families(spec),
        "font.size": style.font_size,
        "grid.color": "#3c414b" if style.dark else "#e0e0e0",
        "axes.axisbelow": True,
        "axes.spines.top": False,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-9, 12),
        "text.parse_math": False,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,
    }


def _families(spec: VisualSpec) -> list[str]:
    """The style's font, then fonts for whatever it lacks."""
    numerals = spec.style.numerals
    text = "".join([*spec.labels.values(), numerals.write("1234567890.0"), numerals.percent])
    wanted = {character for character in text if character.isprintable() and not character.isascii()}
    families = [spec.style.font]
    wanted -= _characters(spec.style.font)
    for family in FALLBACK_FONTS:
        if wanted and wanted & _characters(family):
            families.append(family)
            wanted -= _characters(family)
    if wanted:
        raise TercetError(
            f"no installed font has {' '.join(sorted(wanted)[:5])}; install the Noto fonts "
            "(Debian, Ubuntu: fonts-noto-core and fonts-noto-cjk)"
        )
    return [*families, "DejaVu Sans"]


@cache
def _characters(family: str) -> frozenset[str]:
    """None at all if the font is not installed."""
    from matplotlib import font_manager

    if family not in font_manager.fontManager.get_font_names():
        _add_new_fonts()
    try:
        path = font_manager.findfont(font_manager.FontProperties(family=[family]), fallback_to_default=False)
    except ValueError:
        return frozenset()
    return frozenset(map(chr, font_manager.get_font(path).get_charmap()))


@cache
def _add_new_fonts() -> None:
    """Matplotlib lists the system's fonts once, and misses those that are installed later."""
    from matplotlib import font_manager

    for path in sorted(set(font_manager.findSystemFonts()) - {font.fname for font in font_manager.fontManager.ttflist}):
        with suppress(OSError, RuntimeError):
            font_manager.fontManager.addfont(path)


def _add_legend(figure: Any, axes: Any, spec: VisualSpec) -> None:
    entries = [entry for each in figure.axes for entry in zip(*each.get_legend_handles_labels(), strict=True)]
    place = spec.style.legend
    if len(entries) < 2 or (spec.form in ("pie", "donut") and place == "line_ends"):
        return
    if place == "inside":
        axes.legend(*zip(*entries, strict=True))
    elif place != "line_ends" or spec.form not in ("lines", "steps"):
        columns = 1 if place == "right" else min(len(entries), 4)
        figure.legend(
            *zip(*entries, strict=True),
            loc=_LEGEND_PLACES.get(place, _LEGEND_PLACES["bottom"]),
            ncols=columns,
            frameon=False,
        )
