"""Loads the ratios that are known by name: tercet's own, and those of the file that `TERCET_RATIOS` names."""

import os
import tomllib
from functools import lru_cache
from importlib import resources
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tercet.errors import UsageError

VARIABLE = "TERCET_RATIOS"


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Item(_Entry):
    names: tuple[str, ...] = ()
    """Beside those that the language files list under its key in `equivalents`."""
    statement: Literal["balance", "income", "cash_flow"] | None = None
    unlike: tuple[str, ...] = ()
    """Words that make a row another item, though it has this one's name."""
    outflow: bool = False
    """Whether it is a positive amount, though a statement may print it in brackets."""


class Ratio(_Entry):
    names: tuple[str, ...] = Field(min_length=1)
    formulas: tuple[str, ...] = Field(min_length=1)
    """The first whose operands are all found is used."""
    unit: str = ""


class Ratios(_Entry):
    items: dict[str, Item] = {}
    ratios: dict[str, Ratio] = {}

    @property
    def by_statement(self) -> dict[str, list[str]]:
        kinds = ("balance", "income", "cash_flow")
        return {kind: [key for key, item in self.items.items() if item.statement == kind] for kind in kinds}


def load_ratios() -> Ratios:
    """Raises `UsageError` if the user's file cannot be read."""
    shipped = _parsed(resources.files("tercet.reasoning").joinpath("ratios.toml").read_bytes())
    if not (path := os.environ.get(VARIABLE)):
        return shipped
    try:
        own = _parsed(Path(path).read_bytes())
    except OSError as error:
        raise UsageError(f"{path}, which {VARIABLE} names, cannot be read: {error.strerror}") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{path} is wrong at `{'.'.join(map(str, first['loc']))}`: {first['msg']}") from error
    except ValueError as error:
        raise UsageError(f"{path} is no TOML file in UTF-8: {error}") from error
    return Ratios(items=shipped.items | own.items, ratios=shipped.ratios | own.ratios)


@lru_cache(maxsize=4)
def _parsed(data: bytes) -> Ratios:
    return Ratios.model_validate(tomllib.loads(data.decode("utf-8-sig")))
