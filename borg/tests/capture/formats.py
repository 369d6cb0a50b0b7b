"""Writes commands as each agent's saved run."""

import json

from borg.tests.capture.scripts import PROJECT


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def claude_text(step):
    return f"Exit code {step.status}\n{step.output}" if step.status else step.output


def claude_code(steps, session="s1", prompt="Start the app", day="2026-01-01"):
    common = {"sessionId": session, "cwd": steps[0].cwd, "timestamp": f"{day}T10:00:00Z"}
    records = [{"type": "summary"}, {**common, "type": "user", "message": {"content": prompt}}]
    for n, step in enumerate(steps):
        call = step.call or f"t{n}"
        use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": step.command}}
        result = {"type": "tool_result", "tool_use_id": call, "is_error": bool(step.status)}
        records.append({**common, "type": "assistant", "message": {"content": [use]}})
        records.append({**common, "type": "user", "message": {"content": [result | {"content": claude_text(step)}]}})
    return lines(records)


def codex(steps, session="s1"):
    """Every command is slow, and ends in a later call."""
    items = []
    for n, step in enumerate(steps):
        for name, arguments, state, output in (
            ("exec_command", {"cmd": step.command}, f"running with session ID {n}", step.output[:5]),
            ("write_stdin", {"session_id": n}, f"exited with code {step.status}", step.output[5:]),
        ):
            text = f"Chunk ID: a1\nWall time: 1 seconds\nProcess {state}\nOutput:\n{output}"
            call = {"call_id": f"{name}{n}"}
            items.append(call | {"type": "function_call", "name": name, "arguments": json.dumps(arguments)})
            items.append(call | {"type": "function_call_output", "output": text})
    meta = {"type": "session_meta", "payload": {"id": session, "cwd": PROJECT}}
    return lines([meta, *({"type": "response_item", "payload": item} for item in items)])


def codex_code_mode(steps):
    items = [
        {"type": "CommandExecution", "id": f"e{n}", "command": ["bash", "-lc", step.command]}
        | {"exit_code": step.status, "aggregated_output": step.output}
        for n, step in enumerate(steps)
    ]
    events = [{"type": "event_msg", "payload": {"type": "item_completed", "item": item}} for item in items]
    return lines([{"type": "session_meta", "payload": {"id": "s1", "cwd": PROJECT}}, *events])


def gemini_messages(steps):
    for n, step in enumerate(steps):
        output = f"Output: {step.output}\n" + (f"Exit Code: {step.status}" if step.status else "")
        call = {"id": f"c{n}", "name": "run_shell_command", "args": {"command": step.command}, "status": "success"}
        result = [{"functionResponse": {"response": {"output": output}}}]
        yield {"id": f"m{n}", "type": "gemini", "toolCalls": [call | {"result": result}]}


def gemini(steps):
    twice = [copy for message in gemini_messages(steps) for copy in (message, message, {"$set": {"summary": "x"}})]
    return lines([{"sessionId": "s1", "projectHash": "ab"}, *twice])


def gemini_document(steps):
    return json.dumps({"sessionId": "s1", "projectHash": "ab", "messages": list(gemini_messages(steps))}, indent=2)


def atif(steps, session="s1"):
    turns = [
        {
            "source": "agent",
            "tool_calls": [{"tool_call_id": f"t{n}", "function_name": "Bash", "arguments": {"command": step.command}}],
            "observation": {"results": [{"content": claude_text(step)}]},
        }
        for n, step in enumerate(steps)
    ]
    agent = {"name": "claude-code", "extra": {"cwds": [PROJECT]}}
    return json.dumps({"schema_version": "ATIF-v1.7", "session_id": session, "agent": agent, "steps": turns}, indent=2)


def swe_agent(steps):
    return json.dumps({"trajectory": [{"action": step.command, "observation": step.output} for step in steps]})


def mini_swe_agent(steps):
    messages = []
    for step in steps:
        result = f"<returncode>{step.status}</returncode>\n<output>\n{step.output}</output>"
        messages += [
            {"role": "assistant", "content": f"```bash\n{step.command}\n```"},
            {"role": "user", "content": result},
        ]
    return json.dumps(
        {"info": {"mini_version": "1.15.0"}, "messages": messages, "trajectory_format": "mini-swe-agent-1"}
    )


def mini_swe_agent_2(steps):
    messages = []
    for step in steps:
        messages.append({"role": "assistant", "content": None, "extra": {"actions": [{"command": step.command}]}})
        messages.append({"role": "tool", "extra": {"returncode": step.status, "raw_output": step.output}})
    return json.dumps({"messages": messages, "trajectory_format": "mini-swe-agent-1.1"})


def openhands(steps):
    events = []
    for n, step in enumerate(steps):
        seen = {"observation": "run", "content": step.output, "extras": {"metadata": {"exit_code": step.status}}}
        events.append({"id": 2 * n, "source": "agent", "action": "run", "args": {"command": step.command}})
        events.append({"id": 2 * n + 1, "source": "agent", "cause": 2 * n} | seen)
    return json.dumps(events)


def openhands_output(steps):
    return lines([{"instance_id": "acme__shop-1", "history": json.loads(openhands(steps))}])


def openai_chat(steps):
    yield {"role": "user", "content": "Start the app"}
    for n, step in enumerate(steps):
        function = {"name": "run_command", "arguments": json.dumps({"command": step.command})}
        yield {"role": "assistant", "content": None, "tool_calls": [{"id": f"c{n}", "function": function}]}
        result = json.dumps({"output": step.output, "exit_code": step.status})
        yield {"role": "tool", "tool_call_id": f"c{n}", "content": result}


def openai_messages(steps):
    return json.dumps(list(openai_chat(steps)), indent=2)


def openai_message_lines(steps):
    return lines(openai_chat(steps))


def openai_responses(steps):
    items = []
    for n, step in enumerate(steps):
        arguments = json.dumps({"command": step.command})
        items.append({"type": "function_call", "call_id": f"c{n}", "name": "shell", "arguments": arguments})
        items.append({"type": "function_call_output", "call_id": f"c{n}", "output": claude_text(step)})
    return json.dumps(items)


def anthropic_messages(steps):
    records = map(json.loads, claude_code(steps).splitlines()[1:])
    return json.dumps({"model": "m", "messages": [{"role": r["type"], **r["message"]} for r in records]})


ALL = (
    claude_code, codex, codex_code_mode, gemini, gemini_document, atif, swe_agent, mini_swe_agent, mini_swe_agent_2,
    openhands, openhands_output, openai_messages, openai_message_lines, openai_responses, anthropic_messages,
)  # fmt: skip
