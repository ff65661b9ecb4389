"""A client may run two hooks of ours for one event. The one in its own config answers."""

import os
from itertools import pairwise

from memsieve.interfaces.hooks.event import Event


def is_double(event: Event, named_client: str | None) -> bool:
    """The other is the plugin's, or Claude Code's as Copilot CLI and Cursor run it."""
    is_borrowed = event.client in ("copilot", "cursor") and named_client != event.client
    if not (is_borrowed or "CLAUDE_PLUGIN_ROOT" in os.environ):
        return False
    from memsieve.clients.inspection import hooks_of, is_plugin

    own = hooks_of(event.client, event.project)
    if is_borrowed:
        # One that does not name the client may be this very hook.
        return any(("--client", event.client) in pairwise(words) for words in own)
    return is_plugin() and any(own)
