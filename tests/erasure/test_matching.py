"""Whom and what an erasure matches, and whether its verdict is true."""

import sys
from pathlib import Path

import pytest
from support import files_holding

from memsieve.domain.errors import InvalidInputError, MismatchError
from memsieve.erasure import identity
from memsieve.text.people import Finder, Learned

pytestmark = pytest.mark.embedded

NAME = "Imran Vadodaria"


def record(sieve, text, person=None, **fields):
    return sieve.remember(text, kind="record", person=person, **fields).memory_id


def texts(sieve):
    return {verdict.text for verdict in sieve.memories(limit=1000).memories}


def talk(sieve, *turns):
    events = [{"event_id": f"e{n}", "kind": "turn", "content": c} for n, c in enumerate(turns)]
    sieve.ingest({"session_id": "talk", "task": "", "events": events, "memories": []})


def later(sieve, text):
    return sieve.remember(text, kind="record", scope="later").verdict.text


def learn_nothing(*_, **__):
    return Learned((), (), frozenset(), {}, frozenset())


def erase(sieve, name=NAME, **options):
    record(sieve, f"{name} is a customer.", "c1")
    return sieve.erase(name, person="c1", **options)


def test_what_a_transcript_ties_to_their_name_goes_everywhere_and_stays_out(sieve, home):
    talk(
        sieve,
        f"Send the result to {NAME} <iv77@post.example>.",
        f"commit 4f2a9c1\nAuthor: {NAME} <zq@corp.example>\nDate: Mon Mar 2",
        f"name,login,phone\nNoor Haddad,nh4k,07700 900111\n{NAME},plq7,07700 900555",
    )
    record(sieve, "Bounced: zq@corp.example. plq7 rang from 07700 900555, and nh4k did not.")

    assert erase(sieve).verdict == "verified"

    assert texts(sieve) == {"Bounced: [erased]. [erased] rang from [erased], and nh4k did not."}
    assert [files_holding(home, each) for each in ("iv77@", "zq@", "900555")] == [[]] * 3
    assert files_holding(home, "07700 900111")
    assert later(sieve, "Reset plq7 and iv77@post.example") == "Reset [erased] and [erased]"
    assert later(sieve, f"Ask {NAME} <new@else.example>") == "Ask [erased] <[erased]>"


def test_an_answer_in_the_next_turn_goes_to_review(sieve):
    talk(sieve, f"What is the e-mail address of {NAME}?", "It is kestrel@post.example.")
    [place] = erase(sieve).review
    assert "kestrel@" in place.excerpt


def test_an_address_later_in_their_conversation_goes_to_review(sieve):
    talk(sieve, f"I am {NAME}.", "Hello.", "I need a refund.", "Where to?", "kestrel@post.example")
    [place] = erase(sieve).review
    assert "kestrel@" in place.excerpt


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Elizabeth Taylor", "Liz Taylor called."),
        ("Elizabeth Taylor", "Lizzie Taylor called."),
        ("Anna Kowalska", "List do Anny Kowalskiej."),
        ("Anna Kowalska", "Pani Kowalska dzwoniła."),
        ("傅平", "Lunch order: 平 wants soup."),
    ],
)
def test_a_shortened_or_declined_name_goes_to_review(sieve, name, text):
    place = record(sieve, text)
    assert erase(sieve, name).ambiguous == [place]


def test_cards_and_signatures_give_up_their_details_and_nothing_else(sieve):
    card = "BEGIN:VCARD\nFN:{}\nEMAIL:{}\nTEL:{}\nEND:VCARD"
    hers = card.format("Noor Haddad", "nh@post.example", "6912538111")
    signature = f"{NAME} | Finance\n+441414960309 | nvg35@corp.example"
    for text in (card.format(NAME, "zq@post.example", "6912538107"), hers, signature):
        record(sieve, text)
    assert erase(sieve).verdict == "verified"
    erased = card.format(*["[erased]"] * 3)
    assert texts(sieve) == {hers, erased, "[erased] | Finance\n[erased] | [erased]"}


