import pytest
from customers import NAME, OWN, all_texts, record
from support import files_holding

from memsieve import InvalidInputError


def test_someone_else_of_the_very_same_name_is_left_alone(sieve):
    record(sieve, f"name: {NAME}; email: imran.v@post.example", "c-1")
    twin = record(sieve, f"name: {NAME}; email: boilers@other.example", "c-2")
    either = record(sieve, f"The refund went to {NAME} on Monday.")

    result = sieve.erase(NAME, person="c-1")

    assert (result.verdict, result.removed, result.ambiguous) == ("needs_review", 1, [twin, either])
    assert NAME in sieve.memory(twin).text
    assert NAME in sieve.remember(f"{NAME} called again").verdict.text


def test_the_one_person_id_that_plainly_has_the_name_need_not_be_given(sieve):
    for text in (f"name: {NAME}; plan: gold", "Keeps two parrots."):
        record(sieve, text, "c-1")
    record(sieve, f"name: Noor Haddad; contact name: {NAME}", "c-2")
    assert sieve.erase(NAME).verdict == "verified"
    assert all_texts(sieve) == {"name: Noor Haddad; contact name: [erased]"}


def test_records_that_may_be_theirs_under_an_unknown_id_are_put_to_a_person(sieve):
    theirs = record(sieve, f"{NAME} has the gold plan.", "c-1")
    record(sieve, "Keeps two parrots.", "c-1")
    other = record(sieve, f"{NAME} is her landlord.", "c-2")
    first = sieve.erase(NAME)
    assert (first.verdict, first.removed, set(first.ambiguous)) == (
        "needs_review",
        0,
        {theirs, other},
    )

    assert sieve.erase(NAME, confirm=[theirs]).verdict == "verified"
    assert all_texts(sieve) == {"[erased] is her landlord."}


@pytest.mark.parametrize("person", [None, "c-1"])
@pytest.mark.parametrize(
    "mention", ["Emergency contact\nName: {}", '{{"plan": "gold", "spouse": {{"name": "{}"}}}}']
)
def test_a_relatives_name_field_is_a_mention_and_not_their_record(sieve, mention, person):
    record(sieve, f"Name: {NAME}", "c-1")
    record(sieve, mention.format(NAME), "c-2")
    assert sieve.erase(NAME, person=person).verdict == "verified"
    assert all_texts(sieve) == {mention.format("[erased]")}


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (f"I am {NAME}, my e-mail is iv77@x.example", {"person": "c-1"}),
        (f"{NAME} lives in Pune, e-mail iv77@x.example", {}),
        (f"I am {NAME}, my e-mail is iv77@x.example", {}),
        ("E-mail iv77@x.example", {"person": "c-1", "subject": NAME}),
        ("E-mail iv77@x.example", {"subject": "Vadodaria, Imran"}),
        ("E-mail iv77@x.example", {"person": "user_imran_vadodaria"}),
        ("Has a dog", {"subject": NAME, "evidence": ["My e-mail is iv77@x.example"]}),
        ("first_name: Imran\nlast_name: Vadodaria\nemail: iv77@x.example", {"person": "7"}),
        (f"id: 7\nname: {NAME}\nemail: iv77@x.example", {}),
    ],
)
def test_a_name_alone_is_enough_to_learn_their_identifiers(sieve, home, text, fields):
    record(sieve, text, **fields)
    record(sieve, "Copy the invoice to iv77@x.example today.", "c-2")
    assert sieve.erase(NAME).verdict == "verified"
    assert files_holding(home, "iv77@") == []


def test_a_mistyped_id_is_not_taken_for_an_unknown_person(sieve):
    theirs = record(sieve, f"Name: {NAME}; plan: gold", "c-1")
    result = sieve.erase(NAME, person="C1")
    assert (result.verdict, result.ambiguous) == ("needs_review", [theirs])


