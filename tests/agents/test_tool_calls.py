"""The loop of `grounded` through each provider's real client, against a scripted server."""

import json

import pytest
from scripted import Calls, Status, Stop

from tercet.models.llm import load_settings
from tercet.models.llm.providers import PROVIDERS
from tercet.runtime.engines import engine_for

JAPAN = "What were exports to Japan?"
ANSWER = {"program": "table1.r5c1", "confidence": 1}
TOOLS = ["outline", "search", "read_pages", "view", "get_data", "calculate"]
NAMES = {"openai": "gpt-4.1", "anthropic": "claude-sonnet-5-5", "gemini": "gemini-3.5-flash-lite"}
each_provider = pytest.mark.parametrize("provider", PROVIDERS)


@pytest.fixture
def ask(scripted, report, monkeypatch):
    def ask_through(provider="compatible", **settings):
        monkeypatch.setenv(PROVIDERS[provider].key_variables[0], "sk-test-0123456789")
        model = {"model": f"{provider}:{NAMES.get(provider, 'any')}", "base_url": scripted.url(provider)}
        return engine_for([report], load_settings(**model, **{"cache": False} | settings)).answer(JAPAN)

    return ask_through


@each_provider
def test_tools_are_called_and_their_texts_and_images_go_back(scripted, ask, report, provider):
    scripted.queue(Calls(get_data={"block": "table1"}, view={"figure": "img2"}), ANSWER)
    answer = ask(provider)
    first, second = scripted.requests
    assert (answer.value, answer.usage.requests, answer.usage.input_tokens) == (9.8, 2, 200)
    assert first.tools == second.tools == TOOLS
    assert "[table1.r5] Japan c1=9.8" in second.text and second.images == [report.images["img2"].data]
    assert provider != "gemini" or '"thoughtSignature": "c2ln"' in json.dumps(second.body)


@each_provider
def test_a_bad_call_is_explained_and_the_loop_goes_on(scripted, ask, provider):
    bad = Calls(read_pages={"pages": 9}, search={"words": "x"}, view={"page": "last"}, erase={})
    scripted.queue(bad, ANSWER)
    assert ask(provider).value == 9.8
    flaws = ("the pages are 1 to 1", "query: Field required", "page: Input should be a valid integer", "no such tool")
    assert all(flaw in scripted.requests[1].text for flaw in flaws)


def test_arguments_that_are_no_json_are_explained_and_not_sent_back_broken(scripted, ask):
    scripted.queue(Calls(search='{"query": "Jap'), ANSWER)
    assert ask().value == 9.8 and "Error" in scripted.requests[1].text
    (call,) = scripted.requests[1].body["messages"][2]["tool_calls"]
    assert isinstance(json.loads(call["function"]["arguments"]), dict)


@each_provider
def test_a_loop_that_never_ends_fails_at_its_budget(scripted, ask, provider):
    scripted.respond = lambda request: Calls(outline={})
    answer = ask(provider, max_steps=4)
    assert (answer.status, answer.cause, scripted.count) == ("failed", "unfinished", 4)
    assert "very call before" in scripted.requests[2].text and "no more tools" in scripted.requests[3].text


def test_the_last_step_forbids_calls_and_its_answer_counts(scripted, ask):
    scripted.respond = lambda r: ANSWER if r.body["tool_choice"] == "none" else Calls(search={"query": str(r.time)})
    assert (ask(question_tokens=8000).value, scripted.count) == (9.8, 3)


@pytest.mark.parametrize(
    ("provider", "refusal"),
    [
        ("ollama", Status(400, "registry.ollama.ai/library/any does not support tools")),
        ("vllm", Status(400, '"auto" tool choice requires --enable-auto-tool-choice')),
        ("llamacpp", Status(500, "tools param requires --jinja flag")),
        ("compatible", None),
    ],
)
def test_an_endpoint_without_tool_calls_gets_them_in_words(scripted, ask, provider, refusal):
    scripted.queue(
        *filter(None, [refusal]), '```json\n{"tool": "get_data", "arguments": {"block": "table1"}}\n```', ANSWER
    )
    assert ask(provider, tool_calls=None if refusal else False).value == 9.8
    first, second = scripted.requests[-2:]
    assert not first.tools and '"name":"read_pages"' in first.system and "Japan c1=9.8" in second.text
    assert [message["role"] for message in second.body["messages"]] == ["system", "user", "assistant", "user"]


@pytest.mark.parametrize("supports_tools", [False, True])
def test_a_template_that_would_drop_the_tools_gets_them_in_words(scripted, ask, caplog, supports_tools):
    scripted.props = {"chat_template_caps": {"supports_tools": supports_tools}}
    scripted.queue(ANSWER)
    assert ask("llamacpp", temperature=0.2).value == 9.8 and "temperature" not in caplog.text
    (request,) = scripted.requests
    assert (bool(request.tools), '"name":"read_pages"' in request.system) == (supports_tools, not supports_tools)


@each_provider
def test_a_reply_that_is_cut_off_earns_a_last_step_which_a_local_server_holds_to_the_schema(scripted, ask, provider):
    scripted.queue(Stop("truncated", "Exports were were were"), ANSWER)
    assert ask(provider).value == 9.8
    first, last = (request.body.get("response_format") or request.body.get("format") for request in scripted.requests)
    assert not first and ('"cited"' in json.dumps(last)) == PROVIDERS[provider].is_local
    assert scripted.requests[1].text.count(JAPAN) == 1 and "no more tools" in scripted.requests[1].text


def test_a_model_that_twice_echoes_its_prompt_is_then_held_to_the_schema(scripted, ask):
    scripted.respond = lambda request: ANSWER if "response_format" in request.body else '{"question": "What were"}'
    assert (ask("llamacpp").value, scripted.count) == (9.8, 3)


def test_a_last_step_goes_without_the_schema_that_the_server_refuses(scripted, ask):
    scripted.queue(Status(400, "Cannot specify grammar with tools"), ANSWER)
    assert ask("llamacpp", max_steps=1).value == 9.8
    assert ["response_format" in request.body for request in scripted.requests] == [True, False]


def test_an_openai_model_that_takes_no_tools_while_it_reasons_gets_them_in_words(scripted, ask, monkeypatch):
    monkeypatch.setitem(NAMES, "openai", "gpt-6.1-sol")
    scripted.queue({"tool": "get_data", "arguments": {"block": "table1"}}, ANSWER)
    assert ask("openai").value == 9.8 and "The result of get_data" in scripted.requests[1].text


def test_an_endpoint_that_refuses_images_goes_on_without_and_is_not_believed_to_have_seen(scripted, ask):
    seen = {"answer": "77", "cited": ["img2"], "confidence": 1}
    scripted.queue(Calls(view={"figure": "img2"}), Status(500, "image input is not supported"), seen, ANSWER)
    assert ask("llamacpp").value == 9.8
    assert not scripted.requests[2].images and "77 is in none of the cited facts" in scripted.requests[3].text


def test_a_model_without_vision_is_offered_no_view(scripted, ask):
    scripted.queue(ANSWER)
    assert ask(vision=False).value == 9.8 and set(TOOLS) - set(scripted.requests[0].tools) == {"view"}


def test_only_a_conversation_that_ended_well_is_cached(scripted, ask):
    look = Calls(get_data={"block": "table1"})
    scripted.queue(look, "", look, ANSWER)
    failed, answered, kept = (ask(cache=True) for _ in range(3))
    assert (failed.cause, answered.usage.requests) == ("empty", 2)
    assert (kept.value, kept.usage.requests, kept.usage.cached) == (9.8, 0, 2)
