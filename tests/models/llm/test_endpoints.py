"""Each provider's real client, against a scripted server."""

import logging
import pickle
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel
from scripted import DROP, STALL, Raw, Status, Stop

from tercet import UsageError
from tercet.models.llm import Image, LLMError, ModelSettings, Usage, connect
from tercet.models.llm import endpoint as endpoint_module
from tercet.models.llm.providers import PROVIDERS

KEY = "sk-test-0123456789"
ONE_OF_EACH_CLIENT = ["openai:gpt-6.1-sol", "anthropic:claude-sonnet-5-5", "gemini:gemini-3.5-flash-lite"]
COMPATIBLE = ["ollama:qwen3:8b", "vllm:Qwen/Qwen3-8B", "llamacpp:any", "dashscope:qwen-vl-max", "compatible:any"]
each_client = pytest.mark.parametrize("model", ONE_OF_EACH_CLIENT)


class City(BaseModel):
    name: str


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """Sets a key for every provider, and notes the pauses between tries in place of taking them."""
    for provider in PROVIDERS.values():
        monkeypatch.setenv(provider.key_variables[0], KEY)
    noted = []
    monkeypatch.setattr(endpoint_module, "sleep", noted.append)
    return noted


def failure(endpoint):
    with pytest.raises(LLMError) as caught:
        endpoint.ask_for(City, ["Where?"])
    return caught.value


@pytest.mark.parametrize("model", ONE_OF_EACH_CLIENT + COMPATIBLE)
def test_text_and_images_go_out_and_a_schema_comes_back(scripted, model):
    scripted.queue('```json\n{"name": "Tromsø"}\n```')
    reply = connect(scripted.settings(model)).ask_for(City, [Image(b"\xff\xfepixels"), "哪里?"], system="Be brief.")
    assert reply.value == City(name="Tromsø")
    assert reply.usage == Usage(requests=1, input_tokens=100, output_tokens=10)
    (request,) = scripted.requests
    assert request.parts == [b"\xff\xfepixels", "哪里?"] and request.model == model.partition(":")[2]
    assert request.system.startswith("Be brief.") and request.system.count('"required":["name"]') == 1
    assert any(KEY in value for value in request.headers.values())


@pytest.mark.parametrize(
    ("model", "cap", "temperature"),
    [
        ("openai:gpt-6.1-sol", "max_completion_tokens", None),
        ("llamacpp:Qwen3-8B", "max_tokens", None),
        ("llamacpp:a", "max_tokens", 0),
    ],
)
def test_each_server_gets_the_settings_it_understands(scripted, model, cap, temperature):
    scripted.queue({"name": "Oslo"})
    connect(scripted.settings(model, max_output_tokens=77)).ask_for(City, ["Where?"])
    body = scripted.requests[0].body
    assert (body[cap], body.get("temperature"), body["response_format"]["type"]) == (77, temperature, "json_schema")


@pytest.mark.parametrize(("model", "temperature"), [("ollama:qwen3:8b", None), ("ollama:llama3.2", 0)])
def test_ollama_is_told_the_context_that_a_request_needs(scripted, model, temperature):
    scripted.queue({"name": "Oslo"}, "Oslo")
    endpoint = connect(scripted.settings(model))
    endpoint.ask_for(City, ["Where?"])
    endpoint.ask(["7" * 30_000])
    short, long = (request.body for request in scripted.requests)
    assert (short["options"]["num_ctx"], long["options"]["num_ctx"], long["truncate"]) == (16_384, 40_960, False)
    assert (short["options"].get("temperature"), short["options"]["num_predict"]) == (temperature, 4096)
    assert short["format"]["required"] == ["name"]


def test_ollama_behind_a_gateway_gets_no_prompt_that_it_might_cut(scripted):
    scripted.respond = lambda request: Status(404, "no route") if request.protocol == "ollama" else "Oslo"
    endpoint = connect(scripted.settings("ollama:qwen3:8b"))
    assert endpoint.ask(["Where?"]).value == "Oslo"
    with pytest.raises(LLMError, match="--context-tokens") as caught:
        endpoint.ask(["7" * 5000])
    assert caught.value.cause == "too_long"
    assert connect(scripted.settings("ollama:qwen3:8b", context_tokens=6000)).ask(["7" * 5000]).value == "Oslo"


