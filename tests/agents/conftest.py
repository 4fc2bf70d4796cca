import json

import pytest

import tercet
from tercet.document import Picture
from tercet.models.llm import load_settings
from tercet.runtime.engines import engine_for

PROFILES = {
    "direct": ("You answer one question",),
    "allocator": ("probability",),
    "decision": ("draws findings together", "have not settled it"),
    "follow_up": ("can be understood alone",),
    "text": ("economic analyst",),
    "table": ("data analyst",),
    "chart": ("statistician",),
}
NOTHING = {"cited": [], "program": None, "answer": None, "confidence": 0.9}
EXPERTS = ("text", "table", "chart")


class Cast:
    """Plays each agent on the scripted server. An expert without lines finds nothing."""

    def __init__(self, scripted):
        self.scripted, self._lines = scripted, {}
        scripted.respond = self._reply

    def play(self, allocate=None, **lines):
        """Each role gets a step, a function of the request, or a list of these of which the last is repeated.

        `expert` stands for each expert that has no lines of its own.
        """
        shares = [{"source": source, "probability": chance} for source, chance in (allocate or {}).items()]
        lines = {"allocator": {"sources": shares}} | lines
        self._lines = {role: list(own) if isinstance(own, list) else [own] for role, own in lines.items()}

    def engine(self, *documents, **settings):
        settings = {"model": "compatible:scripted", "base_url": self.scripted.url(), "cache": False} | settings
        return engine_for(documents, load_settings(**settings))

    def asked(self, role):
        return [
            request
            for request in self.scripted.requests
            if role_of(request) in (EXPERTS if role == "expert" else [role])
        ]

    def content(self, role, turn=0):
        """The JSON in one of a role's prompts."""
        return json.loads(next(p for p in self.asked(role)[turn].parts if isinstance(p, str) and p.startswith("{")))

    @property
    def roles(self):
        return sorted(map(role_of, self.scripted.requests))

    def _reply(self, request):
        role = role_of(request)
        lines = self._lines.get(role) or (role in EXPERTS and self._lines.get("expert")) or [{}]
        step = lines.pop(0) if len(lines) > 1 else lines[0]
        step = step(request) if callable(step) else step
        return NOTHING | step if isinstance(step, dict) and role != "direct" else step


def role_of(request):
    if request.to_embed:
        return "embedding"
    return next(role for role, words in PROFILES.items() if any(each in request.system for each in words))


@pytest.fixture
def cast(scripted):
    return Cast(scripted)


@pytest.fixture
def report(reports):
    return reports["en"]


@pytest.fixture
def unread(report):
    """The report, as if no data could have been read from its first chart."""
    chart = report.charts[0]
    picture = Picture(id=chart.id, number=chart.number, caption=chart.caption, location=chart.location, text="GDP 2022")
    return report.model_copy(update={"blocks": tuple(picture if each is chart else each for each in report.blocks)})


@pytest.fixture(scope="session")
def paged_pdf(tmp_path_factory):
    """A PDF with a sentence at the top of each of two pages, and a blank third."""
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    path = tmp_path_factory.mktemp("paged") / "zoo.pdf"
    with PdfPages(path) as pdf:
        for text in ("The aquarium had 63 sharks in its tanks.", "The zoo had 41 penguins in its pool.", ""):
            figure = Figure((8.3, 11.7))
            figure.text(0.1, 0.85, text)
            pdf.savefig(figure)
    return tercet.read(path)
