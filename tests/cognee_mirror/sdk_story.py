"""Runs in the environment that has Cognee, and prints what it saw."""

import json
import logging
import os
import subprocess
import sys

from memsieve import Sieve


def files_holding(text):
    command = ["grep", "-rlaiF", text, os.environ["MEMSIEVE_HOME"] + "/cognee"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()


logging.basicConfig()
handlers, seen = logging.getLogger().handlers[:], {}
with Sieve.open() as sieve:
    food = sieve.remember("We buy Felix cat food.").memory_id
    sieve.remember("Ilse Marangoz prefers e-mail.", person="c-1")
    seen["doctor"] = [check.detail for check in sieve.doctor(cognee=True).checks if not check.ok]
    seen["health"] = sieve.health().profile.store
    seen["recalled"] = sieve.pack("zqxv").included == [food]
    seen["mirrored"] = bool(files_holding("Felix") and files_holding("Marangoz"))
    seen["forget"] = sieve.forget(food).warnings + files_holding("Felix")
    erasure = sieve.erase("Ilse Marangoz", person="c-1")
    seen["erase"] = [erasure.before.of_mirror.outcome, erasure.verdict, *files_holding("Marangoz")]
seen["telemetry off"] = [os.environ["TELEMETRY_DISABLED"], os.environ["GLINER_AUTO_INSTALL"]]
seen["logging kept"] = logging.getLogger().handlers == handlers
json.dump(seen, sys.stdout)
