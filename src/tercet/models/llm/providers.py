"""The providers that `--model provider:name` may name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Provider:
    address: str | None
    address_variable: str | None
    key_variables: tuple[str, ...]
    hosted: bool = False
    """Whether its own address needs a key."""
    is_local: bool = False
    """Whether it serves open models, which it samples at random unless it is told otherwise."""
    output_cap: int | None = None
    """Where its API needs a cap, or has none of its own. The others reject one above the model's limit."""


PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), hosted=True),
    "anthropic": Provider(
        "https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",), hosted=True, output_cap=8192
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        hosted=True,
    ),
    "dashscope": Provider(
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", None, ("DASHSCOPE_API_KEY",), hosted=True
    ),
    "ollama": Provider(
        "http://localhost:11434/v1", "OLLAMA_BASE_URL", ("OLLAMA_API_KEY",), is_local=True, output_cap=4096
    ),
    "vllm": Provider("http://localhost:8000/v1", "VLLM_BASE_URL", ("VLLM_API_KEY",), is_local=True),
    "llamacpp": Provider("http://localhost:8080/v1", None, ("LLAMA_API_KEY",), is_local=True, output_cap=4096),
    "compatible": Provider(None, None, ("TERCET_API_KEY",)),
}
