"""A model server on loopback that follows a script: one step a request, and the last repeats.

ok            answers with ANSWER
say:TEXT      answers with TEXT
sh:COMMAND    calls the shell tool
tool:T JSON   calls the tool T, which in OpenAI's responses may be NAMESPACE.NAME
length        answers, and says that it reached its output limit
refusal       answers, and says that its safeguards stopped it
hang          never answers
drop          closes the connection without an answer
cut           breaks off after its first event, and cut:late after some output
early:FAULT   sends an error event before any output, and late:FAULT after some
too-large     says that the request is larger than its whole rate limit
pause         stops in the middle of its answer, until `resume` is set
quota         says that the account has no credit left
401, ...      fails with that status

`faults` lists, for each step, failing steps to go through first. See model_faults.py.

It speaks OpenAI's chat completions and responses, and Anthropic's messages.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.model_faults import WORDS, spoiled
from harness.model_replies import Reply, chat_stream, messages_stream, responses_stream

# The answer has U+2028 on purpose: agents leave it unescaped, so their lines must be split on LF
# only.
ANSWER = "All\u2028done."


# This maps each agent's shell tool to the name of its argument.
SHELLS = {"bash": "command", "Bash": "command", "exec_command": "cmd"}


def reply_for(step, call, request):
    kind, _, rest = step.partition(":")
    if kind == "sh":
        offered = json.dumps(request.get("tools"))
        tool = next((name for name in SHELLS if f'"name": "{name}"' in offered), "bash")
        key = SHELLS[tool]
        return Reply(call, tool=tool, arguments=json.dumps({key: rest}))
    if kind == "tool":
        tool, _, arguments = rest.partition(" ")
        return Reply(call, tool=tool, arguments=arguments)
    return Reply(call, text=rest if kind == "say" else ANSWER, ending=kind)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "/count_tokens" in self.path:
            self.server.token_counts += 1
            self.reply(200, "application/json", '{"input_tokens": 1000}')
            return
        fault = self.server.take_fault()
        step = fault or self.server.take_step(self)
        if callable(step):  # It gets the request, and answers it.
            step(self)
        elif step == "hang":
            self.server.closing.wait()
        elif step == "quota":
            self.fail(429, type="insufficient_quota", code="insufficient_quota")
        elif step == "drop":
            self.close_connection = True
        elif step == "too-large":
            said = "Request too large for m1 on tokens per min (TPM): Limit 30000, Requested 45000."
            self.fail(429, message=said, code="rate_limit_exceeded")
        elif step.isdigit():
            self.fail(int(step))
        else:
            meant = self.server.step_at(len(self.server.requests) + 1) if fault else step
            reply = reply_for(meant, f"call{len(self.server.requests)}", self.body)
            self.stream(step, *spoiled(step, self.path, self.in_its_api(reply)))

    def in_its_api(self, reply):
        if "/messages" in self.path:
            return messages_stream(reply)
        return responses_stream(reply) if "/responses" in self.path else chat_stream(reply)

    def do_GET(self):
        """Lets the model stand in for any web server."""
        self.server.take_step(self)
        self.reply(200, "text/plain", "a page")

    def stream(self, step, first, *rest):
        self.reply(200, "text/event-stream", first)
        if step == "pause":
            self.server.paused.set()
            self.server.resume.wait()
        self.wfile.write("".join(rest).encode())

    def fail(self, status, **details):
        error = {"error": {"message": WORDS, **details}}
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
    request_queue_size = 128

    def __init__(self, address="127.0.0.1", port=0):
        super().__init__((address, port), Handler)
        self.url = f"http://{address}:{self.server_port}"
        self.steps = ["ok"]
        self.requests = []  # Each has `path`, `headers` and `body`.
        self.faults, self.faults_met = [], []
        self.token_counts = 0  # Requests to count tokens take no step, and are not in `requests`.
        self.paused, self.resume, self.closing = (threading.Event() for _ in range(3))
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def take_fault(self):
        """Returns the fault that comes before the next step, if one does."""
        if len(self.requests) >= len(self.faults) or not self.faults[len(self.requests)]:
            return None
        self.faults_met.append(self.faults[len(self.requests)].pop(0))
        return self.faults_met[-1]

    def take_step(self, request):
        self.requests.append(request)
        return self.step_at(len(self.requests))

    def step_at(self, number):
        return self.steps[min(number, len(self.steps)) - 1]

    def _messages(self, roles, request):
        """Returns the texts in each message of these roles."""
        body = self.requests[request].body
        messages = [{"role": "system", "content": body["system"]}] if "system" in body else []
        messages += body.get("messages") or body["input"]
        contents = [m.get("content") or "" for m in messages if m.get("role") in roles]
        return [[c] if isinstance(c, str) else [p.get("text", "") for p in c] for c in contents]

    def said(self, *roles, request=0):
        """Returns the text of each message of these roles in one request."""
        return ["".join(texts) for texts in self._messages(roles, request)]

    def prompt(self, request=0):
        """Returns the user's last words, without the context that an agent puts before them."""
        return self._messages(["user"], request)[-1][-1]

    def close(self):
        self.closing.set()
        self.resume.set()
        self.shutdown()
        self.server_close()