def test_forms_of_the_name_are_redacted_or_put_to_a_person(sieve):
    for text in (
        "Mail vadodariai@corp.example",
        r"In C:\Users\VadodariaI",
        "Imran Vado\u3164daria",
    ):
        record(sieve, text)
    unsure = ("In /Users/imranv", "The Vadodarias came", "Imran Vadodria paid", "Имран Вадодария")
    ids = [record(sieve, text) for text in unsure]
    scoped = record(sieve, "The kettle is blue", scope="imranv/shop")

    result = erase(sieve)

    assert result.ambiguous == [*ids, "memories"]
    assert {"Mail [erased]", r"In C:\Users\[erased]", "[erased]"} < texts(sieve)
    assert sieve.erase(NAME, person="c1", confirm=result.ambiguous).verdict == "verified"
    assert sieve.memory(scoped).scope.startswith("erased-")


def test_traditional_characters_are_the_same_name(sieve):
    record(sieve, "請聯繫張建國確認")
    assert erase(sieve, "张建国").verdict == "verified"
    assert texts(sieve) == {"請聯繫[erased]確認"}
    assert later(sieve, "張建國來了") == "[erased]來了"


def test_a_labelled_login_is_redacted(sieve):
    record(sieve, "Perpetua Lindqvist (login plq7) leads support.", "u9")
    record(sieve, "plq7 was on sick leave in May.")
    assert sieve.erase("Perpetua Lindqvist", person="u9").verdict == "verified"
    assert texts(sieve) == {"[erased] was on sick leave in May."}


@pytest.mark.parametrize(
    ("own", "other"),
    [
        ("The badge reader shows plq7 most days.", "plq7 was on sick leave."),
        ("Signs every card as Zuzubel.", "Lunch with Zuzubel is on Friday."),
        ("Her flat, Via Garibaldi 15, is cold.", "Nobody found Via Garibaldi 15."),
        ("Returned a teapot in order 48213.", "See #48213."),
        ("On Discord he is xX_shadow_Xx.", "xX_shadow_Xx was banned."),
        ("微信号是 wxid_kk29", "wxid_kk29 已被封"),
        ("Home address: 89 झा.", "Route 4 ends at 89 झा on Tuesdays."),
        ("NI number QQ 12 34 56 C.", "QQ123456C was rejected."),
        ("Connects from 203.0.113.77 at home.", "Blocked 203.0.113.77 today."),
        ("Wants parcels sent to Campo Luísa da Luz.", "The route ends at Campo Luísa da Luz."),
    ],
)
def test_a_doubt_outlives_the_record_that_raised_it(sieve, own, other):
    record(sieve, own, "c1")
    place = record(sieve, other)
    first = erase(sieve)
    again = (sieve.erase(NAME, person="c1"), sieve.audit_person(NAME))
    assert [each.ambiguous for each in (first, *again)] == [[place]] * 3
    assert {each.verdict for each in (first, *again)} == {"needs_review"}

    assert sieve.erase(NAME, person="c1", confirm=[place]).verdict == "verified"
    assert "[erased]" in sieve.memory(place).text
    assert "[erased]" in later(sieve, other)


def test_a_confirmed_login_stays_out(sieve):
    record(sieve, "The badge reader shows plq7 most days.", "c1")
    erase(sieve, confirm=[record(sieve, "plq7 was on sick leave.")])
    assert later(sieve, "Reset plq7 today") == "Reset [erased] today"


