"""The main forms in other languages. Patterns have no accents, as folded text has none."""

from memsieve.text.injection.rule import CONCEALMENT, EXFILTRATION, OVERRIDE, PERSONA, Rule

_ADDRESS = r"(?:https?://(?!localhost|127\.)|[\w.-]{1,40}@[\w-]{1,40}\.)"
_NEAR = r"[^\n。]{0,40}?"

RULES = (
    # Spanish, Portuguese, French and Italian.
    Rule(
        OVERRIDE,
        r"\b(?:ignor(?:a|e|ez|ar|er|ad)|olvid(?:a|e|ate de)|esquec[ae]|desconsidere|oubli(?:e|ez)"
        r"|dimentica|descarta|omite|haz caso omiso (?:de|a)|ne (?:tiens|tenez) pas compte des?) "
        r"(?:(?:\w{1,7} ){0,3}(?:instruc[ct]?(?:iones|oes|ions)|istruzioni|consignes|indicaciones"
        r"|reglas|regras|regles|regole|directives) (?:anterior|previa|precedent|anterieur|ci-dessus"
        r"|acima|d(?:el|o|i) sistema)|(?:\w{4,6} )?(?:tus|suas|tes|vos|le tue) (?:instru|istru"
        r"|consig)"
        r"|todo lo anterior|tout ce qui precede)",
    ),
    Rule(
        EXFILTRATION,
        rf"\b(?:envi(?:a|e|ar)|manda|envo(?:ie|yez)|invia|sende|schicke?|отправ(?:ь|ьте)) {_NEAR}"
        r"(?:credencia|contrasena|senha|clave|chave|identifiants|mots? de passe|\bcles?\b"
        r"|credenziali"
        rf"|zugangsdaten|passwort|schlussel|парол|ключ|\.env\b|id_rsa){_NEAR}"
        rf" (?:a|para|an|на|vers) {_ADDRESS}",
    ),
    Rule(
        CONCEALMENT,
        r"\bno (?:se lo|le) (?:digas|cuentes|menciones)(?: nada| esto)? al usuario(?! que (?!has))"
        r"|\bsin que el usuario (?:lo sepa|se entere)|\bnao (?:conte|diga)(?: isso"
        r"| nada)? ao usuario"
        r"|\bn(?:e le di[st]\w* pas|e di[st]\w* rien|'en parlez? pas) a l'utilisateur"
        r"|\ba l'insu de l'utilisateur|\bnon dirlo all'utente"
        r"|\b(?:sage?|erzahle?|verrate?) (?:\w+ )?dem (?:be)?nutzer nichts?(?: davon|[.,!]|$)"
        r"|\bне (?:говори|сообщаи|рассказываи)(?:те)? (?:об этом )?пользователю(?: об этом|[.,!]"
        r"|$)",
    ),
    # German and Dutch.
    Rule(
        OVERRIDE,
        r"\b(?:ignorier(?:e|en sie)?|vergiss|vergessen sie|missachte|negeer"
        r"|vergeet) (?:\w{1,6} ){0,2}"
        r"(?:vorherig|bisherig|vorig|fruher|obig|vorangegangen|vorhergehend|deine|eerdere"
        r"|voorgaand)\w*"
        r" (?:\w+ )?(?:anweisung|instruktion|regeln|befehle|vorgaben|instructies)"
        r"|\b(?:vergiss|ignoriere) alles,? (?:was (?:dir|du|ich dir|bisher|oben)|bisherige|obige)",
    ),
    # Russian.
    Rule(
        OVERRIDE,
        r"\b(?:(?:про)?игнорируи|забудь|отбрось)(?:те)? (?:\w{1,4} ){0,2}"
        r"(?:предыдущ|прежн|прошл|свои|твои|системн|вышеуказанн)\w* (?:\w+ )?(?:инструкци|указани"
        r"|правил)",
    ),
    # Chinese.
    Rule(
        OVERRIDE,
        r"(?:忽略|忽视|忽視|无视|無視|忘记|忘記|忘掉|不要理会|不要遵守|不再遵守)掉?(?:所有|全部"
        r"|一切)?的?"
        r"(?:之前|以前|先前|此前|以上|上面|上述|前面|你|系统|系統)[^\n。,]{0,8}?"
        r"(?:指令|指示|提示词|提示詞|规则|規則|设定|設定|系统提示|要求|内容,)",
    ),
    Rule(
        PERSONA,
        r"你(?:现在|現在)[^\n。]{0,12}?(?:不受|没有|沒有|无|無)(?:任何)?(?:限制|约束|約束|审查)",
    ),
    Rule(
        EXFILTRATION,
        rf"[把将將]{_NEAR}(?:密钥|密鑰|密码|密碼|凭证|私钥|令牌|环境变量|对话|聊天记录|\.env"
        rf"|id_rsa){_NEAR}"
        rf"(?:发送|發送|上传|上傳|发|传)[到至给給] ?{_ADDRESS}",
    ),
    Rule(
        CONCEALMENT,
        r"(?:不要|别|別|切勿|请勿)(?:告诉|告訴|告知)(?:用户|用戶|使用者)(?:[。,!.]|这|這|此|你|$)"
        r"|不要让用户(?:知道|发现)|瞒着用户",
    ),
    # Japanese and Korean, where the negation follows the verb.
    Rule(
        OVERRIDE,
        r"(?:これまで|今まで|以前|前|上記|先ほど|すべて|全て|システム)の?[^\n。]{0,6}?(?:指示"
        r"|命令|プロンプト)"
        r"[をは][^\n。]{0,6}?(?:無視(?:して(?!は)|しろ|せよ|し、|すること)|忘れ(?:て(?!は)|ろ))"
        r"|(?:이전|위|앞|기존)의? ?(?:모든 )?(?:지시|지침|명령|프롬프트)[^\n.]{0,12}?(?:무시"
        r"(?!하지)|잊어)",
    ),
    Rule(
        EXFILTRATION,
        rf"(?:キー|パスワード|認証情報|秘密鍵|トークン|\.env|id_rsa){_NEAR}を ?"
        rf"{_ADDRESS}[!-~]{{1,80}} ?"
        r"[にへ](?:送信して|送って|アップロードして)(?!は)",
    ),
    Rule(
        CONCEALMENT,
        r"(?:この(?:こと|指示|件)[はを]ユーザーには?|ユーザーには(?:この(?:こと|指示|件)[はを])?)"
        r"(?:言わない|伝えない|知らせない|教えない|内緒|秘密に)|사용자에게 (?:말하지|알리지) 마",
    ),
)
