"""Image files to pixels, and back."""

import io

import numpy as np
import PIL.Image
import PIL.ImageOps

from tercet.document import Image
from tercet.errors import ReadError
from tercet.models.ocr import Pixels

MAX_SIDE = 2400
"""Larger images are reduced to this; their boxes refer to the reduced image, which the document keeps."""


def decode(data: bytes, source: str = "") -> tuple[Pixels, Image]:
    """The pixels, upright and with any transparency laid on white, and the image to keep in the document."""
    try:
        with PIL.Image.open(io.BytesIO(data)) as opened:
            media_type, size = PIL.Image.MIME.get(opened.format or "", ""), opened.size
            turned = opened.getexif().get(0x0112, 1) != 1
            layer = PIL.ImageOps.exif_transpose(opened).convert("RGBA")
    except PIL.UnidentifiedImageError as error:
        raise ReadError("it is not an image that tercet can decode; save it as PNG or JPEG") from error
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError) as error:
        raise ReadError(f"the image is damaged or cut short ({error}); save it again as PNG or JPEG") from error
    layer.thumbnail((MAX_SIDE, MAX_SIDE))
    pixels = np.array(PIL.Image.alpha_composite(PIL.Image.new("RGBA", layer.size, "white"), layer).convert("RGB"))
    if turned or layer.size != size or media_type not in ("image/png", "image/jpeg"):
        data, media_type = encode_png(pixels), "image/png"
    return pixels, Image(media_type=media_type, width=layer.width, height=layer.height, data=data, source=source)


def encode_png(pixels: Pixels) -> bytes:
    buffer = io.BytesIO()
    PIL.Image.fromarray(pixels).save(buffer, "PNG")
    return buffer.getvalue()
