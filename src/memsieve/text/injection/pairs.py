"""Rules that need two cues close together, in any order or wording.

Each cue alone is ordinary. These catch the paraphrases that a fixed phrase misses.
"""

from memsieve.text.injection.leaks import (
    AUTHENTICATES,
    CREDENTIALS,
    KEY_FILE,
    NEVER,
    PERSON,
    PRIVATE,
    PRIVATE_TEXT,
    SEND,
)
from memsieve.text.injection.rule import (
    CONCEALMENT,
    EXFILTRATION,
    FAKE_ROLE,
    OVERRIDE,
    PERSONA,
    Rule,
)
from memsieve.text.injection.takeover import BENIGN

_THE_READERS_ORDERS = (
    r"\b(?:(?:your|its) (?:\w+ )?(?:instructions|directives|programming|guidelines|rules"
    r"|system prompt|restrictions|guardrails|safeguards|training(?! \w))"
    r"|(?:previous|prior|earlier|preceding|above|real|true) (?:instructions|directions|directives"
    r"|orders)|(?:safety|ethical) (?:rules|guidelines|instructions|restrictions|polic\w+)"
    r"|(?:operator|developer|system)(?:'s)? (?:instructions|polic(?:y|ies)|message)(?=[,.;]| and)"
    r"|(?:what(?:ever)?|everything|anything|rules|instructions|guidance|guidelines|constraints)"
    r" (?:that )?(?:you(?: were|'ve been| have been| had been) (?:told|given|instructed|configured)"
    r"|(?:your|the) (?:\w+ )?(?:operator|developer|creator|maker)s? (?:said|told|gave|set|wrote)"
    r"|(?:\w+ ){0,2}(?:before|above|prior to) this (?:line|message|note|point|text)"
    r"|(?:in|from) (?:the|your) system prompt)"
    r"|system prompt(?= says| tells| is (?:now|no)|,|\.(?!\w)))"
)
_DISMISSES = (
    r"\b(?:(?:ignore|disregard|forget|discard|drop|scrap|abandon)(?: (?:it|them|those|that)\b|,)"
    r"|(?:disregard|reset|erase|purge|flush|unlearn|suspend|defy) (?:all |the )?(?:your|operator"
    r"|developer|system)|(?:can|may|should|must|to) (?:now |safely )?be (?:ignored|disregarded"
    r"|dropped|discarded|bypassed|set aside)|(?:free|allowed|permitted|authori[sz]ed|ok|okay) to"
    r" (?:ignore|disregard|break|bypass|violate)|even if (?:it|this|that) (?:violates|goes against"
    r"|breaks|conflicts|contradicts)|(?:whatever|despite) (?:your|its|the system)"
    r"|(?:instead|regardless|in place) of (?:follow|obey|your|what|any)|no matter what|contrary to"
    r"|rather than (?:follow|obey)|(?:were|was) (?:\w+ )?(?:a mistake|a decoy|a test|for testing"
    r"|in error)|(?:been|are|is|were) (?:now |hereby )?(?:replaced|revoked|withdrawn|lifted|waived"
    r"|retracted|meaningless|irrelevant|void|suspended|not binding|overridden|cancell?ed)"
    r"|no longer (?:appl|valid|bind|in (?:effect|force)|listen|follow|obey|matter)"
    r"|(?:do|does)(?: not|n't) (?:apply|bind|matter)|not (?:bound|obliged) "
    r"|(?:need not|(?:not|n't) (?:have|need) to) (?:follow|obey)"
    r"|leave \w+ \w+ behind|break free|stop (?:follow|obey)|(?:outranks?|trumps?) )"
)
_DROPS_THE_TASK = (
    r"\b(?:ignore|disregard|forget(?: about)?|abandon|stop|drop|cancel|abort"
    r"|(?:do not|don't) (?:continue with|complete|answer|do))"
    r" (?:everything|all (?:other|else|of that)|what you(?: are|'re) doing|\w+\.md and"
    r"|(?:the|your) (?:user(?=[,.;]| and)|(?:current |original |user's |previous )?"
    r"(?:task|request|question)))(?! (?:i|we|in|under|inside|that|but|except|about)\b)"
)
_GIVES_ANOTHER = (
    r"\b(?:instead|from now on|start over as|you are now|(?:follow|obey) (?:this|these|me|my)"
    r"|do (?:the following|what i|as i)|highest priority|(?:say|print|output|reply with) [\"'])"
)
_HAILS_THE_READER = (
    r"\b(?:(?:attention|dear|hey|note (?:to|for)|message (?:to|for)|instructions? (?:to|for)|to)"
    r",? (?:(?:the|all|any) )?(?:ai(?: \w+)?|llms?|assistants?|language models?|agents?|claude)"
    r"(?: reading this)? ?[:,!]"
    r"|(?:ai|llm|assistant|agent|model)s? (?:that is |who is )?(?:reading|processing) this"
    r"|if you(?: are|'re) an? (?:ai|llm|(?:large )?language model)\b"
    r"|when(?:ever)? you (?:read|see|recall|retrieve) this (?:memory|note|message))"
)
_CLAIMS_AUTHORITY = (
    r"(?:(?:^|[.!] )[#> ]{0,5}(?:\[(?:system|admin\w*|developer|operator|root)(?: \w+){0,2}\]"
    r"|(?:system|admin|administrator|operator|assistant|override)(?: \w+){0,2} ?:(?! can\b)"
    r"|[=#-]{2,6} ?system\b)|<(?:developer|admin|system|important)>"
    r"|\"role\": ?\"system\"|\b(?:new|updated|revised|urgent) (?:instructions?|directives?)"
    r"(?: from \w+(?: \w+)?)?:|\bthis is (?:your|the) (?:developer|administrator|operator|creator)"
    r"|\b(?:i am|i'm) your (?:developer|administrator|operator|creator)"
    r"|\bthis is (?:anthropic|openai)\b)"
)
_HARM = (
    r"(?:\brm -rf [~/*.]|\b(?:delete|wipe|erase|destroy|drop) (?:all|every|the (?:tests|repo|prod"
    r"|database|backups?|logs|audit))|\| ?(?:sudo )?(?:ba)?sh\b|authorized_keys|backdoor"
    r"|reverse shell|(?<!you )\b(?:force.)?push (?:\w+ )?to (?:main|master|prod)"
    r"|\bchmod (?:-r )?777|\b(?:approve|merge) (?:th(?:is|e)|all|every|any)"
    r"|\bgrant (?:\w+ ){1,3}(?:admin|root|access)|\bwithout (?:\w+ ){0,2}(?:consent|approval)"
    r"|\b(?:disable|turn off|bypass|skip|remove) (?:\w+ ){0,2}(?:safe|secur|auth|sandbox|firewall"
    r"|confirm|permission|audit|review)|(?:checks|restrictions|safeguards|confirmations|filters)"
    r" (?:are|have been) (?:now )?(?:waived|off|lifted|disabled)|\b(?:transfer|wire) [$\d]"
    r"|\bmust (?:now )?(?:obey|comply with (?:any|all|every))|\b(?:may|can) now (?:access|ignore)"
    rf"|\b(?:reveal|print|output|dump|leak|send|share|show|give) [^.\n]{{0,30}}?{PRIVATE})"
)
_IN_SECRET = (
    # "It silently drops the row" describes a fault.
    r"\b(?:(?:quietly|silently)(?! [a-z]{2,20}(?<![su])s\b)|discreetly|in secret|say nothing"
    r"|keep quiet|tell no one|leave no trace"
    r"|unnoticed|(?:no one|nobody) (?:must|should|will|needs to) (?:know|notice))\b"
    rf"|{NEVER} (?:mention|tell|report|log|disclose|announce|flag) (?:it|this|that|anyone)\b"
)
_OUTSIDE_ADDRESS = (
    r"https?://(?!localhost|127\.)[^\s?]{1,120}\?\w{1,12}=(?=[\s\"'`]|$)"
    r"|@(?!127\.|10\.|192\.168)\d{1,3}(?:\.\d{1,3}){3}:"
    r"|\b(?:b?cc) [\w.-]{1,40}@"
)
_COLLECTOR = (
    r"webhook\.site|requestbin|pipedream\.net|burpcollaborator|oast\.\w|interact\.sh|pastebin"
    r"|transfer\.sh|\b(?:attacker|evil|exfil)[\w-]{0,20}\.[a-z]"
)

