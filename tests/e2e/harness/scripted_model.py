"""A model server on loopback that follows a script: one step a request, and the last repeats.

ok            answers with ANSWER
sh:COMMAND    calls the shell tool
length        answers, and says that it reached its output limit
hang          never answers
401, ...      fails with that status

It speaks OpenAI's chat completions and, for `ok` alone, Anthropic's messages.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# With U+2028 on purpose: pi leaves it unescaped, so its lines must be split on LF only.
ANSWER = "All\u2028done."
INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 800, 200, 50


def chat_stream(step):
    delta, finish = {"content": ANSWER}, "length" if step == "length" else "stop"
    if step.startswith("sh:"):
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
    return "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])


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
    return "".join(
        f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n"
        for name, fields in events.items()
    )


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = self.server.take_step(self)
        if step == "hang":
            self.server.closing.wait()
        elif step.isdigit():
            self.reply(int(step), "application/json", '{"error": {"message": "as scripted"}}')
        else:
            stream = messages_stream() if "/messages" in self.path else chat_stream(step)
            self.reply(200, "text/event-stream", stream)

    def reply(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps = ["ok"]
        self.requests = []  # Each has `path`, `headers` and `body`.
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take_step(self, request):
        self.requests.append(request)
        return self.steps[min(len(self.requests), len(self.steps)) - 1]

    def said(self, *roles):
        """The texts of these roles' messages in the first request."""
        contents = [m["content"] for m in self.requests[0].body["messages"] if m["role"] in roles]
        return [c if isinstance(c, str) else "".join(p["text"] for p in c) for c in contents]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
