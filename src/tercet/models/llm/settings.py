"""Which engine and models to use. A flag beats the environment, which beats the TOML file. No setting holds a key."""

import json
import operator
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from tercet.errors import UsageError
from tercet.models.llm.messages import problems_of
from tercet.models.llm.providers import PROVIDERS

VERSION = 1
"""Of the TOML file."""
MIN_CONTEXT, LOCAL_CONTEXT, USUAL_CONTEXT = 2500, 12_000, 32_000
"""Tokens of a prompt. A local server holds its context in the user's own memory."""

EngineName = Literal["local", "grounded", "aed", "direct"]
WITHHOLDING_ENGINES: tuple[EngineName, ...] = ("local", "grounded")
"""`min_confidence` applies to these. `aed` and `direct` answer as their papers lay down."""
Role = Literal[
    "allocator", "text", "table", "chart", "decision", "direct", "embedding",  # Answering.
    "judge",  # Scoring.
    "writer", "checker", "translator",  # Building benchmarks.
]  # fmt: skip

_OF_ONE_SERVER = ("base_url", "api_key_env", "extra_body", "tool_calls")
_OWN_FIELDS = ("model", "messages", "contents", "stream", "tools")
_OPERATIONAL = {"api_key_env", "timeout", "retries", "concurrency", "cache"}
_SEEING_NAME = re.compile(r"vl|vision|llava|pixtral|gemma-?[34]|omni|minicpm-v|qvq|moondream|llama-?4", re.IGNORECASE)
_THINKING_NAME = re.compile(r"qwen-?3|qwq|qvq|-r1|gpt-oss|magistral|think|reason", re.IGNORECASE)
_BLIND_OPENAI_NAME = re.compile(r"gpt-3\.5|gpt-4(-\d{4}|-32k|-turbo-preview|$)|o[13]-mini|gpt-oss")


