"""The routes that ask and search."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from tercet.agents.answer.model import Answer
from tercet.library.records import Hit
from tercet.server.routes.context import Server
from tercet.server.suggestions import Suggestion

MAX_HITS = 50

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
