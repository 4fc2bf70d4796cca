"""Draws a seeded sample of questions, and has players answer the real requests of `grounded` and `direct`.

    python -m benchmarks.strong_model.run OUT SET:60 OTHER_SET:20 --direct 30

A SET is a folder with `questions.jsonl`. Only each row's id, document and question are kept, so OUT holds no gold
answer. The players are `OUT/players/grounded1`, `direct1` and so on. Started again, it goes on where it stopped.

A player remembers what it has read. So no player of `grounded` gets two questions on one document, as long as there
are enough players, while a player of `direct` gets all of a document's questions and need read it only once.
"""

import argparse
import json
import random
import threading
import traceback
from collections import defaultdict
from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import tercet
from benchmarks.strong_model.relay import Player, relaying
from tercet.agents.answer.withholding import withhold_if_unsure
from tercet.agents.llm.escalation import needs_model
from tercet.agents.threads import in_parallel
from tercet.models.llm import load_settings
from tercet.runtime.engines import engine_for

TOKENIZER = "FacebookAI/xlm-roberta-base"
ESCALATE_BELOW = 0.9
A_DAY = 86_400

_reading, _writing = threading.Lock(), threading.Lock()
_read_once = cache(tercet.read)


def rows_of(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line] if path.exists() else []


def drawn(sets: list[str], direct: int, seed: int) -> list[dict]:
    sample = []
    for name, _, count in (each.rpartition(":") for each in sets):
        folder = Path(name).resolve()
        for row in random.Random(seed).sample(rows_of(folder / "questions.jsonl"), int(count)):
            document = str(folder / row["document"])
            sample.append({"set": str(folder), "id": row["id"], "document": document, "question": row["question"]})
    both = random.Random(seed).sample(range(len(sample)), direct)
    return [row | {"direct": at in both} for at, row in enumerate(sample)]


def shares_of(sample: list[dict], grounded: int, direct: int) -> dict[str, list[dict]]:
    """Returns each player's questions. Two sets may hold the same file, so documents go by their names."""
    shares, by_document = defaultdict(list), defaultdict(list)
    for at, row in enumerate(sorted(sample, key=lambda row: Path(row["document"]).name)):
        shares[f"grounded{at % grounded + 1}"].append(row)
        by_document[Path(row["document"]).name] += [row] * row["direct"]
    for at, rows in enumerate(filter(None, by_document.values())):
        shares[f"direct{at % direct + 1}"] += rows
    return shares


def ask_share(player: Player, rows: list[dict], address: str, out: Path, page_images: bool) -> None:
    name = player.folder.name
    engine = name.rstrip("0123456789")
    model = {"model": "compatible:player", "base_url": f"{address}/{name}/v1", "vision": True, "cache": False}
    settings = load_settings(engine=engine, timeout=A_DAY, page_images=page_images and engine == "direct", **model)
    done = {(row["set"], row["id"]) for row in rows_of(out / f"{engine}.jsonl")}
    for row in (row for row in rows if (row["set"], row["id"]) not in done):
        with _reading:
            document = _read_once(row["document"])
        first_request = len(list(player.folder.glob("*.request"))) + 1
        record = {"set": row["set"], "id": row["id"], "player": name, "first_request": first_request}
        if engine == "grounded":
            local = engine_for([document]).answer(row["question"])
            record["local"] = withhold_if_unsure(local, settings.min_confidence).to_dict()
            record["escalated"] = needs_model(local, [document], ESCALATE_BELOW)
        answer = withhold_if_unsure(engine_for([document], settings).answer(row["question"]), settings.min_confidence)
        with _writing, (out / f"{engine}.jsonl").open("a", encoding="utf-8") as file:
            print(json.dumps(record | answer.to_dict()), file=file)
        print(name, row["id"], answer.status, answer.usage.requests, answer.usage.input_tokens, flush=True)
    (player.folder / "done").touch()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("sets", nargs="+", metavar="SET:COUNT")
    parser.add_argument("--direct", type=int, default=0, help="so many of the questions also go to direct")
    parser.add_argument("--page-images", action="store_true", help="direct sends the pages as images")
    parser.add_argument("--grounded-players", type=int, default=8)
    parser.add_argument("--direct-players", type=int, default=6)
    parser.add_argument("--read-only", action="store_true", help="only read the documents into the cache")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tokenizer", default=TOKENIZER, help="a repository with a tokenizer.json")
    options = parser.parse_args()
    out, sample = options.out.resolve(), drawn(options.sets, options.direct, options.seed)
    shares = shares_of(sample, options.grounded_players, options.direct_players)
    for name, rows in shares.items():
        print(f"{name}: {len(rows)} questions on {len({Path(row['document']).name for row in rows})} documents")
    if options.read_only:
        for document in dict.fromkeys(row["document"] for row in sample):
            print(document, len(tercet.read(document).blocks), "blocks", flush=True)
        return
    tokenizer = Tokenizer.from_file(hf_hub_download(options.tokenizer, "tokenizer.json"))
    players = {name: Player(out / "players" / name, lambda text: len(tokenizer.encode(text).ids)) for name in shares}
    (out / "sample.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in sample), "utf-8")
    with relaying(players) as address:

        def work(name: str) -> None:
            try:
                ask_share(players[name], shares[name], address, out, options.page_images)
            except Exception:
                traceback.print_exc()  # At once: the other players may go on for an hour.
                raise

        in_parallel(work, list(shares))


if __name__ == "__main__":
    main()