@pytest.mark.parametrize(
    ("model", "step", "cause"),
    [
        ("llamacpp:a", Status(400, "request (9000 tokens) is too large", kind="exceed_context_size_error"), "too_long"),
        ("llamacpp:a", Status(500, "the request exceeds the available context size"), "too_long"),
        ("ollama:a", Status(400, "the prompt is longer than the context length currently available"), "too_long"),
        ("ollama:a", Status(404, "model 'a' not found"), "not_found"),
        ("ollama:a", Stop("truncated"), "truncated"),
        ("dashscope:a", Status(400, "Range of input length should be [1, 30720]"), "too_long"),
    ],
)
def test_each_servers_own_errors_are_understood(scripted, model, step, cause):
    scripted.queue(step)
    assert (failure(connect(scripted.settings(model))).cause, scripted.count) == (cause, 1)


def test_dashscopes_quota_by_the_minute_is_waited_out(scripted, waits):
    scripted.queue(*[Status(429, "Allocated quota exceeded", kind="insufficient_quota")] * 4, "Oslo")
    assert connect(scripted.settings("dashscope:qwen3-8b")).ask(["Where?"]).value == "Oslo" and sum(waits) > 60


@pytest.mark.parametrize("model", ONE_OF_EACH_CLIENT + COMPATIBLE)
def test_extra_fields_go_into_the_request_and_its_cache_key(scripted, model):
    scripted.queue("Oslo", "Bergen")
    connect(scripted.settings(model)).ask(["Where?"])
    assert connect(scripted.settings(model, extra_body={"enable_thinking": False})).ask(["Where?"]).value == "Bergen"
    assert scripted.requests[1].body["enable_thinking"] is False


@pytest.mark.parametrize(("model", "warnings"), [("anthropic:claude-opus-4-7", 1), ("gemini:gemini-2.5-flash", 0)])
def test_a_temperature_that_is_dropped_is_warned_of_once(scripted, model, warnings, monkeypatch):
    said = []
    monkeypatch.setattr(logging.getLogger("tercet"), "warning", lambda _, message: said.append(message))
    scripted.respond = lambda request: "Oslo"
    for text in ("Where?", "And then?"):
        connect(scripted.settings(model, temperature=0.5)).ask([text])
    assert said == [f"{model} takes no temperature, so that setting is left out"] * warnings


@each_client
def test_passing_faults_are_retried_by_one_layer(scripted, model, waits):
    scripted.queue(Status(429, retry_after=7), Status(500), Status(529), DROP, "Oslo")
    reply = connect(scripted.settings(model)).ask(["Where?"])
    assert (reply.value, reply.usage.requests, reply.usage.retries, scripted.count) == ("Oslo", 5, 4, 5)
    assert waits[0] == 7 and 0 < waits[1] <= waits[2] <= waits[3]


@each_client
@pytest.mark.parametrize(
    ("step", "cause"), [(Status(429), "rate_limit"), (Status(503), "server"), (DROP, "connection"), (STALL, "timeout")]
)
def test_a_lasting_fault_fails_that_request_only(scripted, model, step, cause):
    scripted.respond = lambda request: step
    error = failure(connect(scripted.settings(model, retries=1, timeout=0.2 if step is STALL else 60)))
    assert (error.cause, error.fatal, error.usage.requests) == (cause, False, 2)


@each_client
@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Status(401, f"Incorrect key: {KEY}"), "unauthorized"),
        (Status(403), "unauthorized"),
        (Status(404), "not_found"),
        (Status(429, retry_after=3600), "quota"),
    ],
)
def test_a_fatal_fault_is_not_retried_and_shows_no_key(scripted, model, step, cause):
    scripted.queue(step)
    error = pickle.loads(pickle.dumps(failure(connect(scripted.settings(model)))))
    assert (error.cause, error.fatal, scripted.count) == (cause, True, 1)
    assert KEY not in str(error) and model in str(error)


