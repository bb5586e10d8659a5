"""A scripted server that speaks OpenAI's chat API, on this machine."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-not-a-real-key-0123456789"


def completion(content, finish_reason="stop", prompt_tokens=None, **message):
    """What a script returns for an ordinary reply."""
    choice = {"index": 0, "message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 10}
    return 200, {"model": "tiny-2025", "choices": [choice | {"finish_reason": finish_reason}], "usage": usage}


def error(status, message, **headers):
    return status, {"error": {"message": message}}, {"retry-after-ms": "1"} | headers


def first_sentence(prompt):
    return completion(re.search(r"<article>\n(.*?[.!?])", prompt, re.DOTALL)[1])


def material(prompt):
    """The data of a judge's prompt."""
    return json.JSONDecoder().raw_decode(prompt, prompt.index('{\n "'))[0]


def judging(answer):
    """A script for a judge. `answer` gets the data, and the summary that a question is about or None."""

    def script(prompt):
        data, answers = material(prompt), {}
        for name, title in re.findall(r"^(Q\d+)\. ([^:]*):", prompt, re.MULTILINE):
            about = re.search(r"summary \d+$", title)
            answers[name] = {
                "reason": f"Because of {title}.",
                "answer": answer(data, about and data[about[0]]),
            }
        return completion(json.dumps(answers))

    return script


class ScriptedChat(ThreadingHTTPServer):
    """`script` is given each call's prompt, and returns a status, a body and perhaps headers."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = first_sentence
        # Each call's body, with its `authorization` and the time `at` which it came.
        self.calls = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def prompts(self):
        return [call["messages"][-1]["content"] for call in self.calls]

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A client that has timed out has hung up."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/v1/models":
            self.reply(200, {"object": "list", "data": [{"id": "tiny"}, {"id": "llama3:8b"}]})
        else:
            self.reply(*error(404, "No such page."))

    def do_POST(self):
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append(
            call | {"authorization": self.headers["Authorization"], "at": time.monotonic()}
        )
        prompt = call["messages"][-1]["content"]
        status, body, *headers = self.server.script(prompt)
        if isinstance(body, dict) and body.get("usage", {}).get("prompt_tokens", 0) is None:
            body["usage"]["prompt_tokens"] = len(prompt) // 4
        self.reply(status, body, *headers)

    def reply(self, status, body, headers=None):
        content = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **(headers or {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
