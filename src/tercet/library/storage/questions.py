"""The rows of the kept questions, as one transaction reads and writes them."""

import json
import sqlite3
from collections.abc import Mapping

from tercet.library.records import KeptQuestion

_IS_OUTDATED = """EXISTS (
    SELECT 1 FROM question_sources AS source JOIN entries ON entries.number = source.entry
    WHERE source.question = questions.number AND source.stamp != entries.stamp)"""
_WITHOUT_DETAILS = "json_remove(record, '$.answer.evidence', '$.answer.passages', '$.answer.explanation')"


class QuestionRows:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def count(self) -> int:
        return int(self._run("SELECT count(*) FROM questions").fetchone()[0])

    def latest(self, limit: int, offset: int) -> list[KeptQuestion]:
        query = f"SELECT {_WITHOUT_DETAILS}, {_IS_OUTDATED} FROM questions ORDER BY number DESC LIMIT ? OFFSET ?"
        return [_parsed(*row) for row in self._run(query, [limit, offset])]

    def get(self, question_id: str) -> KeptQuestion | None:
        row = self._run(f"SELECT record, {_IS_OUTDATED} FROM questions WHERE id = ?", [question_id]).fetchone()
        return _parsed(*row) if row else None

    def put(self, kept: KeptQuestion, sources: Mapping[int, str]) -> None:
        """Stores a question with the number and stamp of each entry that it draws on."""
        meaning = json.dumps([kept.answer.understood_as or kept.question, sorted(kept.documents)], ensure_ascii=False)
        self._run("DELETE FROM questions WHERE meaning = ?", [meaning])
        row = [kept.id, meaning, kept.model_dump_json()]
        number = self._run("INSERT INTO questions (id, meaning, record) VALUES (?, ?, ?)", row).lastrowid
        for entry, stamp in sources.items():
            self._run("INSERT INTO question_sources VALUES (?, ?, ?)", [number, entry, stamp])

    def delete(self, question_id: str) -> None:
        self._run("DELETE FROM questions WHERE id = ?", [question_id])

    def delete_drawing_on(self, entry: int) -> None:
        query = "DELETE FROM questions WHERE number IN (SELECT question FROM question_sources WHERE entry = ?)"
        self._run(query, [entry])

    def clear(self) -> None:
        self._run("DELETE FROM questions")


def _parsed(record: str, is_outdated: int) -> KeptQuestion:
    return KeptQuestion.model_validate_json(record).model_copy(update={"is_outdated": bool(is_outdated)})
