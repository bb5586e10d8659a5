"""Calling chat models: limits, faults, the cache and the cap, against a scripted server."""

import threading
import traceback
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.chat import Budget, ChatClient, ChatError, ChatModel, Endpoint, FolderCache
from ctrlsum.chat.calls import Call, CapReached
from ctrlsum.chat.local import Local
from ctrlsum.chat.prompts import PROMPTS, check_prompt, filled
from ctrlsum.chat.server import Server
from ctrlsum.control import Request
from ctrlsum.control.request import CONTROLS
from ctrlsum.systems import load
from ctrlsum.systems.chatting import ChatSummarizer
from tests.chat import KEY, completion, error
from tests.lab import PATIENCE, free_port
from tests.samples import ARTICLES

CALLS = [Call("", f"Say {number}.") for number in range(8)]


@pytest.fixture
def client_of(chat_server, tmp_path):
    chat_server.script = lambda prompt: completion(prompt.upper())

    def make(model=None, cap=None, **limits):
        endpoint = Endpoint(**{"url": chat_server.url, "key": KEY} | limits)
        return ChatClient(Server(endpoint), model or ChatModel("tiny"), FolderCache(tmp_path), Budget(cap))

    return make


def test_calls_run_side_by_side_and_come_back_in_order(client_of, chat_server):
    together = threading.Barrier(4, timeout=PATIENCE)

    def script(prompt):
        together.wait()
        return completion(prompt.upper())

    chat_server.script = script
    assert [reply.text for reply in client_of().ask(CALLS)] == [f"SAY {n}." for n in range(8)]
    assert {call["authorization"] for call in chat_server.calls} == {f"Bearer {KEY}"}


def test_nothing_is_paid_for_twice_unless_the_reply_could_differ(client_of, chat_server):
    client_of().ask(CALLS[:2] * 3)
    again = client_of()
    assert (again.estimate(CALLS[:3]).calls, again.estimate(CALLS[:3]).cached) == (1, 2)
    again.ask(CALLS[:3])
    assert len(chat_server.calls) == 3 and again.budget.calls == 1
    for model in (ChatModel("other"), ChatModel("tiny", 0.5), ChatModel("tiny", 0.5, seed=1)):
        client_of(model).ask(CALLS[:1])
    assert [call.get("seed") for call in chat_server.calls[3:]] == [None, 0, 1]


def test_a_rate_limit_is_waited_out(client_of, chat_server):
    replies = [
        error(429, "Slow down.", **{"retry-after-ms": "300"}),
        error(503, "Busy."),
        completion("Done."),
    ]
    chat_server.script = lambda prompt: replies.pop(0)
    assert client_of().ask(CALLS[:1])[0].text == "Done."
    assert chat_server.calls[1]["at"] - chat_server.calls[0]["at"] >= 0.3


def test_calls_keep_to_the_endpoints_pace(client_of, monkeypatch):
    waits = []
    monkeypatch.setattr("ctrlsum.chat.server.time.sleep", waits.append)
    client_of(per_minute=1).ask(CALLS[:3])
    assert waits[0] == 0 and all(later > earlier - 30 and later > 30 for earlier, later in pairwise(waits))


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (error(429, "Quota."), "rate limit"),
        (error(500, "Broken."), "had a fault"),
        ((200, "<html>A proxy's page</html>"), "not a chat completion"),
        ((200, {"choices": []}), "not a chat completion"),
        ((200, {"choices": [{"message": {"content": 7}}]}), "not a chat completion"),
    ],
)
def test_one_bad_call_keeps_the_others_and_a_second_try_does_only_that_one(
    client_of, chat_server, fault, said
):
    chat_server.script = lambda prompt: fault if "3" in prompt else completion("Fine.")
    with pytest.raises(ChatError, match=said):
        client_of().ask(CALLS)
    chat_server.calls.clear()
    chat_server.script = lambda prompt: completion("Fine.")
    assert len(client_of().ask(CALLS)) == 8
    assert chat_server.prompts == ["Say 3."]


