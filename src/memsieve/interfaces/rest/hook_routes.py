"""The routes that `memsieve hook --remote` calls. They are not for other programs."""

from fastapi import APIRouter

from memsieve.capture.transcripts.sending import Batch, Received
from memsieve.domain.hooks import Brief, BriefRequest, ConversationRequest, Nudge
from memsieve.interfaces.rest.routes import Caller

routes = APIRouter(prefix="/hooks", include_in_schema=False)


@routes.post("/brief")
def brief(sieve: Caller, body: BriefRequest) -> Brief:
    return sieve.for_hook(body.scope).brief(body)


@routes.post("/restart")
def restart(sieve: Caller, body: ConversationRequest) -> None:
    sieve.for_hook(body.scope).restart_conversation(body.conversation)


@routes.post("/nudge")
def nudge(sieve: Caller, body: ConversationRequest) -> Nudge:
    return Nudge(is_due=sieve.for_hook(body.scope).may_nudge(body.conversation))


@routes.post("/transcript")
def transcript(sieve: Caller, body: Batch) -> Received:
    return sieve.for_hook(body.scope).receive_transcript(body)