def test_an_exhausted_quota_is_told_from_a_rate_limit(scripted):
    scripted.queue(Status(429, "You exceeded your current quota", kind="insufficient_quota"))
    assert failure(connect(scripted.settings("openai:gpt-6.1-sol"))).cause == "quota"


def test_retry_after_may_be_in_milliseconds_or_a_date(scripted, waits):
    past = Status(503, headers={"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"})
    scripted.queue(Status(429, retry_after=9, headers={"retry-after-ms": "250"}), past, "Oslo")
    connect(scripted.settings()).ask(["Where?"])
    assert waits == [0.25, 0]


@each_client
def test_a_server_that_is_not_running_stops_a_run(model):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}"
        error = failure(connect(ModelSettings(model=model, base_url=address, retries=1)))
    assert (error.cause, error.fatal) == ("unreachable", True) and address in str(error)


@each_client
@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Stop("truncated", '{"name": "Oslo"}'), "truncated"),
        (Stop("truncated"), "truncated"),
        (Stop("refused"), "refused"),
        ("", "empty"),
        (" \n", "empty"),
        ("Oslo, I think.", "invalid"),
        ({"town": "Oslo"}, "invalid"),
        (Raw(b"<html>Sign in</html>", "text/html"), "invalid"),
    ],
)
def test_a_bad_reply_fails_with_its_cause_and_is_not_cached(scripted, model, step, cause):
    endpoint = connect(scripted.settings(model))
    scripted.queue(step, {"name": "Oslo"})
    error = failure(endpoint)
    assert (error.cause, error.fatal, error.usage.requests) == (cause, False, 1)
    assert endpoint.ask_for(City, ["Where?"]).usage.requests == 1


def test_a_good_reply_is_cached_for_the_same_request_only(scripted, tmp_path, monkeypatch):
    monkeypatch.setenv("TERCET_HOME", str(tmp_path))
    scripted.respond = lambda request: f"Your key is {KEY}"
    endpoint = connect(scripted.settings())
    first, again = (endpoint.ask(["Where?", Image(b"a")]) for _ in range(2))
    assert (again.value, again.usage) == (first.value, Usage(cached=1))
    endpoint.ask(["Where?", Image(b"b")])
    endpoint.ask(["Where?", Image(b"a")], system="Be brief.")
    for changes in ({"temperature": 1}, {"model": "compatible:other"}, {"cache": False}):
        connect(scripted.settings(**changes)).ask(["Where?", Image(b"a")])
    entries = list(tmp_path.rglob("*.json"))
    assert (scripted.count, len(entries)) == (6, 5) and not any(KEY in entry.read_text() for entry in entries)
    for entry in entries:
        entry.write_text("{damaged")
    assert endpoint.ask(["Where?", Image(b"a")]).usage.requests == 1


def test_a_server_without_schemas_is_asked_in_words_from_then_on(scripted):
    scripted.respond = lambda r: (
        Status(400, "response_format is unknown") if "response_format" in r.body else {"name": "A"}
    )
    endpoint = connect(scripted.settings(retries=0))
    assert [endpoint.ask_for(City, [text]).usage.requests for text in ("Where?", "And then?")] == [2, 1]


def test_models_on_one_server_share_its_bound(scripted):
    three_at_once = threading.Barrier(3, timeout=60)
    scripted.respond = lambda request: (three_at_once.wait(), request.text)[1]
    endpoints = [connect(scripted.settings(f"compatible:{name}", concurrency=3)) for name in "ab"]
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda n: endpoints[n % 2].ask([str(n)]).value, range(12)))
    assert replies == [str(n) for n in range(12)] and scripted.most_at_once == 3


@pytest.mark.parametrize("model", ["openai:text-embedding-3-large", "gemini:gemini-embedding-001"])
def test_embeddings(scripted, model):
    scripted.respond = lambda request: [[float(len(text)), 1.0] for text in request.to_embed]
    assert connect(scripted.settings(model)).embed(["a", "bcd"]).value == [[1, 1], [3, 1]]


def test_a_missing_key_is_named_before_any_request(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(UsageError, match="set OPENAI_API_KEY"):
        connect(ModelSettings(model="openai:gpt-6.1-sol"))
