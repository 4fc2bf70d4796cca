"""The providers that `--model provider:name` may name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Provider:
    address: str | None
    address_variable: str | None
    key_variables: tuple[str, ...]
    hosted: bool = False
    """Whether its own address needs a key."""


PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), hosted=True),
    "anthropic": Provider("https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",), hosted=True),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        hosted=True,
    ),
    "dashscope": Provider(
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", None, ("DASHSCOPE_API_KEY",), hosted=True
    ),
    "ollama": Provider("http://localhost:11434/v1", "OLLAMA_BASE_URL", ("OLLAMA_API_KEY",)),
    "vllm": Provider("http://localhost:8000/v1", "VLLM_BASE_URL", ("VLLM_API_KEY",)),
    "llamacpp": Provider("http://localhost:8080/v1", None, ("LLAMA_API_KEY",)),
    "compatible": Provider(None, None, ("TERCET_API_KEY",)),
}
