import pytest

from memsieve.text.people import Finder, Mention, Passage, Person, learn

IMRAN = Person("Imran Vadodaria")


def weighed(own, others=(), person=IMRAN):
    passages = [*(Passage(text, own=True) for text in own), *map(Passage, others)]
    found = zip(passages, Finder(Person(person.name)).find(passages), strict=True)
    named = {passage: mentions for passage, mentions in found if mentions or passage.own}
    return learn(person, named, lambda traces: [p for p in passages if traces.in_text(p.text)])


def learned(own, others=(), person=IMRAN):
    found = weighed(own, others, person).identifiers
    return tuple(each for each in found if each not in person.identifiers)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Imran's phone is +91 98765 43210.", ["+91 98765 43210"]),
        (
            "Email: iv77@mail.example. Lives at 14 Alder Road.",
            ["iv77@mail.example", "iv77", "14 Alder Road"],
        ),
        ("Refund to GB29 NWBK 6016 1331 9268 19", ["GB29 NWBK 6016 1331 9268 19"]),
        ("On Twitter he is @ivado; cc @priya", ["@ivado"]),
        ("Imran Vadodaria opened HD-7781 about order 99182", ["HD-7781", "order #99182"]),
        ("Imran Vadodaria's Acme Cloud account is AC-77120.", ["AC-77120"]),
        ("Imran called the support line 022 4000 1234 from 98765 43210", ["98765 43210"]),
        ("Agent Priya Nair (+44 20 7946 0958) handled ticket ZD-48213", ["ZD-48213"]),
        (
            "Imran Vadodaria (iv77@mail.example, 98765 43210) wants a refund",
            ["iv77@mail.example", "iv77", "98765 43210"],
        ),
        ("Imran prefers WhatsApp on +234 803 555 0888", ["+234 803 555 0888"]),
        ("Logs in to the portal as plq7. We know him as Zuzubel.", ["plq7", "Zuzubel"]),
        ("His login on the wiki is plq7.", ["plq7"]),
        ("Her Jira id is plq7.", ["plq7"]),
        ("Customer ID: C-20931, phone 020 7946 0958", ["C-20931", "020 7946 0958"]),
    ],
)
def test_what_their_records_show_to_be_theirs_is_learned(text, expected):
    assert sorted(learned([text])) == sorted(expected)


@pytest.mark.parametrize(
    "text",
    [
        "Told him to write to support@acme.example or call +91 22 4000 1234.",
        "Our number is +44 20 7946 0958",
        "+44 20 7946 0958 is the support line",
        "He was referred by Tom Lee, account AC-55120.",
        "Account AC-55120 belongs to Tom Lee.",
        "Same fault as Tom Lee's ticket TKT-55120",
        "Imran's neighbour Ben Ortiz (ben@post.example) has ticket T-90555",
        "Imran reported the same issue as ticket T-80001",
        "Emergency contact for Imran Vadodaria: 07700 900111",
        "Lawyer of Imran Vadodaria: zq@post.example",
        "His wife's number is +91 91234 56789",
        "Priya replied. Replies go to priya.nair@acme.example",
        "Paid Rs 14,500 on 2026-03-04 at 10:30 for SKU AB-12345, version 2.3.1, from 10.20.30.40",
        "Uses router RT-5500 under ISO-27001, and will order 2500 units in 2026",
    ],
)
def test_what_belongs_to_others_or_to_nobody_is_not_learned(text):
    assert learned([text]) == ()


def test_a_number_that_other_customers_use_is_not_learned():
    own = ["Imran asked for a call back, see +91 22 4000 1234"]
    others = [f"{name} rang +91 22 4000 1234" for name in ("Tom Lee", "Ann Wu", "Raj Rao")]
    assert learned(own) == ("+91 22 4000 1234",)
    assert learned(own, others) == ()


def test_another_record_can_show_an_identifier_to_be_someone_elses():
    assert learned(["Asked about account AC-55120"], ["Tom Lee's account is AC-55120"]) == ()


def test_a_ticket_stays_theirs_when_staff_discuss_it():
    others = [f"{name} is working on TKT-48213" for name in ("Tom Lee", "Ann Wu", "Raj Rao")]
    assert learned(["Raised TKT-48213 about a refund"], others) == ("TKT-48213",)


def test_an_identifier_is_returned_once_and_only_if_new():
    own = ["His phone is +91 98765 43210", "His phone is 098765-43210"]
    assert learned(own) == ("+91 98765 43210",)
    assert learned(own, person=Person(IMRAN.name, identifiers=("9876543210",))) == ()


