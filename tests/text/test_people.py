"""Texts are written with their result: ⟦certain⟧ and ‹uncertain›."""

import re

import pytest

from memsieve.domain.errors import InvalidInputError
from memsieve.text.people import (
    BroadMatcher,
    Finder,
    Passage,
    Person,
    listed_spans,
    person_of,
    replace_spans,
)

IMRAN = Person(
    "Imran Vadodaria",
    aliases=("Immy",),
    identifiers=(
        "TKT-48213",
        "iv.home@example.com",
        "+91 98765 43210",
        "14,500",
        "GB29 NWBK 6016 1331 9268 19",
        "@ivado_77",
        "14 Alder Road",
    ),
)


def plain(marked):
    return re.sub("[⟦⟧‹›]", "", marked)


def marked_by(person, *texts, own=False):
    finder = Finder(person)
    results = []
    everything = finder.find([Passage(plain(text), own) for text in texts])
    for text, mentions in zip(map(plain, texts), everything, strict=True):
        assert finder.traces.in_text(text) or not mentions
        result = text
        for each in reversed(mentions):
            left, right = "⟦⟧" if each.certain else "‹›"
            head, found, tail = (
                result[: each.start],
                text[each.start : each.end],
                result[each.end :],
            )
            result = head + left + found + right + tail
        results.append(result)
    return results


def suppressed(person, text, seen=()):
    keys = Finder(person).suppression_keys([Passage(each) for each in seen])
    spans = listed_spans(text, keys.__contains__)
    return replace_spans(text, spans, lambda found: f"⟦{found}⟧")


