"""Stage 5. Draws a case in each language, and saves each image beside its specification."""

import hashlib
from pathlib import Path

from tercet import storage
from tercet.construction.spec import VisualSpec
from tercet.construction.visuals.records import Drawings, Drawn, Localized
from tercet.document import Value


class Sitting(Value):
    """All that the images depend on. The question is not part of it, so that rewording it draws nothing anew."""

    case: str
    source_language: str
    spec: VisualSpec
    labels: dict[str, dict[str, str]]

    @classmethod
    def of(cls, localized: Localized) -> "Sitting":
        case, labels = localized.case, {code: own.labels for code, own in localized.versions.items()}
        return cls(case=case.id, source_language=case.language, spec=case.spec, labels=labels)


def draw(sitting: Sitting, folder: Path) -> Drawings:
    from tercet.construction.lettering import render_languages

    rendered, drawn = render_languages(sitting.spec, sitting.labels), {}
    for code, image in rendered.images.items():
        spec = sitting.spec.model_copy(update={"labels": sitting.labels[code]}).model_dump_json().encode()
        side = "original" if code == sitting.source_language else "translated"
        own = drawn[code] = Drawn(
            image_path=f"cases/{sitting.case}/images/{code}.png",
            image_sha256=sha256(image),
            spec_path=f"cases/{sitting.case}/code/{side}/{code}/spec.json",
            spec_sha256=sha256(spec),
            smallest_text=round(rendered.smallest[code], 1),
        )
        storage.write_atomically(folder / own.image_path, image)
        storage.write_atomically(folder / own.spec_path, spec)
    return Drawings(languages=drawn, shown=tuple(sorted(rendered.shown)))


def changed_file(drawings: Drawings, folder: Path) -> str:
    """The first that is gone or is no longer what was drawn."""
    for own in drawings.languages.values():
        for name, expected in ((own.image_path, own.image_sha256), (own.spec_path, own.spec_sha256)):
            if not (folder / name).is_file() or sha256((folder / name).read_bytes()) != expected:
                return name
    return ""


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