@pytest.mark.parametrize(
    "text",
    [
        "Imran Vadodaria's email is zq@post.example.",
        "Reviewers: 村上 千代 <mc@post.example>, Imran Vadodaria <zq@post.example>",
        "Tom Lee,tl@post.example,Leeds\nImran Vadodaria,zq@post.example,Pune",
        '[{"email": "zq@post.example", "name": "Imran Vadodaria"}, {"email": "tl@post.example"}]',
        "- name: Imran Vadodaria\n  email: zq@post.example\n- email: tl@post.example",
        '<a href="mailto:zq@post.example">Imran Vadodaria</a>',
        '{"owner": "Imran Vadodaria", "owner_email": "zq@post.example"}',
        "Name: Imran Vadodaria\nPrimary email: zq@post.example",
        "Ask [Imran Vadodaria](mailto:zq@post.example) first",
        "Regards\nImran Vadodaria\nMail zq@post.example",
        "Regards,\nImran Vadodaria\nPurchasing\nzq@post.example\n\nhelp@post.example",
    ],
)
def test_an_address_that_any_text_ties_to_their_name_is_theirs(text):
    assert learned([], [text]) == ("zq@post.example",)


@pytest.mark.parametrize(
    "text",
    [
        "Imran Vadodaria emailed zq@post.example about it.",
        "Cc: Imran Vadodaria, zq@post.example",
        "Imran Vadodaria,Tom Lee,zq@post.example",
        "Tell Imran Vadodaria that my address is zq@post.example",
        "Le courriel de Imran Vadodaria est zq@post.example",
    ],
)
def test_an_address_that_only_stands_near_their_name_is_a_doubt(text):
    found = weighed([], [text])
    assert (found.identifiers, found.doubts) == ((), ("zq@post.example",))


def test_a_toll_free_number_in_their_signature_is_a_doubt():
    found = weighed([], ["Regards,\nImran Vadodaria\n+44(0)808 157 0402"])
    assert (found.identifiers, found.doubts) == ((), ("+44(0)808 157 0402",))


def test_a_toll_free_number_in_their_record_is_a_doubt():
    assert weighed(["Write or phone +44(0)808 157 0402."]).doubts == ("+44(0)808 157 0402",)


@pytest.mark.parametrize("address", ["42132 Stephanie Spring", "경기도 서산시 학동24로 지하527"])
@pytest.mark.parametrize(
    "own", ["Moved to {} last spring.", "Lives at {}.", "Address: {}", "Delivery address is {}."]
)
def test_an_address_of_an_unusual_shape_is_weighed(own, address):
    found = weighed([own.format(address)], [f"The parcel was left at {address} yesterday."])
    assert address in found.identifiers or any(not each.own for each in found.mentions)


@pytest.mark.parametrize(
    "address",
    [
        "47/5125 पाटिल",
        "Δασωτού 78",
        "Setor de Cardoso, 89",
        "9 Josh Tunnel",
        "Harloffring 5-7",
        "ul. Rolnicza 26",
    ],
)
@pytest.mark.parametrize(
    ("own", "other"),
    [("Bills go by post to {}.", "Cannot find {}."), ("Owns {}.", "The courier is at {}.")],
)
def test_a_run_of_names_and_numbers_that_any_text_has_as_a_place_is_theirs(address, own, other):
    assert address in learned([own.format(address)], [other.format(address)])


@pytest.mark.parametrize("address", ["Vereda Maria Borges", "avenue Pauline Legros", "33/854, Pal"])
def test_what_may_be_an_address_is_a_doubt_without_any_cue(address):
    assert address in weighed([f"Owns {address}."], [f"Cannot find {address}."]).doubts


@pytest.mark.parametrize(
    "thing",
    [
        *("Node 22", "Pydantic 2", "Samsung Galaxy S24 Ultra", "Citroën C4", "100 Mbps"),
        *("3 Postgres replicas", "3 Google Pixels", "502 Bad Gateway", "2024 Subaru Outback"),
    ],
)
def test_a_version_a_count_or_a_product_is_no_address(thing):
    assert learned([f"Moved to {thing} in May."], [f"The team stopped at {thing}."]) == ()


@pytest.mark.parametrize("own", ["Referred by Juan Perez.", "Juan Perez called.", "E-Mail: none"])
def test_another_persons_name_or_a_label_is_no_address(own):
    assert weighed([own], ["E-mail Juan Perez about lunch."]).doubts == ()


def test_a_housemate_keeps_an_address_that_bears_their_surname():
    own, hers = (
        Passage("Lives at 9 Patel Street.", own=True),
        Passage("Home: 9 Patel Street.", foreign=True),
    )
    person = Person("Raj Patel")
    named = {own: [], hers: [Mention(8, 13, False, False)]}
    found = learn(person, named, lambda _: [own, hers])
    assert (found.identifiers, found.shared) == ((), {"9 Patel Street"})


def test_a_bare_number_that_is_listed_with_their_e_mail_address_is_theirs():
    assert "9602629871" in learned(["Prefers e-mail (zq@post.example), or else on 9602629871."])


def test_code_beside_their_name_and_a_tool_that_everyone_uses_are_no_doubts():
    others = [f"Run pnpm for step {n}" for n in range(10)]
    others.append("See contracts/imran-vadodaria/signed.docx")
    others.append("Acked-by: Imran Vadodaria")
    others.append("Author: Imran Vadodaria\nstatus = in_progress, ctx.sessionID")
    assert weighed(["Prefers pnpm."], others).doubts == ()
