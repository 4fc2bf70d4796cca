"""MStructQA's protocol for one row: a fresh conversation, the text and then the image, and one JSON field back."""

import json
import re
from pathlib import Path

from tercet.evaluation import prompts
from tercet.evaluation.predictions import Prediction, of_text
from tercet.evaluation.rows import Task
from tercet.models.llm import Image, LLMError, ModelSettings, Part, connect

MAX_OUTPUT_TOKENS = 8192
PROMPTS = ("answer", "answer-plain")

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


def with_defaults(model: ModelSettings) -> ModelSettings:
    """The image is always sent, whatever the model's name suggests."""
    return model.changed(max_output_tokens=model.max_output_tokens or MAX_OUTPUT_TOKENS, vision=True)


def user_text(task: Task) -> str:
    if not task.context:
        return task.question
    return json.dumps({"source_context": task.context, "question": task.question}, ensure_ascii=False)


def answer_in(reply: str) -> str:
    """Raises `ValueError` unless the reply is `{"answer": "…"}` and nothing else, perhaps in a code fence."""
    fenced = _FENCED.fullmatch(reply.strip())
    try:
        pairs = json.loads(fenced[1] if fenced else reply, object_pairs_hook=tuple)
    except RecursionError:
        pairs = None
    match pairs:
        case tuple([("answer", str(answer))]) if answer.strip():
            return answer.strip()
    raise ValueError('it is not {"answer": "…"} alone')


def ask(model: ModelSettings, row_id: str, task: Task) -> Prediction:
    """Raises `LLMError`, with all that the row has cost."""
    parts: list[Part] = [user_text(task), Image(Path(task.document).read_bytes())]
    try:
        reply = connect(model).ask(parts, system=prompts.text("answer"), check=answer_in)
    except LLMError as error:
        if error.cause not in ("invalid", "empty"):
            raise
        return _ask_plainly(model, row_id, parts, error)
    return of_text(row_id, answer_in(reply.text)).model_copy(update={"replies": (reply.text,), "usage": reply.usage})


def _ask_plainly(model: ModelSettings, row_id: str, parts: list[Part], first: LLMError) -> Prediction:
    """A malformed reply earns one more call, which is never retried."""
    try:
        reply = connect(model.changed(retries=0)).ask(parts, system=prompts.text("answer-plain"))
    except LLMError as error:
        error.usage += first.usage
        raise
    record = {"replies": (first.text, reply.text), "usage": first.usage + reply.usage}
    return of_text(row_id, reply.value).model_copy(update=record)
