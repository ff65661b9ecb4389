"""A customer to erase, the texts that mention him, and those that only seem to."""

NAME = "Imran Vadodaria"
OWN = (
    f"{NAME} can be reached at imran.v@post.example or on +91 98765 43210.",
    f"{NAME} opened ticket TKT-14500 about a cracked teapot.",
    "Prefers deliveries after six, and keeps two parrots.",
)
MENTIONS = {
    "Referred by Vadodaria, Imran in March.": "Referred by [erased] in March.",
    "Her landlord is I. Vadodaria.": "Her landlord is [erased].",
    "Parcel left with ÍMRAN VADODARIA next door.": "Parcel left with [erased] next door.",
    "The same fault as TKT-14500 again.": "The same fault as [erased] again.",
    "Copy the invoice to IMRAN.V@POST.EXAMPLE today.": "Copy the invoice to [erased] today.",
    "Second contact: 98765-43210 (evenings).": "Second contact: [erased] (evenings).",
}
BYSTANDERS = (
    "Imran Qureshi paid 114,500 for the boiler.",
    "Deliver to the depot on Imran Khan Road.",
    "Noor Haddad prefers mornings.",
)


def record(sieve, text, person=None, **fields):
    return sieve.remember(text, kind="record", person=person, **fields).memory_id


def all_texts(sieve):
    return {verdict.text for verdict in sieve.memories(limit=1000).memories}


def conversation(name="call"):
    turns = (OWN[1], "Thank you, Mr. Vadodaria.", "The courier comes on Monday.")
    events = [{"event_id": f"e{n}", "kind": "turn", "content": c} for n, c in enumerate(turns)]
    return {"session_id": name, "task": f"Call with {NAME}", "events": events}
