"""Clients file much under the user's role that the user did not write."""

import re
from collections.abc import Iterable

from memsieve.capture.formats.transcripts.steps import StepKind

_INJECTED_TAGS = (
    "system[-_]reminder|system|user[-_]instructions|INSTRUCTIONS|[a-z]+[-_]context"
    "|local-command-[a-z]+|command-(?:message|contents)|bash-std(?:out|err)|ide_[a-z_]+"
    "|user-prompt-submit-hook|hook_[a-z_]+|[a-z]+[-_]notification|teammate-message"
    "|turn_aborted|user_action|user_shell_command|skill|state_snapshot|image"
    "|[a-z]+[_ ]instructions?"
)
_OPENING = re.compile(rf"<({_INJECTED_TAGS})(?: [^<>\n]{{0,300}})?>")
_ONE_ELEMENT = re.compile(r"\s*<([a-z]+[-_][\w-]++)[^<>]*>.*</\1>\s*", re.DOTALL)
_INJECTED_MESSAGE = re.compile(
    r"\s*(?:# AGENTS\.md instructions|Caveat: The messages below were generated"
    r"|This session is being continued from|\[Request interrupted|Base directory for this skill"
    r"|\w+ hook (?:feedback|additional context|blocking error)|This is the Gemini CLI\."
    r"|Another language model started to solve|System: Please continue"
    r"|Contents of \S+\.md\b|Here is the user's editor context|Memsieve:)"
)
_NOTIFICATION = re.compile(
    r"\s*<task-notification>.*</task-notification>\n[^\n]*\.output\s*\Z", re.S
)
_REFERENCED_FILES = re.compile(r"--- (?:Content from referenced files|Context from:).*", re.DOTALL)
_EDITOR_CONTEXT = re.compile(
    r"\A\s*# (?:Context from my IDE|Files mentioned by the user).*## My request[^\n:]*:", re.DOTALL
)
_COMMAND = re.compile(r"<(command-name|command-args|bash-input)>([^<]*)")
_MEMORY_INPUT = re.compile(r"\s*<user-memory-input>(.*)</user-memory-input>\s*", re.DOTALL)


def typed_by_user(parts: Iterable[str]) -> tuple[StepKind, str]:
    """What is left of a message's parts without the client's additions. It may be nothing."""
    typed = []
    for whole in parts:
        if _NOTIFICATION.match(whole):
            continue  # Claude Code adds a line of its own after the closing tag.
        part = _without_injected(_EDITOR_CONTEXT.sub("", whole))
        if part.lstrip().startswith(("<command-", "<bash-input>")):
            return StepKind.CLIENT, " ".join(text.strip() for _, text in _COMMAND.findall(part))
        if note := _MEMORY_INPUT.fullmatch(part):
            typed.append(f"Remember: {note[1].strip()}")
        elif not _INJECTED_MESSAGE.match(part) and not _ONE_ELEMENT.fullmatch(part):
            part, has_files = _REFERENCED_FILES.subn("", part)
            typed.append(part.strip())
            if has_files:
                break
    return StepKind.USER, "\n\n".join(filter(None, typed))


def without_reminders(output: str) -> str:
    return re.sub(r"<system-reminder>.*?(?:</system-reminder>|\Z)", "", output, flags=re.DOTALL)


def _without_injected(text: str) -> str:
    """Up to the last closing tag, since injected text may itself hold one."""
    kept, position = [], 0
    while opening := _OPENING.search(text, position):
        tag = f"</{opening[1]}>"
        start = opening.end()
        first = text.find(tag, start)
        if first < 0:
            opens_a_line = text[: opening.start()].rstrip(" ")[-1:] in ("", "\n")
            kept.append(text[position : opening.start() if opens_a_line else len(text)])
            return "".join(kept)
        following = text.find(opening[0], first)
        kept.append(text[position : opening.start()])
        position = text.rfind(tag, start, following if following >= 0 else None) + len(tag)
    return "".join([*kept, text[position:]])