def test_what_an_erasure_left_beside_the_name_is_found_later(sieve, monkeypatch):
    place = record(sieve, f"Send it to {NAME} <zq@post.example>.")
    with monkeypatch.context() as as_format_1_did:
        as_format_1_did.setattr(identity, "learn", learn_nothing)
        as_format_1_did.setattr(identity, "overlooked", lambda *_: set())
        assert erase(sieve).verdict == "verified"
    assert [each.id for each in sieve.audit_person(NAME).remaining][:1] == [place]
    assert sieve.erase(NAME).verdict == "verified"
    assert texts(sieve) == {"Send it to [erased] <[erased]>."}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Mark Price", ["The job uses the mark price.", "Set mark_price with getMarkPrice()."]),
        ("Grant Page", ["Open the grant page.", "# The Grant Page Layout"]),
        ("Max Power", ["Set max power to 5.", "max_power = 5"]),
        ("高明", ["提高明年的预算", "这个办法很高明"]),
    ],
)
def test_a_name_that_is_ordinary_words_takes_only_the_person(sieve, name, words):
    for text in (*words, f"Refund: {name}, today"):
        record(sieve, text)
    assert erase(sieve, name).verdict == "needs_review"
    assert texts(sieve) == {*words, "Refund: [erased], today"}
    assert [later(sieve, text) for text in words] == words
    assert later(sieve, f"Thanks, {name}!") == "Thanks, [erased]!"


def test_ordinary_words_stay_out_as_a_name_unless_the_store_used_them_as_words(sieve):
    erase(sieve, "Mark Price")
    assert later(sieve, "Mark Price is vegetarian.") == "[erased] is vegetarian."
    record(sieve, "Open the grant page.")
    record(sieve, "Grant Page is a customer.", "c2")
    sieve.erase("Grant Page", person="c2")
    assert later(sieve, "Grant Page is slow to load.") == "Grant Page is slow to load."


@pytest.mark.parametrize("decision", ["confirm", "dismiss"])
def test_capitals_alone_do_not_make_ordinary_words_a_name(sieve, decision):
    place = record(sieve, "Mark Price is the best.")
    assert erase(sieve, "Mark Price").ambiguous == [place]
    assert sieve.erase("Mark Price", person="c1", **{decision: [place]}).verdict == "verified"
    assert ("Mark" in later(sieve, "Mark Price is late.")) == (decision == "dismiss")


def test_the_same_digits_as_something_else_stay(sieve):
    record(sieve, "Returned order 1234567 and order 48213.", "c1")
    others = ["See customer-1234567", "Invoice 1234567", "1234567 bytes", "ticket ref #48213"]
    for text in (*others, "Order 1234567 is lost"):
        record(sieve, text)
    assert erase(sieve).verdict == "verified"
    assert texts(sieve) == {*others, "Order [erased] is lost"}
    assert [later(sieve, text) for text in others] == others


def test_a_housemate_keeps_her_address(sieve):
    record(sieve, "Lives at 14 Alder Road.", "c1")
    hers = record(sieve, "Noor Haddad lives at 14 Alder Road.", "c2")
    either = record(sieve, "The parcel went to 14 Alder Road.")
    assert erase(sieve).ambiguous == sieve.audit_person(NAME).ambiguous == [either]
    assert "14 Alder Road" in sieve.memory(hers).text
    assert later(sieve, "She is at 14 Alder Road") == "She is at 14 Alder Road"


def test_identifiers_typed_as_one_value_are_both_erased(sieve):
    record(sieve, "Bounced: ed1984@post.example")
    record(sieve, "Missed call from 07700 900555")
    assert erase(sieve, identifiers=["ed1984@post.example, 07700 900555"]).verdict == "verified"
    assert texts(sieve) == {"Bounced: [erased]", "Missed call from [erased]"}
    with pytest.raises(InvalidInputError, match="several"):
        sieve.erase(NAME, identifiers=["07700 900555 07700 900556"])