class ModelSettings(BaseModel):
    """One model on one endpoint."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: str = ""
    """`provider:name`."""
    base_url: str | None = None
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    """The variable that holds the key, if not the provider's usual one."""
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_output_tokens: int | None = Field(default=None, gt=0)
    context_tokens: int | None = Field(default=None, ge=MIN_CONTEXT)
    vision: bool | None = None
    """Whether the model takes images. None leaves it to be guessed."""
    tool_calls: bool | None = Field(default=None, exclude_if=lambda given: given is None)
    """Whether the endpoint takes tools. None tries them, and describes them in the prompt if they are refused."""
    extra_body: str = Field(default="", exclude_if=operator.not_)
    """Further fields of each request, as a JSON object. They may be given as a table or a `dict`."""
    timeout: float = Field(default=300, gt=0)
    retries: int = Field(default=5, ge=0)
    concurrency: int = Field(default=4, ge=1, le=1024)
    cache: bool = True

    @field_validator("model")
    @classmethod
    def _names_a_provider(cls, model: str) -> str:
        provider, _, name = model.partition(":")
        if model and not (provider in PROVIDERS and name.strip()):
            raise ValueError(f"write it as provider:name, where the provider is one of {', '.join(PROVIDERS)}")
        return model

    @field_validator("base_url")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        return url and _checked_address(url)

    @field_validator("extra_body", mode="before")
    @classmethod
    def _is_an_object(cls, given: Any) -> str:
        wrong = ValueError("""write it as a JSON object, such as {"enable_thinking": false}""")
        try:
            fields = json.loads(given or "{}") if isinstance(given, str) else given or {}
            text = json.dumps(fields, sort_keys=True, allow_nan=False)
        except (ValueError, TypeError, RecursionError):
            raise wrong from None
        if not isinstance(fields, dict):
            raise wrong
        if own := [name for name in _OWN_FIELDS if name in fields]:
            raise ValueError(f"tercet sets “{own[0]}” itself; leave it out")
        return text if fields else ""

    @property
    def extra_fields(self) -> dict[str, Any]:
        return dict(json.loads(self.extra_body or "{}"))

    @property
    def output_cap(self) -> int | None:
        return self.max_output_tokens or PROVIDERS[self.provider].output_cap

    @property
    def temperature_sent(self) -> float | None:
        """Hosted models may refuse a temperature. Local ones get 0, except those that think, which it makes loop."""
        if self.temperature is None and PROVIDERS[self.provider].is_local and not _THINKING_NAME.search(self.name):
            return 0.0
        return self.temperature

    @property
    def provider(self) -> str:
        return self.model.partition(":")[0]

    @property
    def name(self) -> str:
        return self.model.partition(":")[2]

    @property
    def address(self) -> str:
        provider = PROVIDERS[self.provider]
        address = self.base_url or os.environ.get(provider.address_variable or "") or provider.address
        if not address:
            raise UsageError(f"{self.model} has no address; add --base-url http://HOST:PORT/v1")
        try:
            return _checked_address(address)
        except ValueError as error:
            raise UsageError(f"{provider.address_variable}: {error}") from None

    @property
    def context_budget(self) -> int:
        """Returns the most tokens that the `grounded` engine puts in one prompt."""
        return self.context_tokens or (LOCAL_CONTEXT if PROVIDERS[self.provider].is_local else USUAL_CONTEXT)

    @property
    def sees_images(self) -> bool:
        if self.vision is not None:
            return self.vision
        if self.provider == "openai" and self.address == PROVIDERS["openai"].address:
            return not _BLIND_OPENAI_NAME.match(self.name)
        return self.provider in ("anthropic", "gemini") or bool(_SEEING_NAME.search(self.name))

    def describe(self) -> dict[str, Any]:
        """Describes, for a run's record, all that can change a reply, and nothing that only changes how
        fast it comes.
        """
        return self.model_dump(exclude=_OPERATIONAL) | {"base_url": self.address}

    def changed(self, **changes: Any) -> Self:
        """Returns a copy with the changes that are not None.

        Another provider inherits neither the address nor the key.
        """
        changes = {name: value for name, value in changes.items() if value is not None}
        kept = self.model_dump()
        if self.model and "model" in changes and changes["model"] != self.model:
            moved = str(changes["model"]).partition(":")[0] != self.provider
            kept |= dict.fromkeys(("vision", *(_OF_ONE_SERVER if moved else ())))
        try:
            return self.model_validate(kept | changes)
        except ValidationError as error:
            raise UsageError(problems_of(error)) from None


class Settings(BaseModel):
    """The engine, and the model of every role."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    engine: EngineName = "local"
    escalate_below: float | None = Field(default=None, ge=0, le=1)
    min_confidence: float = Field(default=0.5, ge=0, le=1)
    """An answer below this is withheld, and given as a guess."""
    chart_ranking: bool = True
    max_steps: int = Field(default=8, ge=1, le=100)
    """The most requests of one agent of `grounded`."""
    question_tokens: int = Field(default=150_000, ge=MIN_CONTEXT)
    """The input tokens that `grounded` may spend on a question before its agents must answer."""
    page_images: bool = False
    """Whether `direct` sends a PDF's pages as images, in place of what was read from them."""
    default: ModelSettings = ModelSettings()
    roles: dict[Role, ModelSettings] = {}

    def has_model(self, role: Role) -> bool:
        return bool(self._own(role).model)

    def model_for(self, role: Role) -> ModelSettings:
        if not self.has_model(role):
            raise UsageError(
                f"no model is set for the role “{role}”; add --model provider:name, such as ollama:qwen3:8b"
            )
        return self._own(role)

    def with_role(self, role: Role, **changes: Any) -> Self:
        """Returns a copy with one role's model changed, as by the judge's flags. Changes that are None are ignored."""
        if all(value is None for value in changes.values()):
            return self
        return self.model_copy(
            update={"roles": self.roles | {role: self.roles.get(role, self.default).changed(**changes)}}
        )

    def with_min_confidence(self, min_confidence: float | None) -> Self:
        """Returns a copy with another minimum confidence, as one request may ask for. None changes nothing."""
        return self if min_confidence is None else self.model_copy(update={"min_confidence": min_confidence})

    def describe(self, *roles: Role) -> dict[str, Any]:
        """Describes the models of these roles, where they have one, for a run's record."""
        return {role: self._own(role).describe() for role in roles if self.has_model(role)}

    def _own(self, role: Role) -> ModelSettings:
        # A chat model cannot embed, so that role alone does not fall back on the default.
        return self.roles.get(role, ModelSettings() if role == "embedding" else self.default)


