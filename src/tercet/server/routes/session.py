"""The routes that give the server's status and start a browser's session."""

import hashlib
import os
from importlib.metadata import version

from fastapi import APIRouter, Request, Response
from pydantic import Field

from tercet.document import Value
from tercet.library.folders import DOCUMENTS
from tercet.models.llm.settings import EngineName
from tercet.server.middleware.security import cookie_name
from tercet.server.routes.context import Server

VERSION = version("tercet")

router = APIRouter()


class Status(Value):
    version: str
    engine: EngineName
    fetches_urls: bool
    max_upload_bytes: int
    library: str = Field(description="Tells this library from another that may be served at the same address.")
    report_suffixes: tuple[str, ...] = Field(description="The endings of the files that are taken from a folder.")


@router.get("/status", summary="How the server is set up")
async def get_status(server: Server) -> Status:
    options, engine = server.options, server.settings.engine
    return Status(
        version=VERSION,
        engine=engine,
        fetches_urls=options.fetches_urls,
        max_upload_bytes=options.max_upload,
        library=hashlib.sha256(os.fsencode(server.library.folder)).hexdigest()[:16],
        report_suffixes=DOCUMENTS,
    )


@router.post("/session", summary="Trade the token for a cookie", status_code=204)
async def start_session(server: Server, request: Request, response: Response) -> None:
    """Sets a cookie for a browser, whose images and downloads cannot carry the `Authorization` header."""
    if token := server.options.token:
        is_secure = request.headers.get("Origin", "").startswith("https:")
        response.set_cookie(cookie_name(token), token, path=None, secure=is_secure, httponly=True, samesite="strict")