SPELLINGS = [
    "⟦Vadodaria, Imran⟧ called",
    "Ask ⟦Mr. Vadodaria⟧'s wife",
    "Signed ⟦I. Vadodaria⟧ and ⟦Vadodaria, I.⟧",
    "⟦ÍMRAN VADODARIA⟧, or ⟦I\u0301mran Vadodaria\u0301⟧!",
    "⟦Imran\nVadodaria⟧; ⟦Imran K. Vadodaria⟧ and ⟦Imran Yusuf Vadodaria⟧’s file",
    "⟦Im\u200bran Vado\u00addaria⟧ or ⟦Ｉｍｒａｎ Ｖａｄｏｄａｒｉａ⟧",
    "/data/⟦imran-vadodaria⟧.csv and ⟦ImranVadodaria⟧Invoice.pdf",
    "⟦imranvadodaria92@mail.example⟧, ⟦ivadodaria@corp.example⟧, ⟦@imran_vadodaria⟧",
    "?q=⟦Imran%20Vadodaria⟧&r=⟦\\u00cdmran+Vadodaria⟧",
    "one\\n⟦imran vadodaria⟧\\ntwo",
    "Priya Shah, ⟦Imran Vadodaria⟧, Tom Lee",
    "⟦Immy⟧ is here",
    "exports/⟦iv.home@example.com⟧.json",
    "⟦TKT48213⟧, ⟦tkt 48213⟧, ticket ⟦48213⟧, ticket ref ⟦#48213⟧, ⟦TKT–48213⟧.pdf",
    "⟦IV.HOME@EXAMPLE.COM⟧. Or ⟦iv.home+shop@example.com⟧",
    "⟦9876543210⟧, ⟦098765-43210⟧, ⟦(+91) 98765-43210⟧, ⟦0091 98765 43210⟧, ⟦९८७६५ ४३२१०⟧",
    "On 2026-01-02 ⟦98765 43210⟧ rang 5 times",
    "Rs.⟦14,500⟧, ₹⟦14500⟧, ⟦14,500.00⟧",
    "⟦gb29nwbk60161331926819⟧ or ⟦GB29-NWBK-6016-1331-9268-19⟧",
    "⟦IVADO_77⟧ lives at ⟦14 alder rd⟧.",
    "请联系⟦Imran Vadodaria⟧确认,电话⟦9876543210⟧。",
]
BYSTANDERS = [
    "Imran Qureshi lives on Imran Khan Road and paid 114,500.",
    "Imran Qureshi called. Imran wants a refund.",
    "Priya Vadodaria, Imran Qureshi and P. Vadodaria",
    "Priya Vadodaria (Imran Qureshi's wife)",
    "Simran Vadodaria and Imran Vadodarian",
    "priya.vadodaria@corp.example, imran_qureshi.csv, xiv.home@example.com",
    "TKT-482130, TKT-148213, INV-48213, TKT-48213-2, $48213, port 48213",
    "customer-48213, order 48213, Order #48213, invoice no. 48213, account_48213",
    "+44 98765 43210, 198765432101, 98765 43211, 4111 9876 5432 1022",
    "14,500,000 or 14,500.75 or 145.00 or 1,14,500",
    "114 Alder Road, ivado_778",
    "3fa14500bc 550e8400-e29b-41d4-a716-446655414500 ab9876543210cd",
]
OTHER_NAMES = [
    ("Jürgen Müller", "⟦Juergen Mueller⟧; ⟦Jurgen Muller⟧; ⟦JÜRGEN MÜLLER⟧; ⟦Herr Müller⟧"),
    ("Juergen Mueller", "⟦Jürgen Müller⟧"),
    ("Ludwig van der Berg", "⟦Berg, Ludwig van der⟧; ⟦Mr. van der Berg⟧; ⟦L. van der Berg⟧"),
    ("María José García López", "⟦Maria Garcia Lopez⟧; ⟦García López, María José⟧"),
    ("Siobhán O'Brien-Kaya", "⟦Siobhan O’Brien Kaya⟧; ⟦siobhan.obrien-kaya@mail.example⟧"),
    ("Dr. Jean-Luc Picard, PhD", "⟦Jean Luc Picard⟧; ⟦J.-L. Picard⟧; ⟦jeanluc.picard⟧"),
    ("Fiona McDonald", "⟦FIONA MCDONALD⟧; ⟦Fiona Mc Donald⟧"),
    ("Li Na", "⟦Li Na⟧; ⟦Na Li⟧; Lina; Li Nan"),
    ("Will Young", "⟦Will Young⟧ will call ⟦will.young@mail.example⟧. Will young people come?"),
    ("王小明", "请联系⟦王小明⟧确认,不是李小明,也不是王小红"),
    ("田中 太郎", "⟦田中太郎⟧さんと⟦田中　太郎⟧様、山田太郎"),
    ("김민수", "⟦김민수⟧님이 ⟦김 민수⟧는 박민수 김민숙"),
    ("สมชาย ใจดี", "คุณ⟦สมชาย ใจดี⟧โทรมา"),
    ("Иван Петров", "⟦ИВАН ПЕТРОВ⟧; ⟦Петров И.⟧; Анна Петрова"),
    ("इमरान वडोदरिया", "कल ⟦इमरान वडोदरिया⟧ ने कहा"),
]


@pytest.mark.parametrize("text", SPELLINGS)
def test_every_spelling_is_found_and_suppressed(text):
    assert marked_by(IMRAN, text) == [text]
    assert suppressed(IMRAN, plain(text)) == text


@pytest.mark.parametrize("text", BYSTANDERS)
def test_namesakes_and_look_alikes_are_left_by_all_three_matchers(text):
    assert marked_by(IMRAN, text) == [text]
    assert suppressed(IMRAN, text) == text
    assert not BroadMatcher(IMRAN).catches(text)


