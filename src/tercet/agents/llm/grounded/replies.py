"""Reads an agent's final reply, which is a JSON object or free words with ids in brackets."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from tercet.agents.llm.prompting import Chance, Said, at_most
from tercet.errors import UsageError
from tercet.models.llm.messages import json_objects_in, problems_of

UNSTATED = 0.7
"""The confidence of a reply that states none."""
MAX_CITED = 40
_ID = r"(?:d\d+\.)?(?:page ?|p|h|table|img)\d[\w.:-]*"
_CITATION = re.compile(rf" ?[\[(]({_ID}(?:[,;] ?{_ID})*)[\])]")
_NOTHING = ("null", "none", "unanswerable")


def _as_words(answer: Any) -> Any:
    if isinstance(answer, list):
        return " | ".join(str(_as_words(item)) for item in answer)
    if isinstance(answer, bool):
        return "yes" if answer else "no"
    return str(answer) if isinstance(answer, int | float) else answer


def _as_list(cited: Any) -> Any:
    return re.findall(_ID, cited) if isinstance(cited, str) else cited or []


class FinalReply(BaseModel):
    answer: Annotated[Said, BeforeValidator(_as_words)] = None
    cited: Annotated[list[str], BeforeValidator(_as_list)] = []
    program: Said = None
    confidence: Chance = UNSTATED


class CompleteReply(BaseModel):
    # The schema that a last step is held to. With no field optional, a small model cannot reply with `{}`.
    answer: Said
    cited: list[str] = at_most(MAX_CITED)
    program: Said
    confidence: Chance


def final_reply(text: str) -> FinalReply:
    """Raises `UsageError` for JSON that is broken or of another shape."""
    objects = [each for each in json_objects_in(text) if each.keys() & {"answer", "program"}]
    if objects:
        try:
            return FinalReply.model_validate({name: value for name, value in objects[-1].items() if value is not None})
        except ValidationError as error:
            raise UsageError(problems_of(error)) from None
    if re.search(r'\{\s*"', text):
        raise UsageError('it is not one JSON object with "answer", "cited", "program" and "confidence"')
    words = _CITATION.sub("", text).strip()
    cited = [name for group in _CITATION.findall(text) for name in re.findall(_ID, group)]
    return FinalReply(answer=None if words.lower().strip(".") in _NOTHING else words, cited=cited)
