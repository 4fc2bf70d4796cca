"""The engines whose agents are LLMs: `direct`, `aed` and `grounded`."""
