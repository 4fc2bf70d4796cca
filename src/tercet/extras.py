"""The optional parts of the installation."""

import sys
from importlib.util import find_spec

from tercet.errors import TercetError


def require(extra: str, purpose: str, *modules: str) -> None:
    """Names the command that installs the extra, if one of its modules is missing."""
    if not all(map(find_spec, modules)):
        # With this Python's own pip the name means the tercet that is installed, and only the extra is fetched.
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        raise TercetError(f'{purpose} needs the {extra} extra; run: {python} -m pip install "tercet[{extra}]"')
