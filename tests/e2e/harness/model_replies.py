"""Renders one reply of a model, in the words of each API."""

import json
from dataclasses import dataclass

INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 800, 200, 50


@dataclass
class Reply:
    id: str
    text: str = ""
    tool: str = ""  # A tool and its `arguments` take the place of the text.
    arguments: str = ""
    ending: str = ""  # "length" and "refusal" stop it early.


def chat_stream(reply):
    delta = {"content": reply.text}
    finish = {"length": "length", "refusal": "content_filter"}.get(reply.ending, "stop")
    if reply.tool:
        function = {"name": reply.tool, "arguments": reply.arguments}
        call = {"index": 0, "id": reply.id, "type": "function", "function": function}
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


def messages_stream(reply):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}
    stop = {"length": "max_tokens", "refusal": "refusal"}.get(reply.ending, "end_turn")
    if reply.tool:
        block = {"type": "tool_use", "id": f"toolu_{reply.id}", "name": reply.tool, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": reply.arguments}, "tool_use"
    usage = {"input_tokens": INPUT_TOKENS, "cache_read_input_tokens": CACHED_TOKENS}
    message = {"id": f"msg_{reply.id}", "type": "message", "role": "assistant", "content": []}
    return named_events(
        {
            "message_start": {"message": {**message, "model": "m1", "usage": usage}},
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {
                "delta": {"stop_reason": stop},
                "usage": {"output_tokens": OUTPUT_TOKENS},
            },
            "message_stop": {},
        }
    )


def responses_stream(reply):
    item = {"type": "message", "id": f"msg_{reply.id}", "role": "assistant", "content": []}
    whole = {**item, "content": [{"type": "output_text", "text": reply.text}]}
    if reply.tool:
        namespace, _, name = reply.tool.rpartition(".")
        item = {"type": "function_call", "call_id": reply.id, "name": name, "arguments": ""}
        item |= {"namespace": namespace} if namespace else {}
        whole = {**item, "arguments": reply.arguments}
    if reply.tool and not reply.arguments.startswith("{"):  # This tool takes plain text.
        item = {"type": "custom_tool_call", "call_id": reply.id, "name": reply.tool, "input": ""}
        whole = {**item, "input": reply.arguments}
    usage = {
        "input_tokens": INPUT_TOKENS + CACHED_TOKENS,
        "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + CACHED_TOKENS + OUTPUT_TOKENS,
    }
    end = {"id": reply.id, "status": "completed", "usage": usage}
    if reason := {"length": "max_output_tokens", "refusal": "content_filter"}.get(reply.ending):
        end |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    return named_events(
        {
            "response.created": {"response": {"id": reply.id}},
            "response.output_item.added": {"output_index": 0, "item": item},
            "response.output_item.done": {"output_index": 0, "item": whole},
            f"response.{end['status']}": {"response": end},
        }
    )


def named_events(events):
    return [
        f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n"
        for name, fields in events.items()
    ]
