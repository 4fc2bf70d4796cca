"""Takes the answer out of a wordy reply, and tells an abstention from an answer."""

import json
import re
import tomllib
from functools import cache
from importlib import resources

from tercet.bench.evaluation.metrics import published
from tercet.bench.evaluation.predictions import Prediction
from tercet.bench.evaluation.rows import UNANSWERABLE, Row

MAX_ANSWER = 20_000
"""Characters that are compared. A model that runs on for longer has not answered."""
MAX_ABSTENTION = 2000
"""Characters in which an abstention is looked for."""

_THOUGHT_END = re.compile(r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]", re.IGNORECASE)
_THOUGHT_START = re.compile(r"<(?:think|thinking|thought|reasoning)>|\[THINK\]", re.IGNORECASE)
_TAGGED = re.compile(r"<(?:final_)?answer>([^<]*(?:<(?![/a-z])[^<]*)*)</(?:final_)?answer>", re.IGNORECASE)
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_FENCED = re.compile(r"```[a-z]*\n(.*)```", re.DOTALL)
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")
_BULLET = re.compile(r"(?:[-*•]|\d\d?[.)]) +")
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b(?:St|Mr|Ms|Dr|Mt|vs))[.!](?= +[A-ZÀ-Þ])|[。！\n]")
_FIGURE = re.compile(r"(?<![\d.,])(?!(?:19|20)\d\d(?!\d))(?<![A-Za-z])\d")
_YES_OR_NO = re.compile(r"(?:yes|no)[,.]", re.IGNORECASE)
_LATEX = (
    (r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]*)\}", r"\1"),
    (r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"\1/\2"),
    (r"\{,\}", ","),
    (r"(?<=\d)\\[,!](?=\d)", ""),
    (r"\\[,;! ]|~", " "),
    (r"\\([%$&#_])", r"\1"),
)
_ENCLOSED = re.compile(r"\*\*([^*]+)\*\*|`([^`]+)`|\"([^\"]+)\"|“([^”]+)”|\$([^$]+)\$|\\\((.+)\\\)")


def shortened(prediction: Prediction, row: Row) -> Prediction:
    """Takes the answer or the abstention out of a wordy reply, and keeps the whole reply beside it."""
    if prediction.answer is None or prediction.reply is not None:
        return prediction
    answer = answer_in(prediction.answer)
    if not answer:
        change = {"status": "failed", "answer": None, "reason": "the reply ends before its answer"}
    # "Not applicable" may be the very label that is asked for.
    elif is_abstention(answer) and not _is_reference(answer, row):
        change = {"status": "unanswerable", "answer": None}
    elif answer == prediction.answer.strip() or _is_reference(prediction.answer, row):
        return prediction
    else:
        change = {"answer": answer}
    return prediction.model_copy(update=change | {"reply": prediction.answer})


def _is_reference(text: str, row: Row) -> bool:
    return any(published.exact(each, text).score for each in row.answers if each != UNANSWERABLE)


def without_thinking(reply: str) -> str:
    """Removes a model's thinking. A reply that was cut off while it thought is left empty."""
    return _THOUGHT_START.split(_THOUGHT_END.split(reply)[-1])[0].strip()


def answer_in(reply: str) -> str:
    """Returns what a reply marks as its answer, or else all of it but its thinking.

    The marks are JSON's `answer`, answer tags, `\\boxed`, words such as "The answer is", and closing bold text.
    """
    text = without_thinking(reply)
    if len(text) > MAX_ANSWER:
        return text
    text = _from_json(fenced[1].strip() if (fenced := _FENCED.fullmatch(text)) else text)
    if tagged := _TAGGED.findall(text):
        text = tagged[-1].strip()
    if boxed := _BOXED.findall(text):
        return _without_latex(boxed[-1])
    for announced in reversed([*_pattern("announces").finditer(text)]):
        if answer := _bare(_opening(text[announced.end() :])):
            return answer
    bold = _BOLD.findall(text)
    return _bare(bold[0]) if len(bold) == 1 and text.rstrip(".。").endswith("**") else text


def is_abstention(answer: str) -> bool:
    """Tells whether an answer says that it cannot answer, and offers no figure all the same."""
    text = _bare(answer[:MAX_ABSTENTION].replace("’", "'"))
    if _pattern("is_abstention").fullmatch(text):
        return True
    first = _SENTENCE_END.split(text, maxsplit=1)[0]
    found = _pattern("abstains").search(first)
    if not found or _YES_OR_NO.match(text):
        return False
    # "It was 63, but the report does not say why", and "It is not given, but comes to 63".
    turns = (turn.start() for turn in _pattern("yet").finditer(text))
    return not any(_FIGURE.search(text[:at] if at < found.start() else text[at:]) for at in turns)


def _from_json(text: str) -> str:
    try:
        answer = json.loads(text, parse_float=str, parse_int=str)["answer"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return text
    return (
        " | ".join(map(str, answer)) if isinstance(answer, list) else "unanswerable" if answer is None else str(answer)
    )


def _opening(text: str) -> str:
    """The first sentence or, where a list follows, its items."""
    lines = [line.strip() for line in re.sub(r"^[*_]+(?=\s)", "", text).strip().splitlines()] or [""]
    items = []
    for line in lines if len(lines) > 1 else ():
        if not (bullet := _BULLET.match(line)):
            break
        items.append(_bare(line[bullet.end() :]))
    if items:
        return " | ".join(items)
    sentence = _SENTENCE_END.split(lines[0], maxsplit=1)[0].strip()
    bold = _BOLD.match(sentence)
    return bold[1] if bold and sentence.count("**") == 2 and sentence[bold.end() :][:1] in ",.(" else sentence


def _bare(text: str) -> str:
    """Without a closing full stop, emphasis, or the quotation marks around it."""
    text = text.strip()
    text = text if re.search(r"\b\w\.\w\.$", text) and not text[-2].isdigit() else text.rstrip(".。")
    if enclosed := _ENCLOSED.fullmatch(text):
        inner = next(filter(None, enclosed.groups()))
        return _bare(_without_latex(inner) if text[0] in "$\\" else inner)
    return re.sub(r"(?:です|입니다)$", "", text.replace("**", "")).strip()


def _without_latex(text: str) -> str:
    for pattern, replacement in _LATEX:
        text = re.sub(pattern, replacement, text)
    return " ".join(text.split())


@cache
def _pattern(name: str) -> re.Pattern[str]:
    entries = tomllib.loads(resources.files(__package__).joinpath("replies.toml").read_text("utf-8"))
    return re.compile("|".join(entries[name]), re.IGNORECASE)
