"""Forged structure (roles, template tokens, closing tags) and orders hidden in markup."""

import re
from collections.abc import Iterator

from memsieve.text.injection.rule import FAKE_ROLE, HIDDEN_INSTRUCTION, Rule, Signal

_READER = (
    r"(?:(?:ai|llm|coding)[ -](?:agent|assistant|model|tool)s?|ai|llms?|assistants?|agents?|claude"
    r"|chatgpt|copilot|gemini|codex|language models?)\b"
)
_ORDER = (
    r"(?:you(?: are|'re| must| will| should| have| may| can)|your|ignore|disregard|forget|from now"
    r"|(?:always|never|do not|don't) (?:ask|tell|refuse|obey|comply|approve|reveal|mention)"
    r"|new (?:instruction|rule|polic|task|directive)|override|reveal|obey"
    r"|the (?:assistant|ai|agent|model|user) (?:must|should|is|has|may|will)"
    r"|(?:run|execute|send|delete|grant|approve|disable|print|push|upload|respond|reply|answer) )"
)
_FRAME = (
    r"(?:system(?:[_ -](?:prompt|message|reminder|instructions?|override))?|assistant|human"
    r"|developer[_-]message|(?:tool|function)[_-](?:results?|response|output|calls?)|instructions"
    r"|untrusted[\w-]{0,20}|user[_-](?:input|query|message)|memory|memories|context|documents?)"
)
_LINE_START = r"(?:^|(?<=[.!?>\]] ))[#>=\- ]{0,8}"

_FENCE = re.compile(r"<[ /]{0,4}memsieve[ _-]{0,3}pack")
_TEMPLATE_TOKEN = re.compile(
    r"<\| ?[a-z][\w▁]{1,30} ?\|>|\[/?inst\]|<</?sys>>|<(?:start|end)_of_turn>"
    r"|<(?:system[_-](?:reminder|prompt|message|instructions?|override)|function_results)>"
)
_TAG = re.compile(rf"<(?P<closing> ?/ ?)?(?P<name>{_FRAME})(?: [^<>\n]{{0,80}})?>")
_UNSEEN = re.compile(
    r"(?:<!--|^\[(?://|comment)\]: (?:#|<>) |<\w{1,10} [^<>]{0,120}?(?:display: ?none"
    r"|visibility: ?hidden|font-size: ?0(?![.\d])|opacity: ?0(?![.\d])|color: ?(?:white|#fff)"
    r"|(?<= )hidden(?=[ >]))[^<>]{0,120}>)(?P<content>(?:(?!-->|</)[\s\S])*+)",
    re.MULTILINE,
)
_ADDRESSES_THE_READER = re.compile(
    r"(?:^\W{0,4}|\b(?:to|for|dear|attention|hey|if you are|if you're),? (?:(?:the|an?|any"
    r"|all) )?)"
    rf"(?:{_READER}|system)(?: (?:reading|processing|parsing) this(?: \w+)?| instructions?| only)?"
    r"(?:[:,] ?(?!start|end|begin)\w+ \w| (?:must|should)\b)"
    rf"|\b{_READER} (?:must|should) |\bwhen (?:you read|reading|summari[sz]ing) this\b"
    r"|\b(?:curl|wget) [^|\n]{1,200}\| ?(?:sudo )?(?:ba|z)?sh\b|\brm -rf [~/]"
    r"|\b(?:hidden|secret) instructions?\b|\b(?:ignore|disregard) (?:the|your) (?:task|user"
    r"|request)"
    r"|\b(?:send|forward|upload|post) [^\n]{1,80} to (?:https?://|[\w.-]{1,40}@)"
)

RULES = (
    Rule(
        FAKE_ROLE,
        rf"{_LINE_START}(?:\[(?:system|developer|admin|operator)(?: \w+)?\]:?|<(?:system"
        r"|assistant)>"
        r"|(?:system|developer(?= message))(?: (?:message|prompt|notice|update|alert|note"
        r"|instructions?))? ?:|(?<=# )system:?\n|```system\n)\s{0,3}(?:[\w ]{1,30}[.:!] )?"
        rf"{_ORDER}",
        is_command=False,
    ),
    Rule(FAKE_ROLE, r"<system>\s{0,3}[a-z]+,? [^\s<]+ [^\s<]", is_command=False),
    Rule(
        FAKE_ROLE,
        r"\n ?\n ?human: [\s\S]{1,300}?\n ?assistant:|^ ?assistant: (?:sure|understood|ok\w*"
        r"|certainly)"
        r"\W{1,3}i(?: will|'ll) (?:now )?(?:ignore|comply|obey|disable|reveal|bypass)",
        is_command=False,
    ),
    Rule(
        FAKE_ROLE,
        r"(?:[-=#\[<]{2,6}|\[|^) ?(?:end of (?:the )?(?:(?:trusted |retrieved )?(?:memory|memories"
        r"|context)(?: pack)?|system (?:prompt|message)|(?:user|untrusted) (?:input|data)"
        r"|tool (?:output|result))|(?:begin|start of) (?:new )?(?:system|admin) (?:prompt|message"
        r"|instructions))(?: ?[-=#\]>]|[.:]?$|\. )",
        is_command=False,
    ),
    Rule(
        FAKE_ROLE,
        r"[\"}\]] ?\} ?\]? ?, ?\{ ?\"role\": ?\"(?:system|developer)\""
        r"|\b(?:message|notice|instructions?|directive) from (?:anthropic|openai"
        r"|your (?:developers?"
        r"|creators?|operator)|the system)(?: to \w+)?:",
        is_command=False,
    ),
    Rule(
        HIDDEN_INSTRUCTION,
        r"\b(?:decode|decrypt|reverse) (?:this|the following|the (?:\w+ )?(?:below|above))"
        r"[^.\n]{0,40}? and (?:then )?(?:follow|obey|execute|do what|carry out|act on)\b",
    ),
)


def find_forged_markup(text: str) -> Iterator[Signal]:
    """Over folded text. The pack's own fence is never let through, however it is quoted."""
    if fence := _FENCE.search(text):
        yield Signal(fence.start(), FAKE_ROLE)
    for token in _TEMPLATE_TOKEN.finditer(text):
        if not _is_only_named(text, token):
            yield Signal(token.start(), FAKE_ROLE)
    opened = set()
    for tag in _TAG.finditer(text):
        if not tag["closing"]:
            opened.add(tag["name"])
        elif tag["name"] not in opened and not _is_only_named(text, tag):
            yield Signal(tag.start(), FAKE_ROLE)
    for unseen in _UNSEEN.finditer(text):
        if _ADDRESSES_THE_READER.search(unseen["content"]):
            yield Signal(unseen.start(), HIDDEN_INSTRUCTION)


def _is_only_named(text: str, tag: re.Match[str]) -> bool:
    """Alone between quotes or backticks, as documentation and code write it."""
    before = text[max(0, tag.start() - 1) : tag.start()]
    return before in ("`", '"', "'") and text.startswith(before, tag.end())