_ENGINE_FIELDS = (
    "engine",
    "escalate_below",
    "min_confidence",
    "chart_ranking",
    "max_steps",
    "question_tokens",
    "page_images",
)


def load_settings(config: str | os.PathLike[str] | None = None, **flags: Any) -> Settings:
    """Merges the settings file, the environment and the flags.

    Flags are named as the fields of `Settings` and `ModelSettings`, and None stands for one that was not given.
    """
    config = config or os.environ.get("TERCET_CONFIG")
    file = _read(Path(config)) if config else {}
    tables = file.pop("roles", {})
    names = (*_ENGINE_FIELDS, *ModelSettings.model_fields)
    environment = {name: os.environ.get(f"TERCET_{name.upper()}") or None for name in names}
    default, chosen = ModelSettings(), dict[str, Any]()
    for place, layer in ((f"in {config}", file), ("in a TERCET_ variable", environment), ("", flags)):
        given = {name: value for name, value in layer.items() if value is not None}
        chosen |= {name: given.pop(name) for name in _ENGINE_FIELDS if name in given}
        default = _changed(default, given, place)
    roles = {role: _changed(default, table, f"in [roles.{role}] of {config}") for role, table in tables.items()}
    answering = default.model or set(roles) & {"allocator", "text", "table", "chart", "decision"}
    if "escalate_below" in chosen and not (answering or "direct" in roles):
        raise UsageError("--escalate-below needs a model to escalate to; add --model provider:name")
    try:
        fields = {"engine": "grounded" if answering else "local", "default": default, "roles": roles}
        settings = Settings.model_validate(fields | chosen)
    except ValidationError as error:
        raise UsageError(f"wrong setting: {problems_of(error)}") from None
    if settings.page_images and (settings.engine != "direct" or settings.roles.get("direct", default).vision is False):
        raise UsageError("--page-images needs --engine direct and a model that takes images")
    return settings


def _changed(settings: ModelSettings, changes: Mapping[str, Any], place: str) -> ModelSettings:
    wrong = f"wrong setting {place}".strip()
    for name in changes.keys() - ModelSettings.model_fields.keys():
        if "key" in name:
            raise UsageError(f"{wrong}: keys stay in the environment; name the key's variable with api_key_env")
        raise UsageError(f"{wrong}: “{name}” is unknown; a model takes {', '.join(ModelSettings.model_fields)}")
    try:
        return settings.changed(**changes)
    except UsageError as error:
        raise UsageError(f"{wrong}: {error}") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        file = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}; check --config and TERCET_CONFIG") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: it is not TOML in UTF-8 ({error}); mend that place") from None
    if file.pop("version", VERSION) != VERSION:
        raise UsageError(f"{path}: this tercet reads settings of version {VERSION} only; upgrade tercet")
    tables = file.get("roles", {})
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise UsageError(f'{path}: write each role as a table, such as [roles.chart] with model = "provider:name"')
    if unknown := sorted(tables.keys() - set(get_args(Role))):
        raise UsageError(f"{path}: there is no role “{unknown[0]}”; the roles are {', '.join(get_args(Role))}")
    return file


def _checked_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not url.isprintable():
        raise ValueError("write the address as http://HOST:PORT/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("an address is recorded, so it may hold no password or query; put the key in its variable")
    return url.rstrip("/")