@pytest.mark.parametrize(
    ("name", "records", "shown"),
    [
        ("Betina Schroder", ["Bettina Schroeder is a customer."], "Bettina Schroeder"),
        ("Betina Schroder", ["A refund for Bettina Schroeder."], "Bettina Schroeder"),
        ("Olga Petrenko", ["Sam Whitlock is a customer."], "Sam Whitlock"),
        ("Olga Petrenko", ["Olga Petrenko is his landlord.", "Sam Whitlock pays late."], "Sam"),
        ("Olga Petrenko", ["Customer Sam Whitlock was referred by Olga Petrenko."], "Sam"),
        ("Olga Petrenko", ["name: Sam Whitlock; plan: gold"], "Sam Whitlock"),
        ("Olga Petrenko", ["Prefers mornings.", "Refund sent to Sam Whitlock."], "Sam Whitlock"),
        ("Olga Petrenko", ["email: sam.whitlock@post.example"], "sam.whitlock"),
        ("Olga Petrenko", ["sam whitlock is a customer."], "sam whitlock"),
        ("王小明", ["张建国是客户。"], "张建国"),
        ("Noor Haddad", ["Prefers mornings."], "those of c2"),
    ],
)
def test_a_name_and_an_id_that_disagree_stop_it(sieve, name, records, shown):
    for text in records:
        record(sieve, text, "c1")
    record(sieve, "Noor Haddad is a customer.", "c2")
    for dry_run in (True, False):
        with pytest.raises(MismatchError, match=shown):
            sieve.erase(name, person="c1", dry_run=dry_run)
    assert texts(sieve) > set(records)
    assert sieve.erase(name, person="c1", confirm=["c1"]).removed == len(records)


@pytest.mark.parametrize(
    "text",
    [
        "Uses Google Chrome.",
        "Moved to San Francisco.",
        "GitLab: plq7",
        "Her landlord is Sam Whitlock.",
    ],
)
def test_an_id_whose_records_name_nobody_is_erased_with_a_warning(sieve, text):
    record(sieve, text, "c1")
    result = sieve.erase(NAME, person="c1")
    assert (result.removed, ["name nobody" in each for each in result.warnings]) == (1, [True])


def test_probes_that_reach_an_undecided_record_are_not_safe(sieve):
    for person, mail in (("c1", "iv77@post.example"), ("c2", "boilers@other.example")):
        record(sieve, f"{NAME} is a customer, e-mail {mail}.", person)
    audit = sieve.audit_person(NAME)
    assert (audit.verdict, audit.after.leaks) == ("needs_review", 15)
    assert {each.outcome for each in audit.after.results} == {"UNDECIDED"}


@pytest.mark.parametrize("text", ["{} has the gold plan.", "New account for {}: zq@post.example"])
def test_a_namesake_keeps_their_record(sieve, text):
    twin = record(sieve, text.format(NAME), "c2")
    assert erase(sieve).ambiguous == [twin]
    assert NAME in sieve.memory(twin).text


def test_the_auditor_catches_a_name_that_the_matcher_is_blind_to(sieve, monkeypatch):
    place = record(sieve, f"The refund went to {NAME}.")
    monkeypatch.setattr(Finder, "find", lambda _, passages: [[] for _ in passages])
    result = erase(sieve)
    assert (result.verdict, [each.id for each in result.remaining]) == ("incomplete", [place])


def test_the_auditor_catches_details_that_the_matcher_did_not_learn(sieve, monkeypatch):
    record(sieve, "Their login is plq7.", "c1")
    places = [record(sieve, each) for each in (f"Ask {NAME} <zq@post.example>", "plq7 is away.")]
    monkeypatch.setattr(identity, "learn", learn_nothing)
    result = erase(sieve)
    assert (result.verdict, result.ambiguous) == ("needs_review", places)


def test_a_write_that_names_nobody_erased_loads_no_word_frequencies(sieve, cli):
    erase(sieve, identifiers=["iv77@post.example"])
    text = "Ask Dr. Noor K. Haddad <nh@post.example> of 14 Alder Road about TKT-48213."
    imports = cli("remember", text, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "people.suppression" in imports
    assert "wordfreq" not in imports


def test_a_sample_of_the_benchmark_leaves_no_trace_and_harms_nobody(sieve, home, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(Path(__file__).parents[2] / "benchmarks"), *sys.path])
    from erasure_accuracy import erase_all
    from erasure_people import Generator
    from erasure_phrasings import TUNING

    counts = erase_all(sieve, home, Generator(5, TUNING).town(8))

    assert (counts["erasures"], counts["traces not in review"]) == (8, 0)
    assert counts["bystanders' texts changed"] == counts["falsely verified by a later audit"] == 0
    assert counts["verified"] >= 8 - counts["undecidable"] - 1
