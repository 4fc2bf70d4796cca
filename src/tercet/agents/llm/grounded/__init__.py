"""The `grounded` engine: LLM agents over our facts. Code runs their programs and checks their citations."""

from tercet.agents.llm.grounded.team import GroundedEngine

__all__ = ["GroundedEngine"]
