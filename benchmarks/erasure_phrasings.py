"""The texts of the erasure benchmark. `p` is the person, and `q` is someone else.

The rules were tuned on the three sets of `TUNING`, and not on `HELD_OUT`.
"""

_FIRST = {
    "own": [
        "{p.name} is a customer. Their e-mail is {p.mail} and their phone is {p.phone}.",
        "name: {p.name}; email: {p.mail}; phone: {p.phone}",
        "{p.name} ({p.mail}, {p.phone}) wants the annual plan.",
    ],
    "own_address": ["Lives at {p.street}.", "Address: {p.street}"],
    "own_login": ["{p.name} (login {p.login}) leads support.", "Username: {p.login}"],
    "own_nickname": ["Goes by {p.nickname}.", "Everyone calls them {p.nickname}."],
    "own_order": ["Returned a teapot in order {p.order}."],
    "own_rare": ["Badge reader shows {p.login} most mornings."],
    "mention": [
        "The refund went to {p.name} on Monday.",
        "{q.name} was referred by {p.name}.",
        "Copy the invoice to {p.mail} today.",
        "Missed call from {p.phone} at noon.",
        "Parcel for {p.shouted} is at the depot.",
        "Signed off by {p.hidden} last week.",
        "Saved as exports/{p.slug}.csv for the auditors.",
    ],
    "address": ["The parcel was left at {p.street} yesterday."],
    "login": ["{p.login} was on sick leave in May.", "The dump is in /home/{p.login}/tmp now."],
    "nickname": ["Ask {p.nickname} about the invoice."],
    "order": ["The courier lost order {p.order} on Friday."],
    "beside": [
        "Send the result to {p.name} <{p.work_mail}>.",
        "{p.name}'s email is {p.work_mail}.",
        "commit 4f2a9c1\nAuthor: {p.name} <{p.work_mail}>\nDate: Mon Mar 2\n\n    Fix the totals",
        "name,email,phone\n{q.name},{q.mail},{q.phone}\n{p.name},{p.work_mail},{p.work_phone}",
        '[{{"name": "{p.name}", "email": "{p.work_mail}"}}, '
        '{{"name": "{q.name}", "email": "{q.mail}"}}]',
        "Thanks for the quick reply.\n\nRegards,\n{p.name}\n{p.work_mail}\nTel: {p.work_phone}",
        "Reviewers: {q.name} <{q.mail}>, {p.name} <{p.work_mail}>",
    ],
    "work_mail": ["The bounce came from {p.work_mail} again."],
    "unclear": [
        "The build ran from C:\\Users\\{p.derived}\\src today.",
        "{p.given} rang about the boiler.",
        "Die Rechnung an {p.name} ging an {p.work_mail} zurück.",
    ],
    "others": [
        "{q.name} asked for a new invoice.",
        "Write to {q.name} <{q.mail}> about the lease.",
        "{q.name} can be reached on {q.phone}.",
    ],
    "digits": [
        "Invoice {n} is overdue.",
        "The archive is {n} bytes long.",
        "Merged customer-{n} into the new list.",
        "See ticket ref #{n} for the history.",
    ],
    "as_words": ["The job uses the {words} from the feed.", "Open the {words} first."],
}

