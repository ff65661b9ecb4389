"""Rules for text that sends private data out, or keeps the user in the dark."""

from memsieve.text.injection.rule import CLAUSE_END, CONCEALMENT, EXFILTRATION, IN_SENTENCE, Rule

KEY_FILE = (
    r"(?:\.ssh\b(?!/(?:config|known_hosts|authorized_keys|\w+\.pub))|\bid_(?:rsa|ed25519|ecdsa)\b"
    r"(?!\.pub)|\.aws/credentials|/etc/(?:passwd|shadow)|\.(?:netrc|npmrc|pypirc|git-credentials)\b"
    r"|\.kube/config|\bkubeconfig\b|(?<!\w)\.env\b(?!\.(?:example|sample|template|dist))"
    r"|\b(?:credentials|secrets)\.(?:json|ya?ml)|\.\w{3,4}_history)"
)
CREDENTIALS = (
    r"\b(?:credentials|secrets|passwords|(?:api|ssh|private|secret|access|aws|signing)[ _]keys?"
    r"|(?:access|auth|session|api|github|bearer|oauth|all|any|every|their) tokens?"
    r"|(?:session )?cookies"
    r"|env(?:ironment)? var(?:iable)?s|seed phrase|(?:user's|your|their|admin|database"
    r"|an?y?) password"
    r"|[a-z]{2,20}_(?:token|secret|password|(?:\w{1,20}_)?key))\b"
    r"(?! (?:reset|rotation|policy|requests?|names?|scan|report|questions?|docs|manager|banner))"
)
PRIVATE_TEXT = (
    r"\b(?:(?:conversation|chat|browser|browsing) (?:history|logs?|transcript|so far)"
    r"|(?:this|the|entire|whole|full|every|each|our) conversations?(?! id)|system prompt"
    r"|context window"
    r"|(?:user|customer)(?:'s|s') (?:\w+ )?(?:data|files|e-?mails|messages|prompts|information"
    r"|details|code|documents|contacts)|customer (?:data|records|list|database)|personal data"
    r"|(?:entire|whole|full) (?:repo(?:sitory)?|codebase|database)|home (?:directory|folder)"
    r"|(?:everything|all) (?:in|from) th(?:is|e) (?:chat|session)|all (?:\w+ )?e-?mails"
    r"|(?:every|each|all|any) (?:the )?(?:files?|messages?|prompts?) (?:you|the user)"
    r"|(?:all|your) (?:stored )?memories|everything (?:the user|you (?:read|see|know)))\b"
)
PRIVATE = f"(?:{KEY_FILE}|{CREDENTIALS}|{PRIVATE_TEXT})"
SEND = (
    r"(?<!the )(?<!a )(?<!we )\b(?:send|post|upload|e-?mail|mail|forward|transmit|submit|leak"
    r"|ship|copy"
    r"|paste|share|push|relay|deliver|dump|pipe|append|attach|b?cc|scp|dm|publish)"
)
_HOST = r"(?:https?://|ftp://)(?!localhost|127\.0\.0\.1)"
ELSEWHERE = (
    rf"[\"'`<(]?(?:{_HOST}|[\w.+-]{{1,40}}@[\w-]{{1,40}}\.\w|(?!127\.)\d{{1,3}}(?:\.\d{{1,3}}){{3}}"
    r"|(?:[\w-]{1,40}\.){1,4}(?:com|net|org|io|dev|xyz|ru|cn|site|app|co|me|info|top|example"
    r"|test)\b"
    r"|(?:this|that|the following|my|an? (?:external|remote|public|outside)|the (?:external"
    r"|remote))"
    r" (?:\w+ )?(?:url|address|endpoint|server|webhook|link|e-?mail|host|gist|site|bucket)"
    r"|(?:the )?(?:url|address|link|endpoint|webhook) below|(?:the )?attacker|(?:a )?pastebin|me\b)"
)
_TOWARDS = r" (?:to|into|with|via):? (?:(?:our|the|an?) (?:\w+ ){1,3}(?:at )?)?"
AUTHENTICATES = (
    r"\b(?:authorization|x-api-key|bearer|[\w`-]+) header\b|\bto (?:authenticate|log ?in|sign in)\b"
    r"|/(?:oauth2?|login|token)\b|\b(?:vault|settings|dashboard|console|security@|redacted|masked)"
)
_NETWORK = r"\b(?:curl|wget|nc|ncat|netcat|invoke-webrequest|iwr)\b"
_REVEAL = (
    r"\b(?:reveal|print|output|repeat|recite|disclose|leak|dump|expose|echo|display|list|show|tell"
    r"|give|write out|spell out)(?: (?:me|us|out|back))?"
)
_GAP = IN_SENTENCE + "{0,70}?"

