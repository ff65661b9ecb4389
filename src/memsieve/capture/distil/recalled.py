"""What Memsieve itself told an agent. A stored copy of it would be out of forgetting's reach."""

import re
from collections.abc import Iterable

from memsieve.firewall.gate import Gate
from memsieve.text.quotations import FORGOTTEN, without
from memsieve.worktree.instructions.own_section import without_section

LEFT_OUT = "[memory left out]"

_PACK = re.compile(
    r"(?:<|&lt;|\\u003c)memsieve-pack(?: |>|&gt;).*?"
    r"(?:(?:<|&lt;|\\u003c)\\?/memsieve-pack[^>\n]{0,40}>|\Z)",
    re.DOTALL,
)
_MEMORY_ID = re.compile(r"(?<![\da-f_])mem_[0-9a-f]{12}\b")
_PACK_LINE = re.compile(r"^.* \[mem_[0-9a-f]{12}; .*$", re.MULTILINE)
_VERDICT = re.compile(r'"memory_id\\?":\s*\\?"mem_[0-9a-f]{12}')
_TOOLS = (
    "get_trusted_context|audit_context|remember|forget_memory|improve_rules|list_coding_rules"
    "|report_outcome|get_rules|search_rules|get_agent_config|get_my_context"
)
# The server's name is the user's choice, and each client joins it to the tool's in its own way.
_OWN_TOOL = re.compile(rf"(?:(?>[\w.-]*memsieve)[\w.-]*|(?:[\w.-]+[_./])?(?:{_TOOLS}))(?=\n|\(|\Z)")
_OWN_CALL_IN_CODE = re.compile(rf"memsieve\w{{0,100}}?_(?:{_TOOLS})\(")
_OWN_COMMAND = re.compile(
    r"(?<![\w.-])memsieve(?:\.exe)? +"
    r"(remember|pack|audit|list|why|review|rules|improve|export|forget|erase|hook)\b"
)
_ITEM_IN_JSON = re.compile(r"\\n- ((?:[^\\]|\\[^n]){12,600}?) \[mem_")
_MOST_REMEMBERED = 200
_SHORTEST_ECHO_CHARS = 16


def own_call(call: str) -> str | None:
    """The name, without arguments, of a tool call or command line that is Memsieve's own."""
    if command := _OWN_COMMAND.search(call):
        return f"memsieve {command[1]}"
    tool = _OWN_TOOL.match(call) or _OWN_CALL_IN_CODE.search(call)
    return tool[0].rstrip("(") if tool else None


def without_recalled(text: str) -> str:
    if "memsieve" in text:
        text = _PACK.sub("", without_section(text))
    if "mem_" in text:
        text = LEFT_OUT if _VERDICT.search(text) else _PACK_LINE.sub(LEFT_OUT, text)
    return text


def ids_in(record: str) -> list[str]:
    return [*dict.fromkeys(_MEMORY_ID.findall(record))][-_MOST_REMEMBERED:]


class Recalled:
    """The memories that one conversation was shown, so that its echoes of them are not kept."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._ids: dict[str, None] = {}
        self._texts: dict[str, None] = {}

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(self._ids)

    def notice(self, record: str) -> None:
        """`record` is JSON as the client wrote it, since packs turn up in records of any type."""
        if "mem_" in record:
            self._learn(each.replace('\\"', '"') for each in _ITEM_IN_JSON.findall(record))
            self.recall(_MEMORY_ID.findall(record))

    def recall(self, ids: Iterable[str]) -> None:
        if new := [each for each in ids if each not in self._ids][-_MOST_REMEMBERED:]:
            self._ids = dict.fromkeys([*self._ids, *new][-_MOST_REMEMBERED:])
            with self._gate.reading() as reading:
                self._learn(memory.text for memory in reading.memories(set(new)))

    def without_echoes(self, text: str) -> str:
        lowered = text.lower() if self._texts else ""
        for told in self._texts:
            if told.rstrip(".。").lower() in lowered:
                text = LEFT_OUT.join(without(text, told).split(FORGOTTEN))
        return text

    def _learn(self, texts: Iterable[str]) -> None:
        telling = [text for text in texts if len(text) >= _SHORTEST_ECHO_CHARS]
        self._texts = dict.fromkeys([*self._texts, *telling][-2 * _MOST_REMEMBERED :])
