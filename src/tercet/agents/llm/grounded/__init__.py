"""The `grounded` engine: LLM agents with tools. Code runs their programs and checks their citations."""

from tercet.agents.llm.grounded.engine import GroundedEngine

__all__ = ["GroundedEngine"]