def test_a_second_id_with_their_name_and_address_is_theirs(sieve):
    for person in ("c-1", "c-2"):
        record(sieve, f"Name: {NAME}; email: iv77@x.example; id {person}", person)
    assert sieve.erase(NAME, person="c-1").removed == 2


def test_a_spared_namesake_is_not_adopted_by_a_later_request(sieve):
    for person in ("c-1", "c-2"):
        record(sieve, f"Name: {NAME}; id {person}", person)
    sieve.erase(NAME, person="c-1")
    assert sieve.erase(NAME).removed == 0


def test_ids_and_names_that_only_resemble_theirs_are_not_deleted(sieve):
    record(sieve, OWN[0], "1001")
    for person in ("48213", "imran"):
        record(sieve, f"Prefers mornings ({person[::-1]})", person)
    assert sieve.erase(NAME, person="1001", aliases=["Imran"], identifiers=["48213"]).removed == 1
    for subject in ("अनिल शर्मा", "अनिला शर्मा"):
        record(sieve, "चाय पसंद है", subject=subject)
    assert sieve.erase("अनिल शर्मा").removed == 1


@pytest.mark.embedded
@pytest.mark.parametrize("person", [None, "c-1"])
@pytest.mark.parametrize(
    "said",
    [
        ["My parcel was left with {}.", "{} signed for it."],
        ["{} took my parcel."],
        ["I am {}'s neighbour."],
        ["My wife's name is {}."],
        ["My name is Bob.", "{} signed for it."],
        ["The user's name is Bob Stone.", "{} has asked twice.", "{} signed for it."],
    ],
)
def test_a_bystander_is_redacted_and_never_taken_for_them(sieve, said, person):
    record(sieve, f"Name: {NAME}", "c-1")
    for text in said:
        record(sieve, text.format(NAME), "c-2")
    with pytest.raises(InvalidInputError, match="disagree"):
        sieve.erase(NAME, person="c-2")
    assert sieve.erase(NAME, person=person).verdict == "verified"
    assert all_texts(sieve) == {text.format("[erased]") for text in said}


@pytest.mark.embedded
@pytest.mark.parametrize("identifiers", [[], ["iv77@x.example"]])
@pytest.mark.parametrize("other", ["I like tea.", "My name is Bob.", f"{NAME} is his landlord."])
def test_whoever_passes_on_their_address_keeps_their_records(sieve, other, identifiers):
    for text in (other, f"{NAME} can be reached at iv77@x.example."):
        record(sieve, text, "c-2")
    assert sieve.erase(NAME, identifiers=identifiers).removed == 0


@pytest.mark.embedded
@pytest.mark.parametrize(
    "text",
    [
        "My name is {} and my parcel is late.",
        "I am {}, and my parcel is late.",
        "{} here with my order number.",
        "{} is my name.",
        "My name is Imran.",
        "I am Roman Catholic.",
        "My dog's name is Rex.",
    ],
)
def test_their_own_words_do_not_make_them_a_bystander(sieve, text):
    for each in (text.format(NAME), f"{NAME} has the gold plan."):
        record(sieve, each, "c-1")
    assert sieve.erase(NAME, person="c-1").removed == 2


@pytest.mark.embedded
@pytest.mark.parametrize("identifiers", [[], ["iv77@x.example"]])
@pytest.mark.parametrize("others", [[], ["Keeps two parrots."]])
def test_an_id_that_only_passes_on_their_address_goes_to_review(sieve, others, identifiers):
    passed_on = record(sieve, f"{NAME} can be reached at iv77@x.example.", "c-2")
    for text in others:
        record(sieve, text, "c-2")
    first = sieve.erase(NAME, identifiers=identifiers)
    assert (first.verdict, first.removed, first.ambiguous) == ("needs_review", 0, [passed_on])

    assert sieve.erase(NAME, identifiers=identifiers, confirm=[passed_on]).verdict == "verified"
    assert all_texts(sieve) == set()
