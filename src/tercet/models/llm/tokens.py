"""Estimates the size of a prompt, without any model's tokenizer."""

import re

from tercet.models.llm.messages import Part

IMAGE_TOKENS = 1500
LETTERS_A_TOKEN = 3
_ONE_TOKEN = re.compile(r"[^\x00-\x2f\x3a-\x7f]")
"""A digit, or a character outside ASCII."""


def tokens_in(*parts: Part) -> int:
    """Estimates the number of tokens. Each model cuts text in its own way, and this errs on the high side for most."""
    text = "".join(part for part in parts if isinstance(part, str))
    dear = len(_ONE_TOKEN.findall(text))
    images = sum(not isinstance(part, str) for part in parts)
    return dear + -(-(len(text) - dear) // LETTERS_A_TOKEN) + IMAGE_TOKENS * images