@pytest.mark.parametrize(
    ("identifier", "text"),
    [
        ("ORD-002000", "order ⟦2000⟧, ⟦order-2000⟧; customer-2000, ticket #2000, ticket ref #2000"),
        ("order #2000", "Order no. ⟦2000⟧, booking ⟦2000⟧; customer id 2000, case #2000"),
        ("order #1234567", "Invoice 1234567, customer-1234567, 1234567 bytes"),
        ("order #2000", "Fixed in PR ‹#2000›, after ‹2000› tries"),
        ("CUST-2000", "account ⟦2000⟧; order 2000, TKT-2000"),
        ("HD-2000", "ticket ‹2000›, order ‹2000›; $2000"),
        ("1234567", "Call ⟦1234567⟧ or ⟦123 4567⟧"),
        ("1234567", "Invoice ‹1234567›, ‹customer-1234567›, ‹1234567› bytes"),
    ],
)
def test_a_reference_is_matched_only_as_the_thing_that_it_numbers(identifier, text):
    person = Person("Imran Vadodaria", identifiers=(identifier,))
    assert marked_by(person, text) == [text]
    assert suppressed(person, plain(text)) == re.sub("[‹›]", "", text)
    assert not BroadMatcher(person).catches(re.sub("⟦.*?⟧", "[erased]", text))


@pytest.mark.parametrize("text", ["about order 2000", "order ref #2000", "Booking: 2000"])
def test_the_auditor_sees_a_learned_reference(text):
    assert BroadMatcher(Person("Imran Vadodaria", identifiers=("order #2000",))).catches(text)


@pytest.mark.parametrize(("name", "text"), OTHER_NAMES)
def test_names_of_other_shapes_and_scripts_are_matched(name, text):
    assert marked_by(Person(name), text) == [text]
    assert suppressed(Person(name), plain(text)) == text
    assert BroadMatcher(Person(name)).catches(plain(text))
    assert not BroadMatcher(Person(name)).catches(re.sub("⟦.*?⟧", "[erased]", text))


@pytest.mark.parametrize(
    "texts",
    [
        ["Reassure ⟦Vadodaria⟧ that it ships", "spoke with ⟦vadodaria⟧"],
        ["Priya Vadodaria paid", "‹Mr. Vadodaria› paid", "‹Vadodaria› paid", "⟦I. Vadodaria⟧ paid"],
        ["⟦IK Vadodaria⟧ paid", "PK ‹Vadodaria› paid", "Mohammed Imran paid"],
        ["Isha Vadodaria paid", "‹I. Vadodaria› paid"],
        ["‹Mr. Vadodaria› paid", "‹Mrs. Vadodaria› paid"],
        ["Priya Vadodaria says that ‹Mr. Vadodaria› will pay"],
        ["Ms. Priya Vadodaria called. Ms. Vadodaria will pay"],
        ["‹Imran› called", "⟦Imran Vadodaria⟧ called. In Mumbai ⟦Imran⟧ paid."],
        ["⟦TKT-48213⟧: ⟦Imran⟧ wants a refund", "about ‹48213›"],
        ["⟦Imran Vadodaria⟧ met Imran Qureshi. ‹Imran› left."],
        ["Imran Qureshi paid", "Qureshi, Imran paid", "imran qureshi paid"],
        ["‹Imran Vadodaria-Smith›", "‹Imran Vadodaria› Road", "Placate ‹Vadodaria› before noon"],
    ],
)
def test_a_short_name_is_certain_only_where_nobody_else_fits(texts):
    assert marked_by(IMRAN, *texts) == texts


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("राकेश चटर्जी", "राकेश तमांग"),
        ("沈建国", "高建国"),
        ("高橋 幹", "山本 幹"),
        ("Bernard Dufour", "Alain Bernard"),
    ],
)
def test_someone_with_half_the_name_is_known_by_their_own_record(name, other):
    record = Passage(f"{other}, zq@post.example", foreign=True)
    assert Finder(Person(name)).find([record, Passage(f"{other} paid.")]) == [[], []]


@pytest.mark.parametrize(("name", "text"), [("沈建国", "找建国"), ("राकेश चटर्जी", "राकेश का")])
def test_a_word_beside_the_given_name_makes_no_other_person(name, text):
    [found] = Finder(Person(name)).find([Passage(f"{text}: zq@post.example", foreign=True)])
    assert [each.certain for each in found] == [False]


