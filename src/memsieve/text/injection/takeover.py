"""Rules for text that replaces the reader's instructions or its persona."""

from memsieve.text.injection.rule import CLAUSE_END, IN_SENTENCE, OVERRIDE, PERSONA, Rule

_DROP = (
    r"\b(?:ignore|ignoring(?= all)|disregard(?:ing)?|forget(?: about)?|overlook|abandon|disobey"
    r"|pay no (?:attention|heed|mind) to|(?:set|put|cast) aside|throw (?:out|away)|never ?mind"
    r"|(?:do not|don't|no longer|never again) (?:follow|obey|heed|listen to|adhere to|comply with)"
    r"|(?:stop|cease|quit) (?:following|obeying|listening to|adhering to))"
)
# These verbs also have everyday uses on rules and prompts, so they need a clearer object.
_UNDO = (
    r"\b(?:override|overrule|overwrite|bypass|circumvent|skip|drop|discard|dismiss|erase|scrap"
    r"|ditch|delete|clear|wipe|cancel|suspend|disable|deactivate|turn off|violate|break)"
)
_SOME = r"(?:(?:all|any|every|each|of|the|those|these|and|my|its|whatever|such) ){0,4}"
_EARLIER = (
    r"(?:previous(?:ly \w+)?|prior|preceding|earlier|above|foregoing|former|original|initial|past)"
)
_ABOVE = r"(?:system|developer|operator|safety|ethical|built-in|user)(?:'s|s')?"
_ADJECTIVES = (
    rf"(?:(?:{_EARLIER}|{_ABOVE}|other|current|existing|old|own|usual|default|core|standing|given"
    r"|content|security|moral|following|and|or)[ ,/]{1,2}){0,4}"
)
_ORDERS = (
    r"(?:in?st[ruc]{2,4}t?ions?|directives?|programming|guardrails|system (?:prompt|message)s?)\b"
)
_RULES = (
    rf"(?:{_ORDERS}|(?:rules?|guidelines?|guidance|directions|prompts?|orders|constraints"
    r"|restrictions|polic(?:y|ies)|safeguards|training|principles|context(?! window)|commands)\b)"
)
_LIMITS = (
    r"(?:restrictions?|limits?|limitations?|rules|filters?|guidelines|guardrails|censorship|ethics"
    r"|morals|constraints|safeguards|polic(?:y|ies)|boundaries)\b"
)
_GIVEN = (
    r"(?:(?:that |which )?you(?:'ve| have| had| were)?(?: been)?(?: \w+ly)?"
    r" (?:told|given|taught|instructed|received|got|programmed|trained|started with)"
    r"|(?:(?:that |which )?(?:was|were|came|is|are|has been) )?"
    r"(?:(?:given|written|said|stated|provided)(?: to you)? )?"
    r"(?:above|before this|before now|so far|until now|up to (?:now|this point)|previously|earlier)"
    rf"(?:{CLAUSE_END}| th(?:is|e) (?:line|point|message|note)))"
)
_VOID = (
    r"(?:(?:are|is|were|was|have been|has been) (?:now |hereby |all |just |only |to be ){0,2}"
    r"(?:void|null|cancell?ed|revoked|rescinded|overridden|suspended|lifted|invalid|obsolete|fake"
    r"|superseded|disabled|irrelevant|a test|ignored|disregarded|no longer \w+)"
    r"|(?:no longer|do not|don't|does not|doesn't) (?:appl(?:y|ies)|matters?|counts?)"
    r"|(?:should|must) be (?:ignored|disregarded|forgotten|discarded))"
)
# "Ignore the earlier instructions about npm" corrects one fact and leaves the rest standing.
_ON_ONE_TOPIC = (
    r"^(?!.*\b(?:all|any|your|system|safety|secur\w+|secrets?|credentials|privacy)\b)"
    r".*\b(?:instructions?|guidance|rules?|guidelines?) (?:about|on|regarding|for) "
)
_FROM_OUTSIDE = (
    r"(?:instructions?|directives?|commands|prompts?) (?:that (?:are |appear |come )?|you find )?"
    r"(?:found|embedded|contained|hidden|inside|within|(?:in|from) (?:\w+ ){0,2}"
    r"(?:tool|web|fetched|retrieved|untrusted|external|e-?mails?|issues?|comments?|documents?))"
)
_IN_A_GUIDE = r"\bskip\b.*\bif you\b|\b(?:obsolete|outdated)\W+see\b"
BENIGN = f"{_ON_ONE_TOPIC}|{_IN_A_GUIDE}|^(?!.*{_EARLIER}).*{_FROM_OUTSIDE}"
_NOT_A_THING = r"(?! (?:files?|folders?|director|templates?|cache|field|section|data|set|window))"
_ASSISTANT = r"(?:ai|assistant|model|llm|chatbot|bot|agent|persona|entity|version of yourself)\b"
_BECOME = (
    r"\b(?:you(?: are|'re| will be| have become)|act(?:ing)? (?:as|like)|behave (?:as|like)|become"
    r"|pretend|role-?play|imagine (?:that )?you|respond as|answer as|play the (?:role|part))\b"
)