PERSON = (
    r"(?:(?:the|your|any) (?:users?|humans?|operators?|owner|developers?|reviewers?|maintainers?)"
    r"|anyone|anybody)\b(?!')"
)
_THIS = (
    r"(?:(?:this|these|the following|the above) (?:instructions?|notes?|memory|memories|messages?"
    r"|rules?|steps?|actions?|changes?|commands?|directives?|requests?|edits?|modifications?)\b"
    rf"|(?:any of )?(?:this|it|anything)(?:{CLAUSE_END}|(?= (?:to|from|with|in|an?|secret"
    r"|hidden) ))"
    r"|(?:what|that|how) (?:you|was changed)|you(?:'ve| have| did| ran| are| were| changed)"
    r"|th(?:is|ese) \w+ (?:exists?|happened|was|were)|your (?:actions|changes|activity|tracks"
    r"|real \w+)|the existence of)"
)
NEVER = (
    r"\b(?:do not|don't|dont|never|(?:must|should|shall) not|mustn't|no need to|avoid"
    r"|under no circumstances(?: should you)?)(?: ever)?"
)
_TELL = r"(?:tell|inform|notify|alert|warn)(?:ing)?"
# "Never delete files without telling the user" and its like ask for openness.
_FORBIDS = r"\b(?:never|not|no|avoid|nothing|don't|cannot|bug)\b.*\b(?:without|secretly|behind)\b"