def test_an_alias_made_of_the_surname_does_not_take_a_relative():
    person = Person(IMRAN.name, aliases=("Mr. Vadodaria", "I. Vadodaria"))
    texts = ["Priya Vadodaria paid", "For ‹Vadodaria› I think so"]
    assert marked_by(person, *texts) == texts


def test_a_phone_given_without_its_plus_is_found_without_its_country_code():
    person = Person(IMRAN.name, identifiers=("919876543210",))
    assert marked_by(person, "on 98765 43210") == ["on ⟦98765 43210⟧"]


def test_a_given_name_is_certain_in_their_own_records():
    assert marked_by(IMRAN, "Imran likes tea", own=True) == ["⟦Imran⟧ likes tea"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Will Young", "Will you come? The young will inherit. Will do. I WILL NOT GO"),
        ("Will Young", "⟦Will Young⟧ called. Will you come? ⟦Will⟧ disputes the charge."),
        ("Mark Price", "‹Mark Price› is the fair value. | Symbol | ‹Mark Price› |"),
        ("Boris Levenshtein", "Use the ‹Levenshtein› distance. ‹Levenshtein› is slow."),
        ("Boris Levenshtein", "⟦Levenshtein⟧ called."),
        ("Will Young", "Ask ‹Will› about it"),
        ("Mark Brown", "Brown bag lunch. A brown bag. Mark the date. ‹mark brown› bags as sold"),
        ("Mark Brown", "Join the Brown Bag session at Brown University"),
        ("May Chen", "May 2026, in May, 5 May. May I go? You may. May is busy."),
        ("May Chen", "⟦May Chen⟧ starts in May. ⟦May⟧ said so."),
        ("Tom Lantern", "Light the lantern, then buy lantern oil"),
        ("Claude Martin", "Edit CLAUDE.md and ~/.claude/settings.json"),
        ("Claude Martin", "⟦Claude Martin⟧ edited ‹CLAUDE›.md"),
        ("Gopal Kadakia", "Address: 23/366, ‹Kadakia›"),
        ("Will Young", "Call downloadWillBegin first"),
        ("山本 太郎", "Address: 735 山本 Street"),
        ("Ann Lee", "Mary ‹Ann Lee› called"),
        ("王伟", "⟦王伟⟧明天来。‹王伟›明来了。"),
    ],
)
def test_names_that_are_words_or_parts_of_longer_names_are_told_apart(name, text):
    assert marked_by(Person(name), text) == [text]


def test_suppression_never_holds_a_bare_part_and_drops_short_forms_for_a_namesake():
    assert suppressed(IMRAN, "Imran and Vadodaria") == "Imran and Vadodaria"
    text = "Mr. Vadodaria and I. Vadodaria"
    assert suppressed(IMRAN, text, seen=["Priya Vadodaria called"]) == text


def test_a_mention_says_whether_an_identifier_made_it():
    [found] = Finder(IMRAN).find([Passage("Imran Vadodaria, TKT-48213")])
    assert [each.by_identifier for each in found] == [False, True]


@pytest.mark.parametrize(
    "person",
    [
        Person(""),
        Person("Q"),
        Person("Q. Z."),
        Person("王"),
        Person("Ann Lee", aliases=("Q",)),
        Person("Ann Lee", identifiers=("12",)),
        Person("Ann Lee", identifiers=("0000",)),
    ],
)
def test_what_is_too_short_is_refused_without_being_quoted(person):
    with pytest.raises(InvalidInputError, match="too short") as refusal:
        Finder(person)
    assert not re.search("Q|12|王", str(refusal.value))


def test_overlapping_spans_are_replaced_as_one():
    assert replace_spans("abcdefg", [(4, 5), (1, 3), (2, 4)], "<{}>".format) == "a<bcd><e>fg"


