import re
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from playwright.sync_api import expect
from support import launched_chromium

import tercet
from tercet.models.llm import Settings
from tercet.server.app import create_app
from tercet.server.listening import address_of, listen, server_of
from tercet.server.options import Options

PATIENCE = 40_000
"""Milliseconds."""
REFUSALS = re.compile("status of 4|ERR_CONNECTION_|ERR_EMPTY_RESPONSE")
"""How the browser logs a refused request, or a server that a test has stopped."""
BULLETIN = """# Port Bulletin of Heron Bay, 2024

Heron Bay is an invented city. In 2024, the unemployment rate was 4.3%. Ferry traffic fell 3.4%.

Table 1. Exports by partner, 2024

| Partner | Exports (billion yuan) | Imports (billion yuan) |
|---|---|---|
| Japan | 9.8 | 11.2 |
| Chile | 21.7 | 13.9 |
| Kenya | 16.3 | 8.6 |

{filler}

Figure 1. Container traffic, 2021-2024

![](images/traffic.svg)
""".format(filler="\n\n".join(f"The harbour {word} stayed open." for word in ["gate", "office", "museum"] * 9))
TRAFFIC = {"2021": 42, "2022": 58, "2023": 91, "2024": 67}


def traffic_chart():
    """An SVG, whose text needs no OCR."""
    parts = ['<rect width="500" height="300" fill="white"/><path d="M60 30V260H480" fill="none" stroke="black"/>']
    parts += [f'<text x="50" y="{265 - 2.2 * tick}" text-anchor="end">{tick}</text>' for tick in range(0, 101, 20)]
    for at, (year, value) in enumerate(TRAFFIC.items()):
        middle, top = 120 + 100 * at, 260 - 2.2 * value
        parts.append(f'<rect x="{middle - 28}" y="{top}" width="56" height="{260 - top}" fill="#3572b0"/>')
        parts += [
            f'<text x="{middle}" y="{y}" text-anchor="middle">{t}</text>' for y, t in ((top - 8, value), (282, year))
        ]
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 500 300" font-size="13">{"".join(parts)}</svg>'


@pytest.fixture(scope="session")
def bulletin(tmp_path_factory):
    """The path of a report with prose, a table and a linked chart."""
    folder = tmp_path_factory.mktemp("reports")
    (folder / "images").mkdir()
    (folder / "images/traffic.svg").write_text(traffic_chart())
    (folder / "bulletin.md").write_text(BULLETIN)
    return folder / "bulletin.md"


@contextmanager
def running(library, settings=None, port=0, **options):
    """A real server on loopback. Gives a client of its API, whose `home` is the app's address."""
    with listen("127.0.0.1", port) as listener:
        home = address_of(listener)
        server = server_of(create_app(library, settings or Settings(), Options(**options)))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with httpx.Client(base_url=f"{home}api/v1", timeout=120, trust_env=False, verify=False) as client:
                client.home = home
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def shared(tmp_path_factory, home):
    """One server for most tests, so that its reader starts once."""
    library = tercet.Library(tmp_path_factory.mktemp("library"))
    with running(library) as client:
        yield library, client


@pytest.fixture
def library(shared):
    """The shared server's library, emptied."""
    library, _ = shared
    library.remove(*(entry.id for entry in library.entries()))
    return library


@pytest.fixture
def api(shared, library):
    return shared[1]


@pytest.fixture
def filled(library, bulletin):
    """Puts the bulletin into the library, and gives the path of its routes."""
    (added,) = library.add(bulletin, workers=1)
    return f"documents/{added.entry.id}"


@pytest.fixture
def start(library):
    """Starts a further server on the same library, with these options."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(running(library, **options))


@pytest.fixture(scope="module")
def browser():
    with launched_chromium() as browser:
        yield browser


@pytest.fixture
def without_suggestions(page):
    """Spares the server the 16 questions that it tries out for each document that is opened."""
    page.context.route("**/api/v1/suggestions*", lambda route: route.fulfill(json=[]))


@pytest.fixture
def serving():
    """Gives `running`, for a test that stops a server and starts it again."""
    return running


@pytest.fixture
def page(browser):
    """No test may end with a script's error, a breach of the security policy, or a request to another host."""
    expect.set_options(timeout=PATIENCE)
    faults = []
    with browser.new_context(locale="en-GB", reduced_motion="reduce") as context:
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: REFUSALS.search(message.text) or faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
        yield page
    assert faults == []
