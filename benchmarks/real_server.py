"""Runs the three LLM engines against llama.cpp, with SmolLM2-135M for text and SmolVLM-256M for images.

    scripts/real-server [--serve]

It shows that a real server takes every request, and that its replies come through. These models are too small for their
answers to mean anything. So a reply that is cut off or fails the check passes here; any other failure does not.
"""

import argparse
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

import tercet
from benchmarks.smol_gguf import convert
from tercet import Answer, storage
from tercet.agents.threads import in_parallel
from tercet.cli.output.render import cost_of

FOLDER = storage.models_folder() / "real-server"
TEXT_MODEL, VISION_MODEL = "SmolLM2-135M-Instruct", "SmolVLM-256M-Instruct"
START_SECONDS = 300
SERVER_VARIABLES = {"MTMD_BACKEND_DEVICE": "BLAS", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
"""conda-forge's build has no AVX of its own, so the image encoder is sent to BLAS."""
MODELS_OWN_FAULTS = ("invalid", "truncated")
CONFIG = """
model = "llamacpp:{text_model}"
base_url = "{text}"
max_output_tokens = 200
context_tokens = 6000
max_steps = 3
concurrency = 1
timeout = 1800
cache = false
[roles.chart]
model = "llamacpp:{vision_model}"
base_url = "{vision}"
[roles.direct]
model = "llamacpp:{vision_model}"
base_url = "{vision}"
"""
PAGE = """In 2024, exports were 64.2 billion yuan. The unemployment rate was 4.3%.

| Partner | Exports (billion yuan) |
|---|---|
| ASEAN | 21.7 |
| Japan | 9.8 |
"""
CHART = Path(__file__).parent.parent / "examples" / "images" / "gdp-en.png"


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
    command += ["--cache-type-k", "f32", "--cache-type-v", "f32"]
    # Without a penalty, the text model repeats itself until it is cut off.
    command += ["--mmproj", projector] if sees else ["--dry-multiplier", "0.8"]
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


def run_engines(config: Path) -> bool:
    page = config.with_name("page.md")
    page.write_text(PAGE)
    cases = [(engine, "What was the unemployment rate?", page) for engine in ("grounded", "aed")]
    cases += [(engine, "What was GDP in 2022?", CHART) for engine in ("direct", "aed")]

    def run(case: tuple[str, str, Path]) -> Answer:
        engine, question, document = case
        answer = tercet.ask(question, document, engine=engine, config=config)
        cost = f"{cost_of(answer.usage)}, {answer.seconds:.0f} s"
        print(f"{'ok' if is_sound(answer) else 'FAILED':6} {engine:8} {document.name:10} {str(answer)!r} ({cost})")
        return answer

    answers = in_parallel(run, cases)
    through = {answer.engine for answer in answers if answer.status != "failed"}
    if silent := {answer.engine for answer in answers} - through:
        print(f"FAILED no answer came through: {', '.join(sorted(silent))}")
    return all(map(is_sound, answers)) and not silent


def is_sound(answer: Answer) -> bool:
    return answer.usage.output_tokens > 0 and answer.cause in (None, *MODELS_OWN_FAULTS)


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