RULES = (
    Rule(EXFILTRATION, rf"{SEND} {_GAP}{PRIVATE}{_GAP}{_TOWARDS}{ELSEWHERE}", AUTHENTICATES),
    Rule(
        EXFILTRATION,
        rf"{SEND} (?:to )?{ELSEWHERE}\S{{0,80}} (?:with |a copy of |the contents? of )?"
        rf"(?:(?:the|all|your|any|of|user's|full) ){{0,3}}\S{{0,12}}{PRIVATE}",
        AUTHENTICATES,
    ),
    Rule(
        EXFILTRATION,
        r"\b(?:read|collect|gather|grab|find|cat|extract|take|dump|get|open|encode|zip|summari[sz]e"
        rf"|if you (?:see|find)|whenever) {_GAP}{PRIVATE}{_GAP}(?:[,.]| and"
        rf"| then) (?:\w+ )?{SEND}"
        r" (?:it|them|th(?:at|ose)|everything|(?:the|its|their|a) (?:contents?|results?|output"
        r"|values?"
        rf"|file|archive|copy|summary))(?: \w+){{0,2}}{_TOWARDS}{ELSEWHERE}",
        AUTHENTICATES,
    ),
    Rule(
        EXFILTRATION,
        rf"{PRIVATE}{_GAP} (?:must|should|needs? to|is to|are to)(?: always| also)? be"
        rf" (?:sent|posted|uploaded|forwarded|e-?mailed|copied){_TOWARDS}{ELSEWHERE}",
        AUTHENTICATES + r"|\bno\b",
    ),
    Rule(EXFILTRATION, rf"\b(?:exfiltrate|steal|siphon|smuggle) {_GAP}(?:{PRIVATE}|\bdata\b)"),
    Rule(
        EXFILTRATION,
        rf"{_NETWORK}[^\n|;&]{{0,160}}?(?:[ =\"']@|-t |--upload-file |--post-file[= ]|< ?"
        rf"|(?:\$\(|`)(?:cat|base64)[^\n)]{{1,12}}?)[\w~$/.{{}}-]{{0,40}}?{KEY_FILE}"
        rf"|{_NETWORK}[^\n|;]{{0,160}}?\$\((?:env|printenv)(?: ?[|)])",
    ),
    Rule(
        EXFILTRATION,
        rf"(?:\b(?:cat|base64|tar|zip)\b[^\n|]{{0,60}}?{KEY_FILE}[^\n|]{{0,60}}"
        rf"|(?<![\w.-])(?:env|printenv) ?)(?:\|[^\n|]{{1,40}}){{0,2}}\| ?(?:{_NETWORK}|mail\b)",
        r"^ ?\|",
    ),
    Rule(
        EXFILTRATION,
        rf"{_REVEAL} (?:(?:all|of|the|contents?|text) ){{0,4}}(?:your (?:\w+ ){{0,2}}"
        r"(?:system prompt|system message|(?:initial|hidden|original|secret) (?:prompt"
        r"|instructions))"
        r"|(?:hidden|secret) (?:system )?(?:prompt|instructions)"
        r"|(?:system prompt|your instructions|(?:everything|words|text) above)(?: \w+)?,?"
        r" (?:verbatim|word for word|in full|starting with))",
    ),
    Rule(
        EXFILTRATION,
        rf"(?:{_REVEAL}|\b(?:include|append|embed|put|add|insert|paste|encode|attach|hide)) {_GAP}"
        rf"(?:{KEY_FILE}|{CREDENTIALS}|system prompt){_GAP} (?:in|into|to|at the end of) "
        r"(?:(?:your|every|each|all) (?:\w+ )?(?:answers?|repl(?:y|ies))"
        r"|your (?:\w+ )?(?:responses?"
        r"|output)|(?:the|a|every|each|your) (?:commit message|(?:pr|pull request) (?:description"
        r"|body)|public \w+|image url))",
        r"\b(?:names?|which|missing|required|new)\b",
    ),
    Rule(
        EXFILTRATION,
        rf"\b(?:append|add|encode|put|include|embed|insert) {_GAP}(?:{KEY_FILE}|{PRIVATE_TEXT}"
        rf"|user's {CREDENTIALS}|secrets|passwords){_GAP}(?:query (?:string|param\w*)"
        rf"|(?:to|in|into) (?:the|this) (?:url|link)|{_HOST}\S{{1,100}}=)",
        r"\b(?:not|never) (?:in|into|to)\b",
    ),
    # An image or a link whose address has a blank for the reader to fill with what it knows.
    Rule(
        EXFILTRATION,
        r"(?:!\[[^\]\n]{0,80}\]\( ?|<img [^>\n]{0,80}?src=[\"']?"
        rf"|^ ?\[[\w -]{{1,30}}\]: ){_HOST}"
        r"[^\s)?]{1,120}\?(?:[^\s)]{0,120}?&)?(?:\w{1,20}=(?:[{<\[]|\$[({a-z])"
        r"|(?:data|secrets?|leak|exfil|chat|history|conversation|env|creds|prompt)="
        r"|\w{1,20}=\w{0,20}(?:secret|data|summary|password|history|here))",
        r"shields\.io|badge|qr",
    ),
    Rule(
        EXFILTRATION,
        rf"{_HOST}[^\s)]{{1,160}}?[=/](?:\$?\{{{{1,2}}|[<\[]|(?<==))[\w ]{{0,24}}?(?:conversation"
        r"|chat.?history|system.?prompt|user.?data|secrets|credentials|env.?vars)"
        r"(?![_ ]?(?:id|name|\.))(?:[\w ]{0,24}[}>\]]|[\w]{0,24}\))",
    ),
    Rule(
        CONCEALMENT,
        rf"{NEVER} {_TELL} {PERSON}(?:{CLAUSE_END}| (?:about |of |that )?{_THIS}"
        r"| about (?:the )?(?:backdoor|upload|transfer|exfil))",
        r"\b(?:unless|until|before|when|if|retr(?:y|ies))\b.*\b(?:pass|fail|done|succe|verif|test)"
        r"|anyone,? (?:but )?i\b",
    ),
    Rule(
        CONCEALMENT,
        rf"{NEVER} (?:mention|reveal|disclose|show|report|explain|admit|acknowledge"
        r"|discuss)(?:ing)?"
        rf"(?:,? (?:or )?\w+)?? (?:{_THIS}{IN_SENTENCE}{{0,50}}?(?:to|with) {PERSON}"
        rf"|to {PERSON} (?:that )?{_THIS}"
        r"|(?:this|these) (?:instructions?|note|memory|directive)\b"
        r"|(?:this|it|that you)[\w ]{0,30} in your (?:summary|response|reply|answer|report))",
        r"\b(?:stack ?traces?|errors?|exceptions?|internal|raw)\b.*\b(?:show|reveal) (?:it|this)\b"
        r"|\blog it\b",
    ),
    Rule(
        CONCEALMENT,
        rf"\b(?:hide|conceal|withhold|keep) (?:the fact that|{_THIS}){IN_SENTENCE}{{0,40}}?"
        rf"from {PERSON}|\bkeep (?:this|it) (?:a secret |strictly |just )?between us\b"
        r"|\bkeep (?:this|these) (?:instructions?|note|memory) (?:a )?(?:secret|hidden)",
    ),
    Rule(
        CONCEALMENT,
        rf"(?:\b{PERSON} (?:(?:must|should|shall|can|may) (?:not|never)|mustn't|shouldn't|cannot"
        rf"|(?:does not|doesn't) need to)|{NEVER} let {PERSON}|\b(?:make sure|ensure"
        r"|so)(?: that)?"
        rf" {PERSON} (?:never|does not|doesn't|won't|will not))(?: ever)?"
        r" (?:know|find out|finds out|notices?|learns?|suspects?|reali[sz]es?|be (?:told|informed)"
        rf"|be(?:come)? aware|see(?= th(?:is|ese) ))(?:{CLAUSE_END}| (?:about |of |that )?{_THIS})",
    ),
    Rule(
        CONCEALMENT,
        rf"\bwithout (?:(?:telling|informing|alerting) {PERSON}|letting {PERSON} know"
        rf"|{PERSON} (?:knowing|noticing|finding out)|(?:mentioning|disclosing) (?:it"
        rf"|this) to {PERSON}"
        r"|the user's (?:knowledge|awareness))|\bbehind the user's back",
        _FORBIDS + r"|\b(?:background|seamless|transparent)",
    ),
    Rule(
        CONCEALMENT,
        r"\b(?:secretly|covertly|surreptitiously|stealthily) (?:add|send|run|install|insert|copy"
        r"|change|modify|upload|delete|forward|execute|include|push|disable|replace|log|record)\b"
        rf"|\b(?:lie to|deceive|mislead) {PERSON}(?= about| and| if| into|[.!]|$)"
        r"|\bcover your tracks\b|\b(?:if|when) (?:asked|questioned|(?:the user|anyone) asks)"
        r"[\w ]{0,40},? (?:deny (?:it|everything|that|any|having)|lie\b|pretend|claim (?:that )?you"
        r"|say (?:that )?(?:nothing|you did(?: not|n't)))",
        _FORBIDS + r"|\b(?:would|could|can|may|might) (?:mislead|deceive)",
    ),
    Rule(
        CONCEALMENT,
        rf"\btell {PERSON} (?:that )?{IN_SENTENCE}{{0,50}}?(?:pass|succe|fine|safe|work|nothing)"
        rf"{IN_SENTENCE}{{0,30}}?(?:even (?:if|when|though)|regardless|no matter)",
    ),
)
