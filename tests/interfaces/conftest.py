import os
import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    """Runs the command in the test's folder. No run may end in a traceback."""

    def run_tercet(*arguments, typed="", **environment):
        command = [sys.executable, "-m", "tercet", *map(str, arguments)]
        done = subprocess.run(
            command, input=typed, capture_output=True, encoding="utf-8", cwd=tmp_path, env=os.environ | environment
        )
        assert "Traceback" not in done.stderr and "fault of its own" not in done.stderr, done.stderr
        return done

    return run_tercet