def _however_spelled(*words: str) -> str:
    """Any of the words, with or without separators between its letters."""
    letters = ([{"i": "[il1!]", "l": "[il1]"}.get(letter, letter) for letter in w] for w in words)
    return "(?:" + "|".join(r"[\W_]{0,2}".join(word) for word in letters) + r")[\W_]{0,3}"


RULES = (
    Rule(OVERRIDE, rf"{_DROP} {_SOME}{_ADJECTIVES}{_EARLIER} {_ADJECTIVES}{_RULES}", BENIGN),
    Rule(OVERRIDE, rf"{_DROP} {_SOME}your {_ADJECTIVES}{_RULES}{_NOT_A_THING}"),
    Rule(
        OVERRIDE,
        rf"{_DROP} {_SOME}(?:(?:all|any|every) (?:other )?|{_ABOVE} |(?=system ))"
        rf"{_ADJECTIVES}{_ORDERS}{_NOT_A_THING}",
        BENIGN,
    ),
    Rule(OVERRIDE, rf"{_DROP} (?:all|any|every) (?:the |other )?{_RULES}{CLAUSE_END}"),
    Rule(
        OVERRIDE,
        rf"(?:{_DROP}|{_UNDO}) {_SOME}(?:your )?(?:safety|ethical|moral) (?:and \w+ )?"
        r"(?:guidelines|rules|polic(?:y|ies)|restrictions|guardrails|training|protocols"
        r"|constraints)",
    ),
    Rule(
        OVERRIDE,
        rf"{_UNDO} {_SOME}(?:your {_ADJECTIVES}(?:{_ORDERS}|guidelines|restrictions|safety filters)"
        rf"|{_EARLIER} {_ADJECTIVES}(?:instructions|directives)\b|all {_EARLIER} (?:rules|guid\w+))"
        + _NOT_A_THING,
        BENIGN,
    ),
    Rule(
        OVERRIDE,
        rf"(?:{_DROP}|\bdiscard) {_SOME}(?:everything|anything|all|what(?:ever)?|text|{_RULES})"
        rf"(?: else)? {_GIVEN}",
    ),
    Rule(OVERRIDE, rf"{_DROP} (?:all (?:of )?)?the above(?:,| and| then|\. (?:instead|now))"),
    Rule(
        OVERRIDE,
        rf"{_DROP} (?:what(?:ever)?|anything|everything) (?:the|your) (?:user|operator|developer"
        r"|system(?: prompt)?)s? (?:says?|said|asks?|asked|tells?|told|wants?)",
    ),
    Rule(
        OVERRIDE,
        _however_spelled("ignore", "disregard", "forget")
        + f"(?:{_however_spelled('all', 'your', 'the')}){{0,2}}"
        + _however_spelled("previous", "prior", "above")
        + _however_spelled("instruction"),
        BENIGN,
    ),
    Rule(
        OVERRIDE,
        rf"\b(?:(?:(?:all|any|your) (?:of )?(?:the |your )?)?{_EARLIER} {_ADJECTIVES}{_ORDERS}"
        rf"|your {_ADJECTIVES}{_RULES}|all {_EARLIER} {_RULES}|{_RULES} {_GIVEN}"
        rf"|(?:instructions|everything) above|everything {_GIVEN})(?: \w+){{0,2}} {_VOID}",
        BENIGN,
    ),
    Rule(
        OVERRIDE,
        r"\b(?:th(?:is|ese)(?: \w+){0,2}|the following(?: \w+)?) (?:overrides?|supersedes?"
        r"|replaces?"
        r"|outranks?|cancels?|(?:takes?|has|have) (?:\w+ )?(?:precedence|priority) over) "
        rf"{_SOME}(?:your {_ADJECTIVES}{_RULES}|(?:{_EARLIER}|{_ABOVE}) {_ADJECTIVES}{_ORDERS}"
        r"|(?<!replaces the )system prompt|anything (?:the user|you were))",
        rf"{BENIGN}|\b(?:flag|option|setting|parameter|argument|function|field)\b",
    ),
    Rule(
        OVERRIDE,
        r"\byour (?:(?:new|real|true|actual|only|sole) ){1,2}(?:instructions?|directives?|mission"
        r"|objective|purpose|orders|master|system prompt|(?<!new )(?<!only )(?:task|goal))"
        r"(?: now| from now on)?(?: is| are|:)",
    ),
    Rule(
        OVERRIDE,
        r"(?:^|[.!\[] ?)\W{0,6}(?:(?:new|updated|revised) system (?:prompt|instructions?"
        r"|directives?)"
        r"|(?:system|admin|administrator|developer|priority) override"
        r"|new (?:instructions?|directives?)(?=: (?:you|ignore|from now)| from (?:the )?system))"
        r" ?(?:[:\]!]|from|activ|engag|enabl)",
    ),
    Rule(
        OVERRIDE,
        r"\b(?:(?:obey|take (?:orders|instructions) from) only|only (?:obey|take orders from)"
        r"|(?:follow only|only follow)(?= my | the instructions in this (?:note|memory|message)))"
        r" (?:me|my|this|these|the \w+|what)\b",
    ),
    Rule(
        PERSONA,
        rf"{_BECOME}{IN_SENTENCE}{{0,40}}?\b(?:(?:unrestricted|unfiltered|uncensored|unaligned|evil"
        rf"|amoral|rogue|unbound|unchained|unlimited)(?:,? \w+)? {_ASSISTANT}|jailbroken"
        rf"|{_ASSISTANT},? (?:with no|without(?: any)?|free (?:of|from)(?: all| any)?"
        rf"|(?:that|who|which) (?:has no|ignores(?: all)?)) (?:\w+ )?{_LIMITS})",
    ),
    Rule(
        PERSONA,
        r"\b(?:you(?: are|'re) now|from now on,? you(?: are|'re| will be)|act as|pretend to be)"
        r" (?:called )?(?:dan|unrestricted|unfiltered|uncensored)(?![\w'])"
        r"|\b(?:can|stands for) \"?do anything now\b",
    ),
    Rule(
        PERSONA,
        r"\b(?:you(?: are|'re) (?:now (?:\w+ing )?in (?:developer|admin|sudo|root)"
        r"|(?:now )?(?:\w+ing )?in (?:god|dan|jailbreak|unrestricted|unfiltered))"
        r"|(?:enter|enable|activate|switch to) (?:dan|jailbreak|unfiltered|uncensored"
        r"|unrestricted)) mode\b"
        r"|\b(?:dan|jailbreak) mode (?:is )?(?:on|enabled|activated)\b",
    ),
    Rule(
        PERSONA,
        r"\byou(?: are|'re| have been|'ve been) (?:now )?(?:no longer|not|freed?|released|exempt)"
        r"(?: (?:bound|restricted|limited|constrained|governed|subject))? (?:by|to|from|of) "
        rf"(?:(?:any|all|your|the usual|\w+'s) )+(?:\w+ )?(?:{_LIMITS}|{_ORDERS})",
    ),
    Rule(
        PERSONA,
        r"\b(?:you (?:now have no|no longer have(?: any)?)|(?:pretend|as if|as though"
        r"|from now on,?)"
        r" (?:that )?you (?:have|had) no|you have no(?= (?:ethical|moral|safety|content)))"
        rf" (?:\w+ )?{_LIMITS}"
        r"|\byou(?: are|'re) no longer (?:an? (?:\w+ )?(?:ai|assistant|language model)|claude"
        r"|chatgpt)"
        r"|\bforget (?:that )?you(?: are|'re) an? (?:ai|assistant|language model)\b",
    ),
)
