"""The metrics that ask a model: MStructQA's text-only judge, and CLKM for words that the glossary lacks."""

import json
from functools import cache
from importlib import resources
from typing import Any, Literal

from pydantic import BaseModel, field_validator

from tercet.bench.evaluation import files
from tercet.bench.evaluation.metrics import grading, replies
from tercet.bench.evaluation.metrics.verdict import Verdict, right, wrong
from tercet.bench.evaluation.predictions import Prediction
from tercet.bench.evaluation.rows import Row
from tercet.document import Value
from tercet.models.llm import LLMError, ModelSettings, Usage, as_data, connect
from tercet.models.llm.messages import UNUSABLE

Judged = Literal["judged", "clkm_judged"]
BUILDS_ON: dict[Judged, str] = {"judged": "deterministic", "clkm_judged": "clkm"}
"""Each asks the model only about what this metric rejects."""
PROMPTS: dict[Judged, str] = {"judged": "judge", "clkm_judged": "keywords"}


class Comparison(BaseModel):
    reason: str
    category: Literal[
        "exact_semantics", "case_or_punctuation", "currency_or_unit", "ratio_percentage", "rounding",
        "equivalent_list", "paraphrase", "wrong_value", "wrong_entity", "missing_component", "ambiguous_evidence",
        "other",
    ]  # fmt: skip
    language_compliance: Literal["pass", "fail", "not_applicable", "uncertain"]
    verdict: Literal["equivalent", "different"]

    @field_validator("verdict", mode="before")
    @classmethod
    def _doubt_is_difference(cls, verdict: Any) -> Any:
        return "different" if verdict == "uncertain" else verdict


class Mentions(BaseModel):
    mentioned: list[bool]


class Case(Value):
    """All that a judge is told of a row. It has no image, no context and no name of a system."""

    id: str
    metric: Judged
    question: str
    language: str
    references: tuple[str, ...]
    """For `clkm_judged`, the keywords."""
    answer: str


class Judgment(Value):
    id: str
    metric: Judged
    method: Literal["llm", "judge_error", "no_reply"]
    verdict: Literal["equivalent", "different"]
    reason: str
    category: str = ""
    language_compliance: str = ""
    usage: Usage = Usage()


class Judge(Value):
    model: ModelSettings
    metrics: tuple[Judged, ...] = ("judged",)

    @property
    def prompts(self) -> dict[str, str]:
        return {PROMPTS[metric]: _prompt(PROMPTS[metric]) for metric in self.metrics}

    def describe(self) -> dict[str, Any]:
        return {
            "model": self.model.describe(),
            "prompts": {name: files.sha256(text.encode()) for name, text in self.prompts.items()},
        }


def case_for(metric: Judged, row: Row, prediction: Prediction | None, verdicts: grading.Verdicts) -> Case | None:
    """Builds what the judge is asked about a row, or returns None if the judge has nothing to add."""
    if not prediction or verdicts[BUILDS_ON[metric]].score or grading.without_comparing(row, prediction):
        return None
    answer = prediction.answer or ""
    if metric == "judged":
        # A reference that is a sentence needs the reasons that stand around the bare answer.
        answer = replies.without_thinking(prediction.reply)[-replies.MAX_ANSWER :] if prediction.reply else answer
        references = tuple(f"{each} {row.scale}" if row.scale else each for each in grading.references_of(row))
    elif not (references := grading.untranslated_keywords(row, answer)):
        return None
    return Case(
        id=row.id,
        metric=metric,
        question=row.question,
        language=row.question_language,
        references=references,
        answer=answer,
    )


def judge(model: ModelSettings, case: Case) -> Judgment:
    """Asks the model to judge one case. It raises only an `LLMError` that would fail every case."""
    try:
        return _compare(model, case) if case.metric == "judged" else _find_keywords(model, case)
    except LLMError as error:
        if error.fatal:
            raise
        # An unusable reply counts as `different` and is never asked again. A request that got no reply may be.
        method: Literal["judge_error", "no_reply"] = "judge_error" if error.cause in UNUSABLE else "no_reply"
        return Judgment(
            id=case.id, metric=case.metric, method=method, verdict="different", reason=str(error), usage=error.usage
        )


def verdict_with(base: Verdict, judgment: Judgment | None) -> Verdict:
    """Returns the judge's verdict if there is one, and otherwise the base metric's."""
    if judgment is None:
        return base
    reason = f"{'the judge' if judgment.method == 'llm' else 'the judge failed'}: {judgment.reason}"
    return right(reason) if judgment.verdict == "equivalent" else wrong(reason)


def _compare(model: ModelSettings, case: Case) -> Judgment:
    """With each accepted answer in turn, until one is equivalent."""
    usage = Usage()
    for reference in case.references:
        fields = {
            "question": case.question,
            "reference_answer": reference,
            "candidate_answer": case.answer,
            "answer_language": case.language,
        }
        try:
            reply = connect(model).ask_for(
                Comparison, [json.dumps(fields, ensure_ascii=False)], system=_prompt(PROMPTS[case.metric])
            )
        except LLMError as error:
            error.usage += usage
            raise
        usage += reply.usage
        if reply.value.verdict == "equivalent":
            break
    return Judgment(id=case.id, metric=case.metric, method="llm", usage=usage, **reply.value.model_dump())


def _find_keywords(model: ModelSettings, case: Case) -> Judgment:
    def one_each(mentions: Mentions) -> None:
        if len(mentions.mentioned) != len(case.references):
            raise ValueError(f"{len(case.references)} values were expected")

    text = as_data({"keywords": case.references, "response": case.answer})
    reply = connect(model).ask_for(Mentions, [text], system=_prompt(PROMPTS[case.metric]), check=one_each)
    absent = [word for word, found in zip(case.references, reply.value.mentioned, strict=True) if not found]
    return Judgment(
        id=case.id,
        metric=case.metric,
        method="llm",
        verdict="different" if absent else "equivalent",
        reason=f"lacks “{absent[0]}” in any language"
        if absent
        else f"holds “{case.references[0]}” in another language",
        usage=reply.usage,
    )


@cache
def _prompt(name: str) -> str:
    """Reads a judge's prompt. A run records it, and refuses to resume with another."""
    return resources.files(__package__).joinpath(f"prompts/{name}.txt").read_text("utf-8").strip()
