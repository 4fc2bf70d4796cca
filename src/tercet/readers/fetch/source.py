"""Fetches a document, and the images that it refers to."""

import base64
import binascii
import hashlib
import io
import os
import posixpath
import re
import ssl
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote, unquote_to_bytes, urljoin, urlsplit

from tercet import limits
from tercet.errors import ReadError
from tercet.readers.fetch.url_policy import current_reach

STANDARD_INPUT = "-"
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
TIMEOUT_SECONDS = 30


@dataclass
class Source:
    name: str
    """The path or URL, as the user gave it."""
    data: bytes
    url: str | None = None
    """After redirects."""
    charset: str | None = None
    """As the server declared it."""
    linked: dict[str, str] = field(default_factory=dict)
    """The digest of each linked file that was fetched."""
    attachments: Mapping[str, bytes] | None = None
    """Set for an upload, if only to `{}`: the files that came with it, by their paths from its folder. Its name is
    then no path on this machine, and its links open no file here."""
    carried: dict[str, bytes | str] = field(default_factory=dict)
    """Each linked file, or why it could not be fetched."""
    is_packed: bool = False
    """Whether it carries all that it links to, and so touches neither the disk nor the web."""
    root: Path | None = None
    """The folder that the user named, if the file was found in one. Its links may reach all of that."""

    def fetch_linked(self, reference: str) -> bytes:
        """A page from the web may link to the web; a file, to its own folder tree."""
        if reference.startswith("data:"):
            return _inline(reference)
        if not (self.is_packed or reference in self.carried):
            self.carried[reference] = self._fetch(reference)
        if isinstance(data := self.carried.get(reference, "it was not sent with the document"), str):
            raise ReadError(data)
        self.linked[reference] = hashlib.sha256(data).hexdigest()
        return data

    def _fetch(self, reference: str) -> bytes | str:
        try:
            return _download(urljoin(self.url, reference)).data if self.url else self._beside(reference)
        except ValueError:
            return "its address is malformed"
        except ReadError as error:
            return str(error)

    def _beside(self, reference: str) -> bytes:
        parts = urlsplit(reference.replace("\\", "/"))
        if self.attachments is not None:
            return _attached(reference, posixpath.normpath(unquote(parts.path)), self.attachments)
        if parts.netloc:
            raise ReadError(
                "a saved file fetches nothing from the web; give the page's URL, or save it with its images"
            )
        folder = Path(self.name).resolve().parent
        # Browsers escape a name; old pages escape it in their own encoding; some tools save the escapes as the name.
        names = (unquote(parts.path), unquote(parts.path, "gb18030"), parts.path, unquote(reference))
        paths = [(folder / name).resolve() for name in names]
        allowed = [path for path in paths if path.is_relative_to(folder) or path.is_relative_to(self.root or folder)]
        path = next(filter(os.path.isfile, allowed), paths[0])
        if path not in allowed:
            raise ReadError("it lies outside the document's folder; move it there")
        return _read_file(path)


def _attached(reference: str, path: str, attachments: Mapping[str, bytes]) -> bytes:
    if is_url(reference):
        if current_reach() is None:
            raise ReadError("an uploaded file fetches nothing from the web; upload it with its images")
        return _download(reference).data
    if path not in attachments:
        raise ReadError("it was not uploaded with the page; add the page again, together with its images")
    return attachments[path]


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def open_source(name: str) -> Source:
    if "://" in name and not is_url(name):
        raise ReadError("only files and http(s) URLs can be read; download it first")
    path = name if is_url(name) or current_reach() else _saved_page(name)
    source = _download(name) if is_url(name) else Source(path, _read_file(Path(path)))
    if not re.search(rb"\S", source.data):
        raise ReadError("the file is empty; save or download it again")
    return source


