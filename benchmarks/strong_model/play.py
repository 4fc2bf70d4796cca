"""Shows a player its pending request, and takes its reply. It needs only the standard library.

    python play.py FOLDER next          prints what is new in the pending request
    python play.py FOLDER reply < TEXT  sends the reply, then waits for the next request and prints that

FOLDER is the player's own. A reply is the model's text, or its tool calls as a JSON list:
[{"name": "search", "arguments": {"query": "exports"}}]
"""

import sys
import time
from pathlib import Path

WAIT_SECONDS = 540


def pending(folder: Path) -> Path | None:
    unanswered = (path for path in sorted(folder.glob("*.request")) if not path.with_suffix(".reply").exists())
    return next(unanswered, None)


def show_next(folder: Path) -> str:
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        if request := pending(folder):
            return request.read_text("utf-8")
        if (folder / "done").exists():
            return "DONE: you have no more questions."
        time.sleep(0.3)
    return "Nothing is pending yet; run `next` again."


def write_whole(path: Path, text: str) -> None:
    """The other side must never see half a file."""
    (draft := path.with_suffix(".draft")).write_text(text, "utf-8")
    draft.replace(path)


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[2] not in ("next", "reply") or not (folder := Path(sys.argv[1])).is_dir():
        sys.exit(__doc__)
    if sys.argv[2] == "reply":
        if not ((request := pending(folder)) and (text := sys.stdin.read().strip())):
            sys.exit("error: no request is pending, or the reply is empty")
        write_whole(request.with_suffix(".reply"), text)
    print(show_next(folder))


if __name__ == "__main__":
    main()
