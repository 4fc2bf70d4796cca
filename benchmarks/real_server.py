"""Runs the three LLM engines against llama.cpp, with SmolLM2-135M for text and SmolVLM-256M for images.

    scripts/real-server [--serve]

It shows that a real server takes every request, and that its replies come through. These models are too small for their
answers to mean anything. So a reply that is cut off or fails the check passes here; any other failure does not.
"""

import argparse
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from benchmarks.smol_gguf import convert
from tercet import storage

EXAMPLES = Path(__file__).parent.parent / "examples"
FOLDER = storage.models_folder() / "real-server"
TEXT_MODEL, VISION_MODEL = "SmolLM2-135M-Instruct", "SmolVLM-256M-Instruct"
START_SECONDS = 120
SERVER_VARIABLES = {"MTMD_BACKEND_DEVICE": "BLAS", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
"""conda-forge's build has no AVX of its own, so the image encoder is sent to BLAS."""
MODELS_OWN_FAULTS = ("invalid", "truncated")
CONFIG = """
model = "llamacpp:{text_model}"
base_url = "{text}"
max_output_tokens = 200
concurrency = 1
timeout = 900
cache = false
[roles.chart]
model = "llamacpp:{vision_model}"
base_url = "{vision}"
[roles.direct]
model = "llamacpp:{vision_model}"
base_url = "{vision}"
"""
QUESTIONS = (
    ("report-en.md", "What was the unemployment rate?", ("aed", "grounded")),
    ("images/gdp-en.png", "What was GDP in 2022?", ("direct", "aed", "grounded")),
)


def llama_server() -> str:
    own = FOLDER / "llama" / "bin" / "llama-server"
    if found := shutil.which("llama-server") or shutil.which(own):
        return found
    if not (conda := next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)):
        sys.exit("error: llama-server is not on the PATH; install llama.cpp, or micromamba to fetch it")
    create = [conda, "create", "-y", "-p", FOLDER / "llama", "--override-channels", "-c", "conda-forge"]
    if subprocess.run([*create, "llama.cpp=*=cpu*"], stdout=sys.stderr).returncode:
        sys.exit("error: llama.cpp could not be installed; put its llama-server on the PATH")
    return str(own)


@contextmanager
def serving(name: str, sees: bool) -> Iterator[str]:
    """Gives the server's address."""
    model, projector, log = (FOLDER / f"{name}{end}" for end in (".gguf", "-projector.gguf", ".log"))
    FOLDER.mkdir(parents=True, exist_ok=True)
    program = llama_server()
    if not model.exists():
        convert(f"HuggingFaceTB/{name}", model, projector if sees else None)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "--model", model, "--alias", name, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--ctx-size", "8192", "--parallel", "1", "--threads", "1", "--flash-attn", "off", "--no-warmup"]
    command += ["--cache-type-k", "f32", "--cache-type-v", "f32", *(["--mmproj", projector] if sees else [])]
    environment = SERVER_VARIABLES | dict(os.environ)
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, env=environment) as server:
        try:
            _wait_for(server, f"http://127.0.0.1:{port}/health", log)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def _wait_for(server: subprocess.Popen, url: str, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(url, trust_env=False).is_success:
                return
        time.sleep(0.2)
    sys.exit(f"error: llama-server did not start; see {log}")


def tercet(*arguments: object) -> subprocess.CompletedProcess:
    return subprocess.run([sys.executable, "-m", "tercet", *map(str, arguments)], stdout=subprocess.PIPE, text=True)


def run_engines(config: Path) -> bool:
    passed, answering = True, set()
    for document, question, engines in QUESTIONS:
        for engine in engines:
            run = tercet("ask", question, EXAMPLES / document, "--engine", engine, "--config", config, "--json")
            row = json.loads(run.stdout or "{}")
            usage = row.get("usage") or {}
            is_sound = bool(usage.get("output_tokens")) and row["cause"] in (None, *MODELS_OWN_FAULTS)
            passed &= is_sound
            answering |= {engine} if is_sound and row["status"] != "failed" else set()
            outcome = f"{row.get('status')}: {row.get('answer') or row.get('cause')}"
            cost = f"{usage.get('requests')} requests, {usage.get('input_tokens')} tokens in, {row.get('seconds')} s"
            print(f"{'ok' if is_sound else 'FAILED':6} {engine:8} {document:17} {outcome!r} ({cost})", flush=True)
    if silent := {engine for *_, engines in QUESTIONS for engine in engines} - answering:
        print(f"FAILED no question came through: {', '.join(sorted(silent))}")
    return passed and not silent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--serve", action="store_true", help="only start the servers, and keep them until Ctrl-C")
    serve = parser.parse_args().serve
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that the servers are stopped too.
    with (
        serving(TEXT_MODEL, False) as text,
        serving(VISION_MODEL, True) as vision,
        tempfile.TemporaryDirectory() as tmp,
    ):
        config = Path(tmp, "models.toml")
        config.write_text(CONFIG.format(text_model=TEXT_MODEL, text=text, vision_model=VISION_MODEL, vision=vision))
        if not serve:
            sys.exit(0 if run_engines(config) else 1)
        print(f"--model llamacpp:{TEXT_MODEL} --base-url {text}\n--model llamacpp:{VISION_MODEL} --base-url {vision}")
        print(f"--config {config}", flush=True)
        with suppress(KeyboardInterrupt):
            signal.pause()


if __name__ == "__main__":
    main()
