"""The routes that list, show and remove the questions that the library keeps."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import Field

from tercet.document import Value
from tercet.library.records import KeptQuestion
from tercet.server.routes.context import Server

MAX_LISTED = 500

router = APIRouter(prefix="/questions")

QuestionId = Annotated[str, Path(description="As `/ask` gave it in `kept`.")]


class KeptQuestions(Value):
    total: int
    questions: list[KeptQuestion] = Field(description="The latest first, without evidence, passages and explanation.")


@router.get("", summary="List the kept questions")
def list_questions(
    server: Server, limit: Annotated[int, Query(ge=1, le=MAX_LISTED)] = 50, offset: Annotated[int, Query(ge=0)] = 0
) -> KeptQuestions:
    total = len(server.library.history)
    return KeptQuestions(total=total, questions=server.library.history.latest(limit, min(offset, total)))


@router.delete("", summary="Remove all kept questions", status_code=204)
def clear_questions(server: Server) -> None:
    server.library.history.clear()


@router.get("/{question}", summary="Get a kept question with its answer")
def get_question(server: Server, question: QuestionId) -> KeptQuestion:
    return server.library.history.get(question)


@router.delete("/{question}", summary="Remove a kept question", status_code=204)
def remove_question(server: Server, question: QuestionId) -> None:
    server.library.history.remove(question)
