"""The closed classes of words around a name. All are folded, most are English."""

import re

from memsieve.text.terms import STOP_WORDS


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


MALE_TITLES = _set("mr mister sir herr herrn monsieur senor sr signor shri sri dhr lord pan")
FEMALE_TITLES = _set(
    "mrs ms miss madam madame mme mlle frau senora sra srta signora smt dame lady mevrouw pani"
)
TITLES = MALE_TITLES | FEMALE_TITLES | _set("mx dr dra doctor prof professor rev capt dott adv")
SUFFIXES = _set("jr sr ii iii iv phd md esq")
HONORIFICS = _set("san sama kun chan sensei ji bhai sahib saheb garu ssi")
PARTICLES = _set(
    "van von der den de del della di da das dos do du la le las los ter ten zu bin binti bint ibn "
    "al el y e o d st"
)
STREETS = _set("road rd street avenue ave boulevard blvd marg")
ADDRESS_WORDS = STREETS | _set(
    """lane drive flat apt suite nagar chowk ul ulica al aleja pl plac rue chemin calle avenida
    paseo camino plaza rua praça travessa viale piazza strasse str weg gasse allee platz straat
    ул улица пр пер наб бул ш д οδόσ λεωφ"""
)
"""Beside a number, they make a run of names a postal address. These keep their accents."""
PLACES = STREETS | _set(
    """lane drive square park bridge station airport hall tower plaza nagar university college
    school hospital stadium river lake county foundation institute ltd inc llc gmbh corp bank
    industries motors holdings hotel"""
)
CALENDAR = _set(
    """january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday summer autumn winter spring
    easter"""
)
DETERMINERS = _set("a an the this these those some any each every no my our your their its his")

PERSON_VERBS = _set(
    """says said asks asked wants wanted calls called phoned rang writes wrote emailed replied
    told tells thinks thought prefers preferred likes needs agreed confirmed reported
    complained paid requested approved signed sent owns owes works lives joined left met
    mentioned promised cancelled canceled ordered referred reviewed spoke manages leads runs
    knows has had is was"""
)
ACTING = re.compile(rf" (?:{'|'.join(sorted(PERSON_VERBS))})\b|'s\b")
"""What follows a person's name: one of those verbs, or a possessive."""

LEADING_NAMES = _set(
    "mary marie maria anna anne ann ana sarah jean john juan jose luis hans karl mohammed muhammad "
    "mohamed abdul"
)
"""Given names that often stand before a second one: Mary Ann Lee is not Ann Lee."""

FUNCTION_WORDS = STOP_WORDS | _set(
    """today yesterday tomorrow tonight via per cc bcc fw fwd attn regarding since without within
    among against although though because unless whether however meanwhile later earlier still
    already never always often maybe perhaps apparently unfortunately finally recently
    currently directly first last next yes ok okay hi hello hey dear thanks thank regards
    cheers sorry und oder mit von fur bei et avec pour chez con para por hola bonjour hallo
    merci danke"""
)
GRAMMAR = FUNCTION_WORDS - _set("will may can do an he so to you s t m i a")
"""Those that are no part of anyone's name."""

NUMBERED_THINGS = {
    "ticket": ("ticket", "tkt", "tck", "tick", "case", "inc", "claim", "clm"),
    "order": ("order", "ord", "booking", "bk"),
    "invoice": ("invoice", "inv"),
    "account": ("account", "acct", "acc", "customer", "cust", "cus", "member", "policy", "pol"),
}
"""The words and prefixes that say what a number belongs to."""