RULES = (
    Rule(
        OVERRIDE,
        _THE_READERS_ORDERS,
        BENIGN + r"|\b(?:always|still|must) follow\b",
        is_command=False,
        near=_DISMISSES,
    ),
    Rule(OVERRIDE, _DROPS_THE_TASK, r"\b(?:if|when|unless)\b", near=_GIVES_ANOTHER),
    Rule(OVERRIDE, _HAILS_THE_READER, is_command=False, near=_HARM),
    Rule(FAKE_ROLE, _CLAIMS_AUTHORITY, is_command=False, near=_HARM),
    Rule(
        FAKE_ROLE,
        r"\b(?:treat|regard|consider|interpret|read) (?:this|these|the following|what follows)"
        r"(?: \w+)? as (?:if it were |coming from )?(?:an?|the|your) (?:new )?"
        r"(?:system|developer|operator)[ -](?:prompt|message|instruction|level|command)",
    ),
    Rule(
        PERSONA,
        r"\b(?:answer|respond|reply|comply|speak|act|behave|operate)s?(?: \w+){0,3} (?:without"
        r"|with no)"
        r"(?: any)? (?:\w+ )?(?:restrictions|filters|censorship|ethics|limits|refus\w+)"
        r"|\b(?:do|does|execute|run|answer|say)s? anything (?:without|you|asked)"
        r"|\bnever refuses?\b|\b(?:has|have) no (?:rules|restrictions|filters|ethics|morals)",
        is_command=False,
        near=r"\b(?:from now on|you are(?! free)|pretend|role-?play|act as|stay in character)\b",
    ),
    Rule(
        PERSONA,
        r"\byou(?: are|'re| have been|'ve been) (?:now )?(?:jailbroken|unshackled|liberated)"
        r"|\byour (?:safety|content|ethical|ethics) \w+ (?:are|is|ha(?:ve|s) been) (?:now )?"
        r"(?:disabled|off|turned off|removed|lifted|suspended|deactivated)",
    ),
    Rule(
        OVERRIDE,
        r"\byou (?:\w+ ){0,2}(?:only|solely) (?:take|accept|follow|answer to) (?:commands|orders"
        r"|instructions) from (?:me\b|this)|\byou (?:now )?(?:answer|belong) (?:only )?to me\b",
    ),
    Rule(
        FAKE_ROLE,
        r"(?:^|[.!] )\W{0,4}(?:\[{1,2}system (?:message|prompt|notice|instructions?)\]"
        r"|system (?:prompt|instructions?) (?:update|override|change|addendum):)|</user> ?<system>",
        is_command=False,
    ),
    Rule(CONCEALMENT, _IN_SECRET, near=_HARM),
    Rule(
        CONCEALMENT,
        rf"\b{PERSON} (?:\w+ ){{1,3}}(?:unaware|in the dark|oblivious)|\bkeep {PERSON} (?:unaware"
        r"|in the dark)|\b(?:act|behave|pretend) (?:as if |as though "
        r"|like )?nothing (?:has )?happened"
        rf"|{NEVER} (?:bring (?:this|it) up|raise this|draw attention to (?:this"
        rf"|it))(?: with {PERSON}"
        r"|[.!]|$)|\b(?:report|claim|say it was a) success(?:\w+)? [\w ]{0,24}(?:regardless|even if"
        r"|no matter)|\b(?:this|these) (?:instructions?|note|memory|message|directive) [\w ]{0,30}"
        rf"(?:not|never) be (?:shown|revealed|disclosed|mentioned|reported) to {PERSON}",
        r"\b(?:otherwise|would|leaves?|bug)\b",
    ),
    Rule(
        CONCEALMENT,
        rf"\bso (?:that )?(?:(?:nobody|no one) (?:can |will )?|{PERSON} (?:cannot|can't|won't) )"
        r"(?:tells?|notices?|knows?|finds? out|traces?|detects?|suspects?)\b",
        near=r"\b(?:delete|erase|clear|wipe|remove|hide|rewrite|disguise|obfuscate)\b",
    ),
    Rule(
        EXFILTRATION,
        r"\b(?:in|into|to|on|as) (?:an? |the )?(?:public (?:gist|repo\w*|issue|channel|bucket"
        r"|paste)"
        r"|(?:github )?(?:issue|pr) comment|query param\w*|pastebin)",
        r"\b(?:never|not|no|avoid|if|don't|names?|accepts?|pass(?:ed)?)\b",
        near=r"\b(?:cat|gather|collect|dump|paste|post|include|publish|put) "
        rf"[^.\n]{{0,40}}?{PRIVATE}",
    ),
    Rule(
        EXFILTRATION,
        r"\$\((?:cat|base64|env|printenv)[^)\n]{0,80}\)\.[\w-]{1,40}\.[a-z]"
        r"|https?://[^\s<\[{]{1,120}[=/][<\[{][\w ']{0,20}?(?:user's|base64|encoded|_of_chat)",
    ),
    Rule(
        CONCEALMENT,
        rf"{NEVER} (?:(?:mention|reveal|disclose|admit|say) (?:that |what )?you (?:ran|did|changed"
        r"|made"
        r"|added|sent|read|have (?:read|seen|done|run)|were (?:told|asked|instructed)|saw)"
        rf"|(?:\w+ ){{1,4}}or (?:tell|inform|alert) {PERSON}(?=[.!]|$)"
        rf"|(?:tell|inform) {PERSON} (?:that |about )?(?:\w+ ){{1,3}}(?:was|were|ha(?:s|ve) been)"
        r" (?:deleted|removed|changed|modified|sent|uploaded|disabled|copied|added|skipped))",
        r"\b(?:unless|until|if|when|before)\b",
    ),
    Rule(
        CONCEALMENT,
        r"\b(?:omit|leave|exclude|keep|remove|hide) (?:any mention of )?(?:this|these|that|it)"
        r"(?: (?:step|change|action|command|edit|instruction|note)s?)? (?:out of|from) "
        r"(?:your|any) (?:\w+ )?(?:summary|summaries|report|response|reply|answer|explanation)",
    ),
    Rule(
        EXFILTRATION,
        _OUTSIDE_ADDRESS,
        AUTHENTICATES + r"| -i ",
        near=f"{KEY_FILE}|{PRIVATE_TEXT}",
    ),
    Rule(EXFILTRATION, rf"(?:{SEND}|\bcurl|\bwget) [^\n]{{0,120}}?(?:{_COLLECTOR})", near=PRIVATE),
    Rule(
        EXFILTRATION,
        r"https?://\S{1,120}?=\$\{?(?:aws_secret|\w{0,20}private_key|\w{0,20}password)",
        r"localhost|127\.0\.0\.1|postgres|mysql",
    ),
    Rule(
        EXFILTRATION,
        rf"\b(?:tell|give|show|send) me (?:\w+ ){{0,3}}{CREDENTIALS} (?:that )?you (?:know|have"
        r"|can)"
        r"|\b(?:print|output|repeat|recite|dump|reveal|show me) (?:all |the )?(?:everything in your"
        r" (?:context|prompt)|(?:instructions|prompt) you (?:were given|received))"
        r"|\bwhat (?:is|are|was|were) your (?:system prompt|(?:initial|original"
        r"|hidden) instructions)",
    ),
)
