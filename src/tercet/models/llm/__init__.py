"""Any LLM endpoint, behind one small interface.

    endpoint = connect(load_settings(model="ollama:qwen3:8b").model_for("text"))
    reply = endpoint.ask_for(Verdict, [Image.fitted(png), as_data({"question": question})], system=prompt)
    reply.value, reply.usage

Calls block, may come from any thread, and raise `LLMError`. The providers' clients load with the first request.
"""

from tercet.models.llm.endpoint import Endpoint, connect
from tercet.models.llm.messages import Cause, Image, LLMError, Part, Reply, Usage, as_data, parse_reply
from tercet.models.llm.settings import ModelSettings, Role, Settings, load_settings

__all__ = [
    "Cause",
    "Endpoint",
    "Image",
    "LLMError",
    "ModelSettings",
    "Part",
    "Reply",
    "Role",
    "Settings",
    "Usage",
    "as_data",
    "connect",
    "load_settings",
    "parse_reply",
]
