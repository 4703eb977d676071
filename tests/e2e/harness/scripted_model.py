"""A model server on loopback that follows a script: one step a request, and the last repeats.

ok            answers with ANSWER
say:TEXT      answers with TEXT
sh:COMMAND    calls the shell tool
length        answers, and says that it reached its output limit
hang          never answers
cut           breaks off in the middle of its answer
pause         stops in the middle of its answer, until `resume` is set
quota         says that the account has no credit left
401, ...      fails with that status

It speaks OpenAI's chat completions and, for `ok` alone, OpenAI's responses and Anthropic's
messages.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# With U+2028 on purpose: pi leaves it unescaped, so its lines must be split on LF only.
ANSWER = "All\u2028done."
INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 800, 200, 50


def chat_stream(step):
    delta, finish = {"content": ANSWER}, "length" if step == "length" else "stop"
    if step.startswith("say:"):
        delta = {"content": step.removeprefix("say:")}
    elif step.startswith("sh:"):
        function = {"name": "bash", "arguments": json.dumps({"command": step.removeprefix("sh:")})}
        call = {"index": 0, "id": "call", "type": "function", "function": function}
        delta, finish = {"tool_calls": [call]}, "tool_calls"
    usage = {
        "prompt_tokens": INPUT_TOKENS + CACHED_TOKENS,
        "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "completion_tokens": OUTPUT_TOKENS,
    }
    chunks = [
        {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
    ]
    return [f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"]]


def messages_stream():
    usage = {"input_tokens": INPUT_TOKENS, "cache_read_input_tokens": CACHED_TOKENS}
    events = {
        "message_start": {"message": {"id": "m", "role": "assistant", "usage": usage}},
        "content_block_start": {"index": 0, "content_block": {"type": "text", "text": ""}},
        "content_block_delta": {"index": 0, "delta": {"type": "text_delta", "text": ANSWER}},
        "content_block_stop": {"index": 0},
        "message_delta": {
            "delta": {"stop_reason": "end_turn"},
            "usage": {"output_tokens": OUTPUT_TOKENS},
        },
        "message_stop": {},
    }
    return named_events(events)


def responses_stream():
    item = {"type": "message", "id": "m", "role": "assistant", "content": []}
    usage = {
        "input_tokens": INPUT_TOKENS + CACHED_TOKENS,
        "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "output_tokens": OUTPUT_TOKENS,
    }
    whole = {**item, "content": [{"type": "output_text", "text": ANSWER}]}
    return named_events(
        {
            "response.created": {"response": {"id": "r"}},
            "response.output_item.added": {"output_index": 0, "item": item},
            "response.output_item.done": {"output_index": 0, "item": whole},
            "response.completed": {"response": {"id": "r", "status": "completed", "usage": usage}},
        }
    )


def named_events(events):
    return [
        f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n"
        for name, fields in events.items()
    ]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = self.server.take_step(self)
        if step == "hang":
            self.server.closing.wait()
        elif step == "quota":
            self.fail(429, type="insufficient_quota", code="insufficient_quota")
        elif step.isdigit():
            self.fail(int(step))
        elif "/messages" in self.path:
            self.stream(step, *messages_stream())
        elif "/responses" in self.path:
            self.stream(step, *responses_stream())
        else:
            self.stream(step, *chat_stream(step))

    def do_GET(self):
        """Lets it stand in for any web server."""
        self.server.take_step(self)
        self.reply(200, "text/plain", "a page")

    def stream(self, step, first, *rest):
        self.reply(200, "text/event-stream", first)
        if step == "pause":
            self.server.paused.set()
            self.server.resume.wait()
        if step != "cut":
            self.wfile.write("".join(rest).encode())

    def fail(self, status, **details):
        error = {"error": {"message": "as scripted", **details}}
        self.reply(status, "application/json", json.dumps(error))

    def reply(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        if status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, address="127.0.0.1", port=0):
        super().__init__((address, port), Handler)
        self.url = f"http://{address}:{self.server_port}"
        self.steps = ["ok"]
        self.requests = []  # Each has `path`, `headers` and `body`.
        self.paused, self.resume, self.closing = (threading.Event() for _ in range(3))
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def take_step(self, request):
        self.requests.append(request)
        return self.steps[min(len(self.requests), len(self.steps)) - 1]

    def said(self, *roles, request=0):
        """The texts of these roles' messages in one request."""
        contents = [
            m["content"] for m in self.requests[request].body["messages"] if m["role"] in roles
        ]
        return [c if isinstance(c, str) else "".join(p["text"] for p in c) for c in contents]

    def close(self):
        self.closing.set()
        self.resume.set()
        self.shutdown()
        self.server_close()
