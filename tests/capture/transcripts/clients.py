"""Writes a scripted conversation as each client would record it.

A script's steps start with `user: `, `assistant: `, `edit: ` (a path), `web: ` (a fetched page),
`$ ` (a command), `> ` (its output) or `! ` (its output on failure). Other lines continue a step.
"""

import json
import re
import uuid
from datetime import UTC, datetime, timedelta

STEP = re.compile(r"^(user:|assistant:|edit:|web:|\$|>|!)(?: |$)", re.MULTILINE)


def steps(script):
    """(what, text, output, failed), with each tool's output joined to its call."""
    pieces = STEP.split(script.strip())[1:]
    found = []
    for mark, text in zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True):
        if mark in ">!":
            found[-1] = (*found[-1][:2], text, mark == "!")
        elif mark == "web:":
            found.append(("web", "https://docs.example/page", text, False))
        else:
            found.append((mark.rstrip(":"), text, "", False))
    return found


def moment(number):
    return (datetime(2026, 3, 2, 9, tzinfo=UTC) + timedelta(seconds=number)).isoformat()


def unique(*parts):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(parts)))


def claude_record(role, content, number, session="s1", **extra):
    return {
        "parentUuid": None,
        "isSidechain": False,
        "cwd": "/home/dev/shop",
        "sessionId": session,
        "type": role,
        "message": {"role": role, "content": content},
        "uuid": unique(session, role, number),
        "timestamp": moment(number),
    } | extra


def claude_call(name, arguments, output, number, session="s1", failed=False):
    call = f"toolu_{unique(session, number)}"
    use = {"type": "tool_use", "id": call, "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
    return [
        claude_record("assistant", [use], number, session),
        claude_record("user", [result], number, session),
    ]


def claude_code(script, session="s1"):
    records = [{"type": "file-history-snapshot", "messageId": "m", "snapshot": {}}]
    tools = {"$": ("Bash", "command"), "edit": ("Edit", "file_path"), "web": ("WebFetch", "url")}
    for number, (what, text, output, failed) in enumerate(steps(script)):
        if what in tools:
            name, field = tools[what]
            shown = f"Exit code 1\n{output}" if failed else output
            records += claude_call(name, {field: text}, shown, number, session, failed)
        else:
            content = text if what == "user" else [{"type": "text", "text": text}]
            records.append(claude_record(what, content, number, session))
    return records


def codex_record(envelope, number, **payload):
    return {"timestamp": moment(number), "type": envelope, "payload": payload}


def codex_message(role, text, number):
    content = [{"type": "output_text" if role == "assistant" else "input_text", "text": text}]
    return codex_record("response_item", number, type="message", role=role, content=content)


def codex_call(name, arguments, output, number):
    call = {"call_id": f"call_{number}"}
    asked = {"name": name, "arguments": json.dumps(arguments)}
    return [
        codex_record("response_item", number, type="function_call", **asked, **call),
        codex_record("response_item", number, type="function_call_output", output=output, **call),
    ]


def codex(script, session="s1", **meta):
    records = [codex_record("session_meta", 0, id=session, cwd="/home/dev/shop", **meta)]
    tools = {
        "$": ("exec_command", "cmd"),
        "edit": ("apply_patch", "input"),
        "web": ("fetch", "url"),
    }
    for number, (what, text, output, failed) in enumerate(steps(script)):
        if what in tools:
            name, field = tools[what]
            shown = (
                f"Wall time: 0.1 seconds\nProcess exited with code {failed:d}\nOutput:\n{output}"
            )
            records += codex_call(name, {field: text}, shown, number)
        else:
            kind = "user_message" if what == "user" else "agent_message"
            records.append(codex_message(what, text, number))
            records.append(codex_record("event_msg", number + 0.002, type=kind, message=text))
    return records


def gemini_cli(script, session="s1", **meta):
    records = [{"sessionId": session, "projectHash": "0f", "startTime": moment(0), **meta}]
    tools = {
        "$": ("run_shell_command", "command"),
        "edit": ("replace", "file_path"),
        "web": ("web_fetch", "prompt"),
    }
    for number, (what, text, output, failed) in enumerate(steps(script)):
        message = {"id": unique(session, number), "timestamp": moment(number), "type": "gemini"}
        if what in tools:
            name, field = tools[what]
            shown = f"Output: {output}" + "\nExit Code: 1" * failed + "\nProcess Group PGID: 7"
            shown = f"<untrusted_context>\n{shown}\n</untrusted_context>"
            result = [{"functionResponse": {"response": {"output": shown}}}]
            call = {"id": f"{name}-{number}", "name": name, "args": {field: text}}
            message |= {
                "content": "",
                "toolCalls": [call | {"status": "success", "result": result}],
            }
        else:
            message |= {"type": "user" if what == "user" else "gemini", "content": text}
        records.append(message)
    return records


def copilot_record(what, number, session="s1", **data):
    return {
        "type": what,
        "data": data,
        "id": unique(session, what, number),
        "timestamp": moment(number),
    }


def copilot_cli(script, session="s1"):
    context = {"cwd": "/home/dev/shop"}
    records = [copilot_record("session.start", 0, session, sessionId=session, context=context)]
    tools = {"$": ("bash", "command"), "edit": ("edit", "path"), "web": ("web_fetch", "url")}
    for number, (what, text, output, failed) in enumerate(steps(script)):
        if what in tools:
            name, field = tools[what]
            ending = f"\n<shellId: 0 completed with exit code {failed:d}>" * (what == "$")
            call = {"number": number, "session": session, "toolCallId": f"call_{number}"}
            result = {"success": True, "result": {"content": output + ending}}
            records += [
                copilot_record(
                    "tool.execution_start", **call, toolName=name, arguments={field: text}
                ),
                copilot_record("tool.execution_complete", **call, **result),
            ]
        else:
            records.append(copilot_record(f"{what}.message", number, session, content=text))
    return records


CLIENTS = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini-cli": gemini_cli,
    "copilot-cli": copilot_cli,
}


def as_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def as_document(records, **layout):
    return json.dumps(records[0] | {"messages": records[1:]}, ensure_ascii=False, **layout)