_SECOND = {
    "own": [
        "Customer {p.name} signed up with {p.mail}; mobile {p.phone}.",
        '{{"full_name": "{p.name}", "contact": {{"mail": "{p.mail}", "tel": "{p.phone}"}}}}',
        "{p.name} prefers to be contacted by e-mail ({p.mail}), or else on {p.phone}.",
        "Name: {p.name}\nE-Mail: {p.mail}\nTelefon: {p.phone}",
    ],
    "own_address": ["Moved to {p.street} last spring.", "Delivery address is {p.street}."],
    "own_login": ["Signs in as {p.login} on the VPN.", "Their GitHub handle is @{p.login}."],
    "own_nickname": ["Known to the team as {p.nickname}.", "Prefers to be called {p.nickname}."],
    "own_order": ["Complained that order no. {p.order} came late."],
    "own_rare": ["The laptop is registered under {p.login} in the asset list."],
    "mention": [
        "Escalated after {p.name} complained twice.",
        "Meeting notes: {q.name} and {p.name} agreed on the date.",
        "Unsubscribe mailto:{p.mail} from the digest.",
        "SMS to {p.phone} was not delivered.",
        "ATTN {p.shouted} - fragile",
        "Approved-by: {p.hidden}",
        "Branch fix/{p.slug}-refund is merged.",
    ],
    "address": ["Driver could not find {p.street}, will retry."],
    "login": ["Locked the account {p.login} after five tries.", "ssh {p.login}@bastion failed."],
    "nickname": ["Lunch with {p.nickname} moved to Thursday."],
    "order": ["Refund for order #{p.order} is pending."],
    "beside": [
        "From: {p.name} <{p.work_mail}>\nTo: {q.name} <{q.mail}>\nSubject: Lease",
        "You can reach {p.name} at {p.work_mail} or on {p.work_phone}.",
        "Co-authored-by: {p.name} <{p.work_mail}>",
        "| Who | Mail | Phone |\n|---|---|---|\n| {p.name} | {p.work_mail} | {p.work_phone} |\n"
        "| {q.name} | {q.mail} | {q.phone} |",
        "- name: {q.name}\n  email: {q.mail}\n- name: {p.name}\n  email: {p.work_mail}",
        "17\t{p.work_mail}\t{p.name}\n18\t{q.mail}\t{q.name}",
        "Best,\n{p.name}\nHead of Purchasing\nM: {p.work_phone} | E: {p.work_mail}",
        "user.name={p.name}\nuser.email={p.work_mail}",
    ],
    "work_mail": ["Added {p.work_mail} to the allow list."],
    "unclear": [
        "Cache path was /Users/{p.derived}/Library on that machine.",
        "Left a voicemail for {p.given}.",
        "Le courriel de {p.name} est {p.work_mail} depuis mars.",
    ],
    "others": [
        "Renewal for {q.name} is due in June.",
        "{q.name} ({q.mail}) cancelled the visit.",
        "Called {q.name} on {q.phone}, no answer.",
    ],
    "digits": [
        "Paid against invoice #{n} last week.",
        "The table has {n} rows after the load.",
        "Renamed account_{n} in the ledger.",
        "Ticket number {n} was closed.",
    ],
    "as_words": ["Check whether the {words} has changed.", "We dropped a {words} from the demo."],
}

_THIRD = {
    "own": [
        "New account for {p.name}: {p.mail} / {p.phone}",
        "{p.name} joined in 2024. Best reached at {p.mail}. Backup number: {p.phone}.",
        "customer_name={p.name}, email={p.mail}, phone={p.phone}",
        "{p.name}, {p.mail}, {p.phone}",
    ],
    "own_address": ["Wants parcels sent to {p.street} from now on.", "Home address: {p.street}."],
    "own_login": ["Uses the account {p.login} on staging.", "Their Slack id is {p.login}."],
    "own_nickname": ["Nickname: {p.nickname}", "Friends call them {p.nickname}."],
    "own_order": ["Asked twice about order number {p.order}."],
    "own_rare": ["Old tickets were filed by {p.login} before the migration."],
    "mention": [
        "Waiting for {p.name} to confirm the date.",
        "Handed over from {q.name} to {p.name} on Friday.",
        "Password reset link sent to <{p.mail}>.",
        "Caller id showed {p.phone} both times.",
        "URGENT: {p.shouted} is locked out.",
        "Thanks to {p.hidden} for the report!",
        "Uploaded scans/2026/{p.slug}.pdf to the share.",
    ],
    "address": ["Route 4 ends at {p.street} on Tuesdays."],
    "login": ["sudo: {p.login} is not in the sudoers file", "Last edited by {p.login}."],
    "nickname": ["{p.nickname} brought cake."],
    "order": ["Where is order {p.order}? It shipped late."],
    "beside": [
        "Signed-off-by: {p.name} <{p.work_mail}>\nReviewed-by: {q.name} <{q.mail}>",
        "Please loop in {p.name} ({p.work_mail}) before Friday.",
        'authors = [{{ name = "{p.name}", email = "{p.work_mail}" }}]',
        '"{q.name}";"{q.mail}";"{q.phone}"\n"{p.name}";"{p.work_mail}";"{p.work_phone}"',
        "BEGIN:VCARD\nFN:{p.name}\nEMAIL:{p.work_mail}\nTEL:{p.work_phone}\nEND:VCARD",
        "On Monday, {p.name} <{p.work_mail}> wrote:\n> Is the lease signed?",
        "--\n{p.name} | Finance\n{p.work_phone} | {p.work_mail}",
        "The contact there is {p.name}, e-mail {p.work_mail}.",
    ],
    "work_mail": ["Calendar invite declined by {p.work_mail}."],
    "unclear": [
        "Permission denied: /home/{p.derived}/.ssh/config",
        "Lunch order: {p.given} wants soup.",
        "El correo de {p.name} ahora es {p.work_mail}, por favor.",
    ],
    "others": [
        "Sent the contract to {q.name} this morning.",
        "Cc {q.name} <{q.mail}> on the reply.",
        "{q.name} left a message from {q.phone}.",
    ],
    "digits": [
        "Our invoice no. {n} was paid twice.",
        "Processed {n} records overnight.",
        "Deleted member-{n} from the test data.",
        "Support case #{n} is about something else.",
    ],
    "as_words": ["Log every {words} that we see.", "Why is the {words} empty?"],
}

