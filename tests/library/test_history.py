"""The questions that a library keeps."""

import sqlite3
from contextlib import closing

import tercet

GDP = "What was the GDP of Calderwick in 2023?"
EXPORTS = "What were the exports of Avonbridge in 2022?"


def ask(library, question, *documents, **options):
    return library.history.ask(question, documents, lambda: library.ask(question, documents, **options))


def test_a_question_is_kept_once_and_is_outdated_by_a_correction(library):
    ask(library, GDP, "calderwick-2023.md")
    kept = ask(library, GDP, "calderwick-2023.md")
    history = tercet.Library(library.folder).history
    assert history.get(kept.id) == kept and kept.answer.evidence
    assert [(each.id, each.answer.value, each.answer.evidence) for each in history.latest()] == [(kept.id, 74.5, ())]
    library.correct("avonbridge-2020.md", "table1.r1c1", "1")
    assert not history.get(kept.id).is_outdated
    library.correct("calderwick-2023.md", "table1.r1c1", "1")
    assert history.get(kept.id).is_outdated
    history.clear()
    assert len(history) == 0


def test_a_question_goes_with_each_document_that_it_quotes_or_names(library):
    ask(library, GDP)
    revised = ask(library, EXPORTS)
    assert "avonbridge-2022.md" in revised.answer.caveats[0]
    library.remove("avonbridge-2022.md")
    assert [each.question for each in library.history.latest()] == [GDP]
    library.remove("calderwick-2023.md")
    assert b"alderwick" not in b"".join(path.read_bytes() for path in library.folder.iterdir())


def test_a_question_outlasts_a_document_that_it_only_offered(library):
    kept = ask(library, "What was the population?")
    gone, *rest = kept.answer.other_documents
    library.remove(gone.id)
    assert library.history.get(kept.id).answer.other_documents == tuple(rest)
    assert gone.name.encode() not in (library.folder / "library.sqlite").read_bytes()


def test_an_answer_is_not_kept_if_its_document_goes_meanwhile(library):
    def answer_and_remove():
        answer = library.ask(GDP)
        library.remove("calderwick-2023.md")
        return answer

    asked = library.history.ask(GDP, (), answer_and_remove)
    assert (asked.id, asked.answer.value, len(library.history)) == (None, 74.5, 0)


def test_a_read_only_library_of_the_first_release_answers_and_keeps_nothing(library, monkeypatch):
    with closing(sqlite3.connect(library.folder / "library.sqlite")) as database:
        database.executescript("DROP TABLE question_sources; DROP TABLE questions; PRAGMA user_version = 3")
    with monkeypatch.context() as patch:
        patch.setattr("os.access", lambda path, _: not str(path).endswith("library.sqlite"))
        older = tercet.Library(library.folder)
        asked = ask(older, GDP)
        assert (asked.id, asked.answer.value, older.history.latest()) == (None, 74.5, [])
    assert ask(older, GDP).id and len(older.history) == 1
