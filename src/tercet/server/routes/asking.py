"""The routes that ask, search and compare."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from tercet.agents.answer.model import Answer
from tercet.library.records import Comparison, Hit
from tercet.server.routes.context import Server
from tercet.server.suggestions import Suggestion

MAX_HITS = 50
MAX_INDICATORS = 10

router = APIRouter()


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: str
    documents: list[str] = Field([], description="Ids or names in the library; by default, all.")
    previous: str | None = Field(None, description="The question before, for a follow-up such as “and in 2023?”.")
    explain: bool = Field(False, description="Whether to give the allocation, the experts and the decision.")
    min_confidence: float | None = Field(
        None, ge=0, le=1, description="An answer below this is given only as a `guess`; by default, the server's."
    )
    keep: bool = Field(False, description="Whether the library keeps it with its answer, under `/questions`.")


class Reply(Answer):
    kept: str | None = Field(default=None, description="Its id under `/questions`, if it was kept.")


@router.post("/ask", summary="Ask a question")
def ask(server: Server, asked: Question) -> Reply:
    """Answers as `tercet ask --json` does. A guess, "not in this document" and a failure are replies too."""
    settings = server.settings.with_min_confidence(asked.min_confidence)

    def answer_it() -> Answer:
        answer = server.library.ask(asked.question, asked.documents, previous=asked.previous, settings=settings)
        return answer if asked.explain else answer.model_copy(update={"explanation": None})

    if not asked.keep:
        return Reply(**dict(answer_it()))
    kept = server.library.history.ask(asked.question, asked.documents, answer_it)
    return Reply(**dict(kept.answer), kept=kept.id)


@router.get("/suggestions", summary="Get questions to try")
def suggest(
    server: Server, document: Annotated[str | None, Query(description="By default, for the whole library.")] = None
) -> list[Suggestion]:
    """Suggests questions that the local engine has answered correctly and with confidence."""
    return server.suggester.suggest(document)


@router.get("/search", summary="Search the library")
def search(server: Server, query: str, limit: Annotated[int, Query(ge=1, le=MAX_HITS)] = 10) -> list[Hit]:
    return server.library.search(query, limit)


@router.get("/comparison", summary="Gather indicators by place and period")
def compare(
    server: Server,
    indicator: Annotated[list[str], Query(max_length=MAX_INDICATORS, description="Repeat it for several.")],
    document: Annotated[list[str] | None, Query(description="Repeat it for several; by default, all.")] = None,
) -> Comparison:
    return server.library.compare(*indicator, documents=document or ())