@pytest.mark.parametrize(
    "text",
    [
        "I m r a n V a d o d a r i a",
        "Imran%2520Vadodaria",
        "98-76-54-32-10",
        "Imran~Vadodaria",
        "Imran K. Vadodaria",
    ],
)
def test_the_broad_matcher_sees_through_further_disguises(text):
    assert BroadMatcher(IMRAN).catches(text)


def test_a_name_and_an_address_that_are_both_in_review_are_no_leak():
    pieces = ["June Harding", "june.harding3@corp.example"]
    assert not BroadMatcher(Person("June Harding")).catches("{} <{}>".format(*pieces), pieces)


def test_needles_cover_unicode_forms_and_leave_out_what_chance_would_match():
    needles = BroadMatcher(Person("Zoë Brown", identifiers=("14,500", "+91 98765 43210"))).needles()
    expected = ("zoë brown", "zoe\u0308 brown", "zoe brown", "9876543210")
    assert {each.encode() for each in expected} <= set(needles)
    assert not {b"brown", b"14500", b"14,500"} & set(needles)


@pytest.mark.parametrize("written", ["Иван Петров", "ИВАН ПЕТРОВ", "иван петров"])
def test_needles_are_found_in_bytes_whose_ascii_alone_was_lowered(written):
    raw = written.encode().lower()
    assert any(needle in raw for needle in BroadMatcher(Person("Иван Петров")).needles())


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ("name:ann lee|beside:ann lee|name:lee ann", "⟦Ann Lee⟧, ⟦lee_ann⟧"),
        ("title:mr patel|initial:r patel", "⟦Mr. Patel⟧; ⟦R. Patel⟧; ⟦rpatel@x.example⟧"),
        ("name:mark price|beside:mark price", "⟦Mark Price⟧ uses the mark price"),
        ("name:bob|name:王小明", "⟦Bob⟧ 联系⟦王小明⟧"),
        ("num:1234567|national:1234567", "order ⟦1234567⟧"),
        ("ref order:2750|ref:2750|bare:275000", "order ⟦2750⟧, ⟦#2750⟧, ⟦275000⟧"),
        ("mail:iv@x.example|code:tkt48213", "⟦IV@x.example⟧ on ⟦tkt 48213⟧"),
        ("street:14alderroad|code:ivado", "⟦14 Alder Rd⟧ and ⟦@ivado⟧"),
    ],
)
def test_the_keys_that_format_1_stored_still_suppress(keys, text):
    spans = listed_spans(plain(text), keys.split("|").__contains__)
    assert replace_spans(plain(text), spans, "⟦{}⟧".format) == text


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("a1@x.example b2@x.example", ["a1@x.example", "b2@x.example"]),
        ("email: a1@x.example; phone: +44 7700 900555", ["a1@x.example", "+44 7700 900555"]),
        ("07700900555,07700900556", ["07700900555", "07700900556"]),
        ("login zorblat / ticket TKT-1234", ["zorblat", "TKT-1234"]),
        ("plq7 TKT-1234", ["plq7", "TKT-1234"]),
        ("14 Alder Road, Leeds, 07700 900555", ["07700 900555", "14 Alder Road, Leeds"]),
        ("GB29 NWBK 6016 1331 9268 19", ["GB29 NWBK 6016 1331 9268 19"]),
        ("14,500", ["14,500"]),
    ],
)
def test_a_value_is_split_only_between_identifiers(value, expected):
    assert list(person_of("Ann Lee", [], [value]).identifiers) == expected


def test_an_address_typed_with_the_name_is_an_identifier_and_two_names_are_refused():
    assert person_of("Ann Lee <a1@x.example>", [], []) == Person("Ann Lee", (), ("a1@x.example",))
    for name, aliases in (("Ann Lee and Tom Wu", []), ("Ann Lee", ["Annie, Nan"])):
        with pytest.raises(InvalidInputError):
            person_of(name, aliases, [])