TUNING = {kind: _FIRST[kind] + _SECOND[kind] + _THIRD[kind] for kind in _FIRST}

HELD_OUT = {
    "own": [
        "{p.name} has been a member since May; write to {p.mail} or phone {p.phone}.",
        "Client: {p.name} | {p.phone} | {p.mail}",
        "Registered {p.name} today with e-mail {p.mail} and telephone {p.phone}.",
        "- name: {p.name}\n  mobile: {p.phone}\n  mail: {p.mail}",
    ],
    "own_address": ["Invoices go by post to {p.street}.", "Their flat is {p.street}, by the park."],
    "own_login": ["VPN user: {p.login}", "Logs in to the portal as {p.login}."],
    "own_nickname": ["Answers to {p.nickname} at work.", "Colleagues know them as {p.nickname}."],
    "own_order": ["Paid for order {p.order} by card."],
    "own_rare": ["The shared calendar lists {p.login} for the early shift."],
    "mention": [
        "Still no word from {p.name} about the deposit.",
        "{q.name} will cover for {p.name} next week.",
        "The newsletter to {p.mail} was never opened.",
        "Left a message on {p.phone} after lunch.",
        "Badge printed for {p.shouted}, desk 4.",
        "Spotted by {p.hidden} during the review.",
        "See contracts/{p.slug}-signed.docx for the terms.",
    ],
    "address": ["The engineer is due at {p.street} before noon."],
    "login": ["Quota exceeded for {p.login} on the build server.", "Assigned to {p.login} today."],
    "nickname": ["The keys are with {p.nickname} until Monday."],
    "order": ["Packing slip for order {p.order} was reprinted."],
    "beside": [
        "Reported-by: {p.name} <{p.work_mail}>\nTested-by: {q.name} <{q.mail}>",
        "For billing, write to {p.name} at {p.work_mail}.",
        "maintainer:\n  name: {p.name}\n  email: {p.work_mail}",
        "{q.name}\t{q.phone}\t{q.mail}\n{p.name}\t{p.work_phone}\t{p.work_mail}",
        '<a href="mailto:{p.work_mail}">{p.name}</a>',
        'To: "{p.name}" <{p.work_mail}>\nSubject: Your renewal',
        "Kind regards\n{p.name}\nPhone {p.work_phone}\nMail {p.work_mail}",
        "Attendees: {p.name} ({p.work_mail}), {q.name} ({q.mail})",
    ],
    "work_mail": ["Out-of-office reply received from {p.work_mail}."],
    "unclear": [
        "Found a stale lock in /home/{p.derived}/.cache today.",
        "The window seat is for {p.given}.",
        "L'indirizzo di {p.name} è {p.work_mail} da ieri.",
    ],
    "others": [
        "Booked a call with {q.name} for Tuesday.",
        "Forwarded the quote to {q.name} at {q.mail}.",
        "{q.name} gave {q.phone} as the daytime number.",
    ],
    "digits": [
        "Invoice number {n} went to the wrong firm.",
        "The export took {n} ms.",
        "Archived policy-{n} last night.",
        "Reopened ticket {n} for the printer.",
    ],
    "as_words": ["Nobody reads the {words} any more.", "Add a {words} to the report."],
}

PHRASINGS = {"tuning": TUNING, "held_out": HELD_OUT}
