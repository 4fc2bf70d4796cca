"""Spreads work over this machine's cores or over a Dask cluster, with the same results as in one process."""

from tercet.workers.hardware import cores, threads
from tercet.workers.scheduling import Workers, aside
from tercet.workers.sharing import shared

__all__ = ["Workers", "aside", "cores", "shared", "threads"]
