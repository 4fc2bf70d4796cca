"""The third stage with no key: questions from programs over a page's facts."""

from dataclasses import replace
from random import Random

from tercet.bench.build.pages.answers import JOINT, RepeatedFigures, chart_type_of, citation_of, keywords_of
from tercet.bench.build.pages.records import AnswerType, Batch, Folder, Page, Pair
from tercet.bench.questions import PlainWording, QuestionWriter, Written
from tercet.document import Document
from tercet.facts.index import FactIndex
from tercet.language.definitions.files import ENGLISH, codes
from tercet.language.lexicon import in_language, word_for
from tercet.language.units import parse_unit
from tercet.programs.arithmetic import Magnitude, Select
from tercet.programs.results import Number, Result, Several, Times, Verdict
from tercet.reasoning.linking.intent import Operator

KINDS = {
    Operator.VALUE: "lookup", Operator.SEVERAL: "lookup", Operator.NAME: "lookup", Operator.PICK: "selection",
    Operator.FILTER: "selection", Operator.EXTREME: "extreme", Operator.COUNT: "count", Operator.COURSE: "trend",
    Operator.DIFFERENCE: "difference",
}  # fmt: skip
"""Any other is arithmetic."""


def write_by_programs(folder: Folder, count: int, seed: int, page: Page) -> Batch:
    """Writes up to `count` template questions on a page, each with its answer and evidence."""
    document, facts = folder.document(page), folder.facts(page)
    language = page.language if page.language in codes() else ENGLISH
    if not facts:
        return Batch(pairs=())
    wording = PlainWording(FactIndex(facts), language, Random(f"{seed} {page.sha256}"), document)
    blank, repeats = (
        Pair(page=page.name, page_sha256=page.sha256, language=language, question=""),
        RepeatedFigures(facts),
    )
    with in_language(page.language):
        questions = QuestionWriter(wording).write(count)
        pairs = tuple(_filled(blank, written, document, repeats) for written in questions)
    return Batch(pairs=pairs, doubted={f"{page.name} {block}": why for block, why in wording.doubts.items()})


def _filled(pair: Pair, written: Written, document: Document, repeats: RepeatedFigures) -> Pair:
    program, language = written.program, pair.language
    if program is None:
        return pair.model_copy(update={"question": written.question})
    leaves = tuple(dict.fromkeys(program.leaves()))
    result = _with_currency(program.run(), document, leaves[0].origin.block)
    # "Fell by how much" is as well answered with the sign.
    signed = [program.operand.run()] if isinstance(program, Magnitude) and len(leaves) == 1 else []
    is_read_off = isinstance(program, Select) or signed or written.operator == Operator.SEVERAL
    fields = {
        "question": written.question,
        "answers": tuple(each.say(language) for each in (result, *signed)),
        "keywords": _keywords(result, language),
        "answer_type": _type(result),
        "modality": repeats.holding(leaves[0].origin.modality, leaves),
        "kind": KINDS.get(written.operator, "arithmetic"),
        "evidence": tuple(map(citation_of, leaves)),
        "calculation": "" if is_read_off else program.explain(),
        "chart_type": chart_type_of(document, leaves[0].origin.block),
    }
    return pair.model_copy(update=fields)


def _with_currency(result: Result, document: Document, block: str) -> Result:
    """Accounts print the currency's sign on their first and last rows only, and mean it for all."""
    if isinstance(result, Several):
        return replace(result, items=tuple(_with_currency(item, document, block) for item in result.items))
    if not isinstance(result, Number) or result.scale == 1:
        return result
    figures = (cell.quantity for table in document.tables if table.id == block for cell in table.cells)
    units = {each.unit for each in figures if each and each.scale == result.scale} - {result.unit}
    is_bare = (own := parse_unit(result.unit)) is not None and not own.kind
    return replace(result, unit=units.pop()) if is_bare and len(units) == 1 else result


def _keywords(result: Result, language: str) -> tuple[str, ...]:
    match result:
        case Number():
            return (result.digits.lstrip("-"),)
        case Several():
            return tuple(keyword for item in result.items for keyword in _keywords(item, language))
        case Verdict() if "then" not in result.key:
            # "Rose", of "rose steadily", where the language words it so.
            word = word_for(result.key.partition("_")[0], language)
            return (word if word in result.say(language) else result.say(language),)
        case Times():
            return keywords_of(result.say(language))
    return tuple(result.say(language).split(JOINT))


def _type(result: Result) -> AnswerType:
    if isinstance(result, Number | Several):
        return "number"
    return "period" if isinstance(result, Times) else "direction" if isinstance(result, Verdict) else "name"