def standard_input() -> Source:
    """Only the command line offers it: in a server, standard input is not the user's."""
    if sys.stdin is None or sys.stdin.isatty():
        raise ReadError("nothing is piped in; pipe a file in, or name one in place of “-”")
    data = _limited(sys.stdin.buffer)
    if not re.search(rb"\S", data):
        raise ReadError("standard input is empty; pipe a file in, or name one in place of “-”")
    return Source(STANDARD_INPUT, data)


def _saved_page(name: str) -> str:
    """A browser saves a complete page as `X.html` and a folder `X_files`. That folder, or one around both, means X."""
    if not os.path.isdir(name):  # noqa: PTH112 (never raises)
        return name
    folder = Path(name).absolute()
    stem = re.sub(r"[_.-][^_.-]+$", "", folder.name)
    beside = [folder.parent / f"{stem}{suffix}" for suffix in PAGE_SUFFIXES if stem != folder.name]
    pages = [page for page in beside if page.is_file()] or [
        page for page in folder.glob("*") if page.suffix.lower() in PAGE_SUFFIXES
    ]
    return str(pages[0]) if len(pages) == 1 else name


def _limited(stream: BinaryIO) -> bytes:
    """A pipe or a device does not say how long it is."""
    buffer = io.BytesIO()
    while chunk := stream.read(limits.MEGABYTE):
        limits.FILE.check(buffer.tell() + buffer.write(chunk))
    return buffer.getvalue()


def _read_file(path: Path) -> bytes:
    if current_reach() is not None:
        raise ReadError("the server opens none of its own files; upload it")
    try:
        limits.FILE.check(path.stat().st_size)
        with path.open("rb") as file:
            return _limited(file)
    except FileNotFoundError as error:
        raise ReadError("there is no such file; check the path") from error
    except (OSError, ValueError) as error:
        if isinstance(error, IsADirectoryError):
            raise ReadError("it is a folder; name the files in it") from error
        raise ReadError(
            f"it cannot be opened ({getattr(error, 'strerror', error)}); check the path and its permissions"
        ) from error


def _inline(uri: str) -> bytes:
    head, _, body = uri.partition(",")
    try:
        return base64.b64decode(unquote(body) + "==") if head.lower().endswith(";base64") else unquote_to_bytes(body)
    except (binascii.Error, ValueError) as error:
        raise ReadError("its inline data is damaged") from error


def _download(url: str) -> Source:
    import httpx

    from tercet.proxies import ProxyChoosingTransport
    from tercet.readers.fetch.guarded_transport import GuardedTransport

    reach = current_reach()
    if reach and not reach.fetches:
        raise ReadError("this server fetches nothing from the web; upload the file, or start it with --fetch-urls")
    settings = {"User-Agent": "tercet"}
    transport = GuardedTransport(reach.allows, ssl.create_default_context()) if reach else ProxyChoosingTransport()
    try:
        with (
            httpx.Client(
                headers=settings,
                timeout=TIMEOUT_SECONDS,
                max_redirects=limits.REDIRECTS.most,
                transport=transport,
            ) as client,
            client.stream("GET", url, follow_redirects=True) as response,
        ):
            if not response.is_success:
                raise ReadError(f"the server answered {response.status_code} {response.reason_phrase}; check the URL")
            data, declared = io.BytesIO(), response.headers.get("content-length", "")
            limits.FILE.check(int(declared) if declared.isdecimal() else 0)
            for chunk in response.iter_bytes():
                limits.FILE.check(data.tell() + data.write(chunk))
                if reach and data.tell() > reach.max_bytes:
                    raise ReadError(f"it is larger than {reach.max_bytes // 2**20} MB; download it and give its path")
            return Source(url, data.getvalue(), str(response.url), response.charset_encoding)
    except httpx.TooManyRedirects as error:
        raise limits.REDIRECTS.refusal() from error
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        cause = str(error) or type(error).__name__
        raise ReadError(f"it could not be fetched ({cause}); check the URL and your connection") from error
