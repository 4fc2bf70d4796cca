"""How one request ends, in terms that are the same for every provider."""

from dataclasses import dataclass

from tercet.models.llm.messages import Cause


@dataclass(frozen=True)
class Received:
    text: str
    flaw: Cause | None
    """What the stop reason tells against it."""
    input_tokens: int
    output_tokens: int


class Fault(Exception):
    def __init__(self, cause: Cause, detail: str = "", wait: float | None = None, mended: bool = False) -> None:
        super().__init__(detail)
        self.cause = cause
        self.wait = wait
        """Seconds that the endpoint asks for before the next try."""
        self.mended = mended
        """Whether the client has changed its request, so that another try is due at once."""
