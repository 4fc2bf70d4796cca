import functools
import http.server
import io
import logging
import os
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from scripted import Scripted
from support import PROGRESS

import tercet
from tercet.cli import main

EXAMPLES = Path(__file__).parent.parent / "examples"
OWN_SETTINGS = ("TERCET_", "OPENAI_", "ANTHROPIC_", "GEMINI_", "GOOGLE_", "DASHSCOPE_", "OLLAMA_", "VLLM_", "LLAMA_")


def pytest_configure():
    """Each parallel worker keeps to one core, or the OCR threads of all of them would wait for each other."""
    if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, [cores[int(worker.removeprefix("gw")) % len(cores)]])


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """No test touches the user's cache. Models stay where they are, so that they download once.

    Nor does any see the user's keys, endpoints or settings.
    """
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(OWN_SETTINGS) and name != "TERCET_MODELS"]:
            patch.delenv(name)
        patch.setenv("TERCET_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def reports(home):
    return {language: tercet.read(EXAMPLES / f"report-{language}.md") for language in ("en", "zh")}


@pytest.fixture
def examples():
    return EXAMPLES


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes under a name, and reads the file."""

    def save_and_read(content, name="document"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tercet.read(path)

    return save_and_read


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs the command line in this process, in the test's folder, and checks its exit status."""
    logger = logging.getLogger("tercet")
    for name in ("handlers", "propagate"):
        monkeypatch.setattr(logger, name, getattr(logger, name))
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed="", status=0):
        monkeypatch.setattr(sys, "argv", ["tercet", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert "fault of its own" not in err and stop.value.code == status, err + out
        return SimpleNamespace(out=out, err=PROGRESS.sub("", err))

    return run


@pytest.fixture
def server(tmp_path):
    """Serves the test's folder on loopback, and gives its URL."""

    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=tmp_path)) as httpd:
        threading.Thread(target=httpd.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


@pytest.fixture
def scripted():
    """An LLM endpoint on loopback that replies as the test says. See `scripted.py`."""
    with Scripted() as endpoint:
        yield endpoint


@pytest.fixture
def run(tmp_path):
    """Runs the command in the test's folder. No run may end in a traceback."""

    def run_tercet(*arguments, typed="", **environment):
        command = [sys.executable, "-m", "tercet", *map(str, arguments)]
        done = subprocess.run(
            command, input=typed, capture_output=True, encoding="utf-8", cwd=tmp_path, env=os.environ | environment
        )
        assert "Traceback" not in done.stderr and "fault of its own" not in done.stderr, done.stderr
        done.stderr = PROGRESS.sub("", done.stderr)
        return done

    return run_tercet
