"""One linear score over features that no language or wording enters. The weights are in `weights.toml`."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources

import numpy as np

from tercet.reasoning.index import Floats
from tercet.reasoning.programs import Program
from tercet.reasoning.results import Result

Features = dict[str, float]


@dataclass(frozen=True)
class Candidate:
    program: Program
    features: Features

    @cached_property
    def score(self) -> float:
        return score(self.features)

    @cached_property
    def result(self) -> Result:
        return self.program.run()


@cache
def weights() -> dict[str, float]:
    return tomllib.loads(resources.files("tercet.reasoning").joinpath("weights.toml").read_text("utf-8"))


def score(features: Mapping[str, float]) -> float:
    known = weights()
    return sum(known[name] * value for name, value in features.items())


def score_all(features: Mapping[str, Floats]) -> Floats:
    """The same, for arrays of features."""
    return np.asarray(sum(weights()[name] * values for name, values in features.items()), np.float32)
