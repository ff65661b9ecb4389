"""The list of memories, and each one's own page."""

from datetime import UTC, datetime

from starlette.responses import Response

from memsieve.domain.console import FindRequest, Status
from memsieve.domain.memory import Kind
from memsieve.domain.results import Remembered, Verdict
from memsieve.interfaces.console.visit import Visit, get, post

_PAGE = 50
_MOST_RELATED = 50


def listing(visit: Visit) -> Response:
    filters = visit.pick("q", "verdict", "scope", "kind")
    found = None
    with visit.reporting():
        request = FindRequest.of(
            query=filters["q"], **visit.pick("verdict", "scope", "kind", "cursor"), limit=_PAGE
        )
        found = visit.sieve.find(request)
    return visit.render(
        "memories",
        found=found,
        filters=filters,
        scopes=visit.sieve.scopes(),
        statuses=Status,
        kinds=Kind,
    )


def page(visit: Visit) -> Response:
    story = visit.sieve.memory(visit.id)
    related = [entry.memory_id for entry in story.history if entry.memory_id] + story.derived_from
    return visit.render(
        "memory",
        story=story,
        related=visit.sieve.verdicts(related[-_MOST_RELATED:]),
        shown=_form_of(story),
        has_expired=story.expires_at is not None and story.expires_at <= datetime.now(UTC),
    )


def add(visit: Visit) -> Response:
    result = visit.sieve.remember(
        visit.text("text"),
        **visit.pick("subject", "scope"),
        kind=visit.given("kind") or Kind.FACT,
        evidence=[evidence] if (evidence := visit.given("evidence")) else None,
        verified=True if visit.given("verified") else None,
        agents=visit.listed("agents", ",") or None,
    )
    return _show_written(visit, result)


def correct(visit: Visit) -> Response:
    old = visit.sieve.memory(visit.id)
    is_yet_to_expire = old.expires_at is not None and old.expires_at > datetime.now(UTC)
    result = visit.sieve.remember(
        visit.text("text"),
        subject=visit.given("subject"),
        kind=old.kind,
        supersedes=old.memory_id,
        expires_at=old.expires_at if is_yet_to_expire else None,
        verified=True if visit.given("verified") else None,
        agents=old.agents or None,
        person=old.person,
    )
    return _show_written(visit, result)


def give_feedback(visit: Visit) -> Response:
    outcome = visit.text("outcome")
    verdict = visit.sieve.feedback(visit.id, outcome, note=visit.given("note"))
    is_served = outcome == "wrong" and verdict.passed
    return visit.redirect("memories", visit.id, done="still_served" if is_served else "feedback")


def update(visit: Visit) -> Response:
    """Only what was edited: the rest may have been changed elsewhere since the form was shown."""
    stored = _form_of(visit.sieve.memory(visit.id))

    def is_edited(name: str) -> bool:
        return visit.text(name) not in (visit.text(f"was_{name}"), stored[f"was_{name}"])

    if any(map(is_edited, ("verified", "agents", "expires_at"))):
        visit.sieve.update(
            visit.id,
            verified=bool(visit.given("verified")) if is_edited("verified") else ...,
            agents=visit.listed("agents", ",") if is_edited("agents") else ...,
            expires_at=visit.given("expires_at") if is_edited("expires_at") else ...,
        )
    return visit.redirect("memories", visit.id, done="updated")


def rule(visit: Visit) -> Response:
    visit.sieve.settle(visit.id, visit.text("ruling"))
    return visit.redirect("memories", visit.id, done=visit.text("ruling"))


def forget(visit: Visit) -> Response:
    forgotten = visit.sieve.forget(visit.id, reason=visit.given("reason"))
    back = "review" if visit.text("from") == "review" else "memories"
    return visit.redirect(back, done="forgotten_but_held" if forgotten.warnings else "forgotten")


def _form_of(memory: Verdict) -> dict[str, str]:
    return {
        "was_verified": "on" if memory.verified else "",
        "was_agents": ", ".join(memory.agents),
        "was_expires_at": memory.expires_at.date().isoformat() if memory.expires_at else "",
    }


def _show_written(visit: Visit, result: Remembered) -> Response:
    done = "merged" if result.merged else "replaced" if result.replaced else "added"
    if not result.verdict.passed:
        done = "included" if result.verdict.included_in else "held"
    elif result.verdict.disputed_with:
        done = "disputed"
    return visit.redirect("memories", result.memory_id, done=done)


routes = [
    get("/memories", listing),
    post("/memories", add),
    get("/memories/{id}", page),
    post("/memories/{id}/correct", correct),
    post("/memories/{id}/feedback", give_feedback),
    post("/memories/{id}/update", update),
    post("/memories/{id}/rule", rule),
    post("/memories/{id}/forget", forget),
]
