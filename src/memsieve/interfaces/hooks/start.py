"""The start of `memsieve hook`. It imports the rest only if no warm process answers."""

import os

from memsieve.interfaces.hooks import relay


def run(arguments: list[str]) -> None:
    """Never returns."""
    try:
        received = bytearray()
        if (reply := relay.warm_reply(arguments, received)) is None:
            from memsieve.interfaces.hooks.handle import handle

            handle(arguments, bytes(received))
        else:
            relay.write(reply)
    finally:
        # A normal exit spends time on tidying memory, and gives 120 if stdout has been closed.
        os._exit(0)
