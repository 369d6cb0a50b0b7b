"""A model on loopback that makes the tool calls it was given, one a turn, in each vendor's wire format."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def anthropic(call_id, call):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["args"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(call_id, call):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call and "input" in call:
        item = {"type": "custom_tool_call", "call_id": call_id, **call}
    elif call:
        item = {"type": "function_call", "call_id": call_id, "arguments": json.dumps(call.pop("args")), **call}
    return [
        {"type": "response.created", "response": {"id": call_id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": call_id}},
    ]


def google(call_id, call):
    part = {"functionCall": call} if call else {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def chat_completions(call_id, call):
    delta = {"role": "assistant", "content": "Done."}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["args"])}
        tool_call = {"index": 0, "id": call_id, "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [tool_call]}
    chunk = {"id": call_id, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    return [chunk | {"choices": [{"index": 0, "delta": delta}]}, chunk | {"choices": [last], "usage": usage}]


FORMATS = {
    "/v1/messages": anthropic,
    "/v1/responses": openai,
    "/v1/chat/completions": chat_completions,
    ":streamGenerateContent": google,
}


class ScriptedModel(ThreadingHTTPServer):
    """`turns` keeps the requests of the conversation itself, which are those that offer tools."""

    def __init__(self, port, calls):
        super().__init__(("127.0.0.1", port), Handler)
        self.calls, self.turns = list(calls), []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request):
        """A call with "unless" is passed over once the request holds that text."""
        self.turns.append(request)
        while self.calls:
            call = self.calls.pop(0)
            if "unless" not in call or call.pop("unless") not in json.dumps(request):
                return call
        return None


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        answer = next((answer for ending, answer in FORMATS.items() if path.endswith(ending)), None)
        if not answer:
            self.send_error(404)
            return
        # In Codex's code mode, the tools are an item of the input.
        offers_tools = request.get("tools") or any(
            i.get("type") == "additional_tools" for i in request.get("input", [])
        )
        call = self.server.next_call(request) if offers_tools else None
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in answer(f"call_{uuid.uuid4().hex}", call):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass
