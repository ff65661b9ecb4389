"""What `erase` prints, as lines."""

from collections.abc import Iterable, Iterator

from memsieve.domain.erasure import Ambiguity, Change, Erasure, PersonAudit, Place, Probing

_BECAUSE = {
    "rule": ", which goes with their record",
    "evidence": ", the evidence of their record",
    "quotation": ", which quotes their record",
}
_UNSAFE = {"UNDECIDED": "undecided", "ERROR": "could not run"}


def plan(shown: Erasure) -> list[str]:
    deleted = [each for each in shown.changes if each.action == "delete"]
    redacted = [each for each in shown.changes if each.action != "delete"]
    return [
        *_section("Learned from their records", shown.learned),
        *_section("To delete", (line for each in deleted for line in _change(each))),
        *_section("To redact", (line for each in redacted for line in _change(each))),
        *_review(shown.review),
        *_earlier(shown),
        *shown.warnings,
        f"{shown.removed} to delete, {shown.redacted} to redact. Now: {_probes(shown.before)}.",
    ]


def preview(shown: Erasure) -> list[str]:
    lines = [*plan(shown), "Nothing has been changed."]
    return lines + [f"To carry out exactly this, give --plan {shown.plan}"] * bool(shown.changes)


def erasure(result: Erasure) -> list[str]:
    if result.certificate is None:
        return [*audit(result), "Nothing was erased, so there is no new certificate."]
    again = f"Already done at {result.certificate['issued_at']}. This is that result."
    return [
        *[again] * result.repeated,
        f"Deleted {result.removed} and redacted {result.redacted}. "
        f"Before: {_probes(result.before)}.",
        *_section("Had been handed to", result.agents),
        *audit(result),
        f"Certificate: memsieve certificates show {result.certificate['id']}",
    ]


def audit(found: PersonAudit) -> list[str]:
    return [
        f"Now: {_probes(found.after)}.",
        *_section("Still there", (line for each in found.remaining for line in _remaining(each))),
        *_review(found.review),
        *_earlier(found),
        *found.warnings,
        f"Verdict: {found.verdict}",
    ]


def _probes(probing: Probing) -> str:
    unsafe = [f"{n} {words}" for each, words in _UNSAFE.items() if (n := probing.count(each))]
    state = f"are not safe ({', '.join(unsafe)})" if unsafe else "leak"
    return f"{probing.leaks} of {probing.probes} probes {state}"


def _change(change: Change) -> list[str]:
    before, after = change.changed_lines
    where = _where(change) + _BECAUSE.get(change.what, "") + "  (new)" * change.is_new
    return [where, *_text(before, "- "), *_text(after, "+ ")]


def _remaining(place: Place) -> list[str]:
    before, after = place.changed_lines
    if place.after is None:
        return [_where(place), *_text(before)]
    outlook = ", which an erasure would " + ("change" if after else "delete")
    return [_where(place) + outlook, *_text(before, "- "), *_text(after, "+ ")]


def _review(doubts: list[Ambiguity]) -> list[str]:
    def lines() -> Iterator[str]:
        for each in doubts:
            yield f"{each.id} ({each.label}): {each.reason}"
            yield from _text(" ".join(each.excerpt.split()))

    return _section("To decide, with --confirm ID or --dismiss ID", lines())


def _earlier(found: PersonAudit) -> list[str]:
    certificates = (each.certificate for each in found.earlier)
    lines = (f"{c['id']}  {c['issued_at']}  {c['mode']}  {c['verdict']}" for c in certificates)
    return _section("Earlier certificates", lines)


def _where(place: Place | Change) -> str:
    return place.label if place.is_name else f"{place.label} {place.id}"


def _text(text: str, sign: str = "") -> list[str]:
    """Indented line by line, so that no stored text can pass for a part of the report."""
    return [f"  {sign}{line.expandtabs(4)}" for line in text.splitlines()]


def _section(title: str, lines: Iterable[str]) -> list[str]:
    indented = [f"  {line}" for line in lines]
    return [f"{title}:", *indented] if indented else []
