"""A process that goes through many documents lets go of the earlier ones."""

import gc
import weakref

import tercet
from tercet.runtime import kept_open
from tercet.runtime.engines import engine_for

TEXTS = [f"# Bulletin of {town}\n\nExports were 12 tonnes." for town in ("Barwick", "Calby", "Dunton")]


def test_engines_are_kept_only_while_their_documents_fit(read, monkeypatch):
    documents = [read(text, f"{at}.md") for at, text in enumerate(TEXTS)]
    monkeypatch.setattr(kept_open, "OPEN_BYTES", 2.5 * documents[0].content.size)
    engines = [weakref.ref(engine_for([document])) for document in documents]
    gc.collect()
    assert [engine() is not None for engine in engines] == [False, True, True]


def test_a_library_keeps_its_latest_document_open_however_large(tmp_path, monkeypatch):
    monkeypatch.setattr(kept_open, "OPEN_BYTES", 1)
    library = tercet.Library(tmp_path)
    names = [library.add_bytes(f"{at}.md", text.encode()).entry.name for at, text in enumerate(TEXTS)]
    documents = [weakref.ref(library.document(name)) for name in names]
    gc.collect()
    assert [document() is not None for document in documents] == [False, False, True]
