"""Builds the engine that the settings name.

The last few are kept, so that further questions are quick.

An engine may be asked from any thread, and keeps nothing from one question to the next. For MStructQA's protocol,
where the image is not read, see `agents.llm.direct.ask_about_image`. An engine withholds no answer, however unsure:
its outermost caller does, with `withhold_if_unsure`.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tercet.cache import derived_from, held_in_memory
from tercet.document import Chart, Document, Picture
from tercet.errors import UsageError
from tercet.models.llm import Role, Settings, connect
from tercet.models.llm.settings import WITHHOLDING_ENGINES, EngineName
from tercet.runtime.kept_open import count_kept

if TYPE_CHECKING:
    from tercet.agents.answer.model import Answer, Exchange
    from tercet.agents.local import LocalEngine
    from tercet.agents.orchestration import Engine
    from tercet.agents.tools.corpus import Corpus

KEPT = 4

_AGENTS: tuple[Role, ...] = ("allocator", "text", "table", "chart", "decision")
_ROLES: dict[EngineName, tuple[Role, ...]] = {"local": (), "direct": ("direct",), "aed": _AGENTS, "grounded": _AGENTS}

_local: "deque[tuple[list[Document], LocalEngine]]" = deque(maxlen=KEPT)
_with_models: "deque[tuple[list[Document], Settings, Engine]]" = deque(maxlen=KEPT)
held_in_memory.extend((_local.clear, _with_models.clear))


@dataclass(frozen=True)
class _Attributed:
    """An engine whose models' replies are cached under its documents."""

    engine: "Engine"
    digests: tuple[str | None, ...]

    def answer(self, question: str, previous: "Exchange | None" = None) -> "Answer":
        with derived_from(self.digests):
            return self.engine.answer(question, previous)


def engine_for(
    documents: Sequence[Document], settings: Settings | None = None, corpus: "Corpus | None" = None
) -> "Engine":
    """Returns an engine over these documents, reusing a recent one if it has the same documents and settings.

    A library passes its `corpus`, in which these documents are open. A model's tools then reach the others too.
    """
    from tercet.agents.local import reasoning

    with reasoning:
        if settings is None or settings.engine == "local":
            return _local_engine(documents)
        for known, own, engine in tuple(_with_models):
            if corpus is None and own == settings and known == list(documents):
                return engine
        check_engine(settings)
        distinct = list({document.source: document for document in documents}.values())
        engine = _Attributed(_model_engine(distinct, settings, corpus), tuple(each.sha256 for each in distinct))
        if corpus is None:
            _with_models.appendleft((list(documents), settings, engine))
            _close_surplus(_with_models)
        return engine


def roles_of(settings: Settings) -> tuple[Role, ...]:
    """Returns the roles whose models the engine may call."""
    embeds = settings.engine == "aed" and settings.chart_ranking and settings.has_model("embedding")
    return (*_ROLES[settings.engine], "embedding") if embeds else _ROLES[settings.engine]


def check_engine(settings: Settings) -> None:
    """Raises the error that every question would meet, such as a missing key. It reads and sends nothing."""
    for role in roles_of(settings):
        connect(settings.model_for(role))


def describe_engine(settings: Settings) -> dict[str, Any]:
    """Describes, for a run's record, every setting that can change an answer. Keys are left out."""
    may_withhold = settings.engine in WITHHOLDING_ENGINES or settings.escalate_below is not None
    minimum = {"min_confidence": settings.min_confidence} if may_withhold and settings.min_confidence else {}
    if settings.engine == "local":
        return {"engine": "local", **minimum}
    from tercet.agents.llm.prompting import prompts_hash

    own = settings.model_dump(include={"engine", "escalate_below", "chart_ranking"}) | minimum
    own |= settings.model_dump(include={"max_steps", "question_tokens", "page_images"}, exclude_defaults=True)
    return own | {"models": settings.describe(*roles_of(settings)), "prompts": prompts_hash(settings.engine)}


def single_chart(document: Document, block_id: str) -> Document:
    """Returns the document with this chart alone, as in the AED paper's experiment with the right chart given."""
    image = block_id.partition("-")[0]
    panels = [b for b in document.blocks if isinstance(b, Chart | Picture) and b.id.partition("-")[0] == image]
    if not panels:
        raise UsageError(f"{document.source} has no chart “{block_id}”; `tercet extract` shows the ids")
    images = {name: each for name, each in document.images.items() if name == image}
    return document.model_copy(update={"blocks": tuple(panels), "images": images})


def _local_engine(documents: Sequence[Document]) -> "LocalEngine":
    from tercet.agents.local import LocalEngine

    for known, engine in tuple(_local):
        if known == list(documents):
            return engine
    engine = LocalEngine(documents)
    _local.appendleft((list(documents), engine))
    _close_surplus(_local)
    return engine


def _close_surplus(engines: "deque[Any]") -> None:
    for _ in range(len(engines) - count_kept(documents for documents, *_ in engines)):
        engines.pop()


def _model_engine(documents: Sequence[Document], settings: Settings, corpus: "Corpus | None") -> "Engine":
    from tercet.agents.llm.aed import AedEngine
    from tercet.agents.llm.direct import DirectEngine
    from tercet.agents.llm.escalation import EscalatingEngine
    from tercet.agents.llm.grounded import GroundedEngine
    from tercet.agents.tools.corpus import GivenDocuments, paged

    engine: Engine
    if settings.engine == "grounded":
        local = _local_engine(documents)
        engine = GroundedEngine(corpus or GivenDocuments(documents, local), local, settings)
    elif settings.engine == "direct":
        engine = DirectEngine(corpus.opened if corpus else paged(documents), settings)
    else:
        engine = AedEngine(documents, settings)
    if settings.escalate_below is None:
        return engine
    return EscalatingEngine(documents, _local_engine(documents), engine, settings.escalate_below)