def test_a_silent_or_absent_server_ends_the_run_early(client_of, chat_server):
    released = threading.Event()
    chat_server.script = lambda prompt: released.wait(PATIENCE) and completion("Too late.")
    with pytest.raises(ChatError, match="did not answer in time"):
        client_of(timeout=0.2, retries=0, parallel=1).ask(CALLS)
    released.set()
    assert len(chat_server.calls) <= 3
    with pytest.raises(ChatError, match="cannot be reached"):
        client_of(url=f"http://127.0.0.1:{free_port()}/v1", retries=0).ask(CALLS)


@pytest.mark.parametrize("status", [400, 401, 404, 429, 500])
def test_a_key_that_the_server_repeats_is_in_no_error(client_of, chat_server, status):
    chat_server.script = lambda prompt: error(status, f"Bad key {KEY}.")
    with pytest.raises(ChatError) as raised:
        client_of(retries=0).ask(CALLS)
    assert KEY not in "".join(traceback.format_exception(raised.value))
    assert raised.value.__cause__ is raised.value.__context__ is None


def test_a_key_is_in_no_reply_and_goes_to_no_other_server(client_of, chat_server, monkeypatch, tmp_path):
    chat_server.script = lambda prompt: completion(f"You sent {KEY}.")
    assert client_of().ask(CALLS[:1])[0].text == "You sent [key]."
    assert not any(KEY in path.read_text() for path in tmp_path.iterdir())
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    client_of(key="").ask(CALLS[1:2])
    assert KEY not in chat_server.calls[-1]["authorization"] + repr(Endpoint(chat_server.url, KEY))
    with pytest.raises(ValueError, match="password"):
        Endpoint(f"http://user:{KEY}@127.0.0.1/v1")


@pytest.mark.parametrize("cap", [1, 500, 1200, 2000])
def test_a_run_stops_short_of_its_cap_and_goes_on_when_it_is_raised(client_of, chat_server, cap):
    chat_server.script = lambda prompt: completion("Fine.", prompt_tokens=300 // 6)
    calls = [Call("", f"Say {number}.") for number in range(40)]
    client = client_of(cap=cap)
    with pytest.raises(CapReached):
        client.ask(calls)
    assert client.budget.tokens <= cap
    assert len(client_of(cap=client.estimate(calls).enough).ask(calls)) == len(chat_server.calls) == 40


def test_calls_under_way_are_kept_when_a_run_is_stopped(client_of, chat_server):
    client = client_of()

    def stop():
        raise KeyboardInterrupt

    client.check_in = stop
    with pytest.raises(KeyboardInterrupt):
        client.ask(CALLS)
    assert client.estimate(CALLS).cached == len(chat_server.calls) == 4


def test_it_does_without_what_a_server_will_not_take(client_of, chat_server):
    def script(prompt):
        if "max_tokens" in chat_server.calls[-1]:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "response_format" in chat_server.calls[-1]:
            return error(422, "Unsupported fields: response_format")
        return completion("Fine.")

    chat_server.script = script
    assert client_of(ChatModel("tiny", None)).ask([Call("", "Hi.", {"type": "object"})])[0].text == "Fine."
    assert (
        chat_server.calls[-1]["max_completion_tokens"] == 400 and "temperature" not in chat_server.calls[-1]
    )


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (completion(None, refusal="No."), "refused"),
        (completion("", "content_filter"), "refused"),
        (completion("I’m sorry, but I can’t help with that request."), "refused"),
        (completion("I cannot summarize this."), "refused"),
        (completion("**I cannot help with that.**"), "refused"),
        (completion("Let me see.</think>"), "empty"),
        (error(400, "The prompt triggered the content management policy."), "refused"),
        (completion("  \n"), "empty"),
        (completion("<think>Let me see.</think>"), "empty"),
        (completion("The bridge will", "length"), "cut"),
        (completion("<think>Let me", "length"), "cut"),
        (error(400, "This model's maximum context length is 8 tokens."), "too_long"),
    ],
)
def test_what_is_no_answer_is_no_summary(client_of, chat_server, reply, failure):
    chat_server.script = lambda prompt: reply
    (output,) = ChatSummarizer(client_of()).summarize([Request("The bridge will open.")])
    assert (output.text, output.failure) == ("", failure) and output.note


