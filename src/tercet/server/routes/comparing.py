"""The route that compares indicators, as data or as a file with its citations."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from tercet.library.compare.files import to_csv, to_markdown, to_xlsx
from tercet.library.records import Comparison
from tercet.server.routes.context import Server
from tercet.server.routes.files import download, gives

MAX_INDICATORS = 10

router = APIRouter()


@router.get(
    "/comparison",
    summary="Gather indicators by subject and period",
    response_model=Comparison,
    responses=gives("csv", "xlsx", "md"),
)
def compare(
    server: Server,
    indicator: Annotated[list[str], Query(max_length=MAX_INDICATORS, description="Repeat it for several.")],
    document: Annotated[list[str] | None, Query(description="Repeat it for several; by default, all.")] = None,
    format: Literal["json", "csv", "xlsx", "markdown"] = "json",
) -> Comparison | Response:
    """Each figure has its evidence, also in the files. One that is not sure is among the `candidates` instead."""
    table = server.library.compare(*indicator, documents=document or ())
    match format:
        case "json":
            return table
        case "markdown":
            return download("comparison.md", to_markdown(table).encode())
    return download(f"comparison.{format}", to_csv(table) if format == "csv" else to_xlsx(table))
