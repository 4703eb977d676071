"""Models the ways in which providers fail, in the words of each API."""

import json
import random

from harness.model_replies import named_events

WORDS = "as scripted"

# Each fault in a stream has Anthropic's type, OpenAI's code, and OpenRouter's status.
STREAM_ERRORS = {
    "overloaded": ("overloaded_error", "server_is_overloaded", 503),
    "limited": ("rate_limit_error", "rate_limit_exceeded", 429),
    "quota": ("billing_error", "insufficient_quota", 402),
    "invalid": ("invalid_request_error", "invalid_prompt", 400),
}

# These faults are transient, and are steps of a script. Those in PAID come after the model has
# begun.
FREE = ("429", "500", "503", "529", "drop", "early:overloaded", "early:limited")
PAID = ("cut", "cut:late", "late:overloaded", "late:limited")


def error_events(path, name):
    anthropic, openai, status = STREAM_ERRORS[name]
    if "/messages" in path:
        return named_events({"error": {"error": {"type": anthropic, "message": WORDS}}})
    if "/responses" in path:
        error = {"code": openai, "message": WORDS}
        failed = {"id": "failed", "status": "failed", "error": error, "usage": None}
        return named_events({"error": {"error": error}, "response.failed": {"response": failed}})
    choice = {"index": 0, "delta": {"content": ""}, "finish_reason": "error"}
    chunk = {"error": {"code": status, "message": WORDS}, "choices": [choice]}
    return [f"data: {json.dumps(chunk)}\n\n"]


def spoiled(step, path, events):
    """Returns the events of a reply, as the step's fault leaves them."""
    kind, _, name = step.partition(":")
    # A chat stream's first event has output already. The others have theirs by the third.
    opening, with_output = ([], events[:1]) if "/chat" in path else (events[:1], events[:3])
    if kind == "early":
        return opening + error_events(path, name)
    if kind == "late":
        return with_output + error_events(path, name)
    if kind == "cut":
        return with_output if name == "late" else events[:1]
    return events


def storm(seed, faults, calls):
    """Spreads the faults over so many calls. Returns those that each call meets first."""
    shuffled = random.Random(seed).sample(faults, len(faults))
    return [shuffled[call::calls] for call in range(calls)]