def test_a_quoted_refusal_is_a_summary_and_a_cut_article_gets_a_note(client_of, chat_server):
    system = ChatSummarizer(client_of())
    chat_server.script = lambda prompt: completion("<think>Hm.</think> I cannot help them, the mayor said.")
    (output,) = system.summarize([Request('"I cannot help them," the mayor said.')])
    assert (output.text, output.failure, output.note) == ("I cannot help them, the mayor said.", "", "")
    chat_server.script = lambda prompt: completion("Rain fell.", prompt_tokens=2048)
    assert "may have cut" in system.summarize([Request("Rain fell all day. " * 2000)])[0].note


def test_a_name_sets_the_model_the_sampling_and_the_prompts(chat_server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", chat_server.url)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (prompts := tmp_path / "prompts.toml").write_text('entity = "<article>\\n{article} Only {value}!"')
    system = load(f"chat:llama3:8b,temperature=0.7,seed=3,max_tokens=50,prompts={prompts}")
    assert system.summarize([Request("Ann won. Bo lost.", "entity", "Ann; Bo")])[0].text == "Ann won."
    sent = {"model": "llama3:8b", "temperature": 0.7, "seed": 3, "max_tokens": 50}
    assert sent.items() <= chat_server.calls[0].items() and "Only Ann and Bo!" in chat_server.prompts[0]
    for part in ("model:llama3:8b", "temperature:0.7", "max_tokens:50", "seed:3", "Only {value}!"):
        assert part in system.signature("entity")
    assert chat_server.url not in system.signature("entity")
    for options in ("temperature=hot", "temperature=3", "max_tokens=0", "seed=1", "beams=2"):
        with pytest.raises(ValueError):
            load(f"chat:tiny,{options}")


@pytest.mark.parametrize("prompt", ["No article.", "{article}", "{article} {value} {valeu}"])
def test_a_prompt_that_would_lose_the_request_is_refused(prompt):
    with pytest.raises(ValueError, match="The prompt for 'entity'"):
        check_prompt("entity", prompt)


@given(st.sampled_from(CONTROLS), st.lists(st.sampled_from(["{value}", "{", "\\1", "<|im_end|>", "é", " "])))
def test_an_article_stays_text_in_every_prompt(control, pieces):
    check_prompt(control, PROMPTS[control])
    article = "".join(["A", *pieces])
    prompt = filled(PROMPTS, Request(article, control, "" if control == "none" else "2"))
    assert f"<article>\n{article}\n</article>" in prompt
    assert "<|" not in Call("", prompt).messages[0]["content"]


@pytest.mark.drill
def test_an_instruct_model_on_this_machine(tmp_path):
    backend, name = Local(), "HuggingFaceTB/SmolLM2-135M-Instruct"

    def ask(call, max_tokens):
        return ChatClient(backend, ChatModel(name, max_tokens=max_tokens), FolderCache(tmp_path)).ask([call])[
            0
        ]

    assert "Paris" in ask(Call("", "What is the capital of France?"), 30).text
    assert ask(Call("Summarize this.", ARTICLES[0]["text"]), 3).failure == "cut"
    assert ask(Call("", "Is it raining?", choices=("1", "1 by far", "tie")), 10).text in (
        "1",
        "1 by far",
        "tie",
    )
    assert ask(Call("", "word " * 9000), 10).failure == "too_long"
    with pytest.raises(ChatError, match="no chat template"):
        ChatClient(backend, ChatModel("distilbert/distilgpt2"), FolderCache(tmp_path)).ask(CALLS[:1])
