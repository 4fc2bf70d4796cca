"""The HTML report: one file that loads nothing, so it can be mailed or kept."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from tercet import progress
from tercet.bench.evaluation.metrics.grading import TITLES
from tercet.bench.evaluation.reports import tables
from tercet.bench.evaluation.reports.pictures import Gallery
from tercet.bench.evaluation.rows import LANGUAGES
from tercet.bench.evaluation.runs.folder import Result
from tercet.bench.evaluation.scores.languages import ASKING
from tercet.bench.evaluation.scores.resampling import Estimate
from tercet.bench.evaluation.scores.summary import COHORT_FIELDS, OWN_COHORTS, ROUTING, Summary, outcome_of
from tercet.language.definitions import cldr

FILTERS = ("language", *COHORT_FIELDS, *OWN_COHORTS["mmlongbench"])
MAX_SHOWN = 2000
"""Characters of one answer or quotation."""


@dataclass(frozen=True)
class HeatRow:
    setting: str
    cells: list[tuple[Estimate, int] | None]
    average: Estimate | None


def to_html(summaries: Sequence[Summary], pictures: int) -> str:
    summaries = tables.ranked(summaries)
    gallery, languages = Gallery(pictures), _languages(summaries)
    missed = [
        (summary, result)
        for summary in summaries
        for result in summary.run.results
        if outcome_of(result, summary.headline) != "right"
    ]
    misses = [_miss(summary, result, gallery) for summary, result in progress.track("Drawing the misses", missed)]
    script, style = (resources.files(__package__).joinpath(f"page.{end}").read_text("utf-8") for end in ("js", "css"))
    environment = Environment(
        loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"percent": tables.percent, "interval": tables.interval, "cost": tables.cost}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    cohorts = tables.cohorts_table(summaries[0]) if len(summaries) == 1 else tables.cohorts_across(summaries)
    return environment.get_template("page.html").render(
        summaries=summaries,
        datasets=list(dict.fromkeys(each.run.manifest.dataset.name for each in summaries)),
        headline=TITLES[summaries[0].headline],
        cautions=list(tables.cautions([each.run for each in summaries])),
        leaderboard=tables.leaderboard(summaries),
        languages={code: cldr.locale_of("en").languages.get(code, code) for code in languages},
        heat=[(each, _heat_rows(each, languages)) for each in summaries if each.grids and len(languages) > 1],
        metrics=_all_metrics(summaries),
        ct2c=tables.ct2c_table(summaries),
        mstructqa=tables.mstructqa_table(summaries),
        cohorts=cohorts,
        curves=[(at, each) for at, each in enumerate(summaries) if each.coverage],
        data={"misses": misses, "pictures": gallery.pictures},
        left_out=len(gallery.left_out),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _languages(summaries: Sequence[Summary]) -> list[str]:
    present = {result.row.document_language for each in summaries for result in each.run.results if result.row.setting}
    return [code for code in LANGUAGES if code in present] + sorted(present.difference(LANGUAGES))


def _heat_rows(summary: Summary, languages: Sequence[str]) -> list[HeatRow]:
    """A row for each setting, and a cell for each language of the documents."""
    grid = summary.grids[summary.headline]["all"]
    asking = dict.fromkeys([*ASKING, *(key.partition("/")[2] for key in grid.configurations)])
    lines = {"lqa": [f"{code}/{code}" for code in languages]}
    lines |= {f"xqa-{asked}": [f"{code}/{asked}" if code != asked else "" for code in languages] for asked in asking}
    return [
        HeatRow(setting.upper(), [grid.configurations.get(key) for key in keys], cohort.scores[summary.headline])
        for setting, keys in lines.items()
        if (cohort := summary.cohort("setting", setting))
    ]


def _all_metrics(summaries: Sequence[Summary]) -> tables.Table:
    if len(summaries) == 1:
        own = tables.metrics_table(summaries[0])
        return tables.Table("Every metric", own.header, own.rows)
    rows = [
        (title, *(tables.percent(each.scores.get(metric)) for each in summaries))
        for metric, title in TITLES.items()
        if any(metric in each.scores for each in summaries)
    ]
    return tables.Table("Every metric", ("Metric", *(each.name for each in summaries)), rows)


def _miss(summary: Summary, result: Result, gallery: Gallery) -> dict[str, Any]:
    row, said = result.row, result.prediction
    facets = {"run": (summary.name,), "outcome": (outcome_of(result, summary.headline),)}
    passed = [key for key, verdict in result.verdicts.items() if verdict.score == 1 and key not in ROUTING]
    return {
        "id": row.id,
        "facets": facets | {field.replace("_", " "): own for field in FILTERS if (own := row.values_of(field))},
        "question": row.question,
        "language": row.question_language,
        "context": row.context,
        "answers": row.answers,
        "answer": said and said.answer and said.answer[:MAX_SHOWN],
        "withheld": bool(said and said.withheld),
        "verdict": (said and said.reason) or result.verdicts[summary.headline].reason[:MAX_SHOWN],
        "passed": [TITLES[key] for key in passed],
        "confidence": said and said.confidence,
        "calculation": said and said.calculation,
        "evidence": [
            [
                " · ".join(filter(None, (each.modality, each.title, f"page {each.page}" if each.page else ""))),
                each.text[:MAX_SHOWN],
            ]
            for each in (said.evidence if said else ())
        ],
        "picture": gallery.place(result),
    }
