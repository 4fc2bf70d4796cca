"""The errors that users see. Each message is one line that names the cause and the remedy."""


class TercetError(Exception):
    """Something that the user can act on."""


class ReadError(TercetError):
    """A document could not be fetched or read."""


class UsageError(TercetError):
    """The request itself is wrong, such as an empty question."""
