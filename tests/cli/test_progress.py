"""A long wait names its task on standard error, and a short one passes in silence."""

import time

from tercet.cli.output import console
from tercet.runtime import engines


def test_a_long_step_is_named_while_it_lasts(cli, monkeypatch, tmp_path):
    (tmp_path / "note.md").write_text("Exports were 12 tonnes.")
    engine_for, said = engines.engine_for, []

    def slow_engine(*arguments):
        deadline = time.monotonic() + 30
        while "Answering..." not in said and time.monotonic() < deadline:
            time.sleep(0.02)
        return engine_for(*arguments)

    monkeypatch.setattr(console, "QUIET_SECONDS", 0.1)
    monkeypatch.setattr(console, "note", said.append)
    monkeypatch.setattr(engines, "engine_for", slow_engine)
    cli("ask", "How much were exports?", "note.md")
    assert "Answering..." in said


def test_a_short_wait_says_nothing(cli, monkeypatch, tmp_path):
    (tmp_path / "note.md").write_text("Exports were 12 tonnes.")
    said = []
    monkeypatch.setattr(console, "QUIET_SECONDS", 600)
    monkeypatch.setattr(console, "note", said.append)
    assert "12 tonnes" in cli("extract", "note.md").out and said == []
