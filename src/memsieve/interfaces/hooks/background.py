"""Jobs that outlive the hook that starts them: imports, fetching a model, and the warm process."""

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from time import monotonic, sleep, time
from typing import TYPE_CHECKING

from memsieve.domain.access import ALL_SCOPES
from memsieve.domain.errors import InvalidInputError
from memsieve.interfaces.hooks.log import deadline, log, logging_failure, start_logging
from memsieve.interfaces.hooks.options import Options

if TYPE_CHECKING:
    from memsieve.served import ServedSieve

_TRANSCRIPT_FORMATS = ("claude-code", "codex", "copilot-cli", "gemini-cli")
_DEADLINE_SECONDS = 30 * 60
_DOWNLOAD_EVERY_SECONDS = 10 * 60
_LAG_SECONDS = 2.0
_ROUNDS = 3
_MOST_PROBLEMS = 5


def start_capture(
    options: Options, project: Path, transcript: Path, environment: Mapping[str, str]
) -> None:
    _detach(["capture", str(project), str(transcript), *options.arguments], environment)


def start_sync(options: Options, project: Path, environment: Mapping[str, str]) -> None:
    _detach(["sync", str(project), *options.arguments], environment)


def fetch_what_is_missing(
    sieve: "ServedSieve", options: Options, environment: Mapping[str, str]
) -> None:
    """Not at every prompt: on a machine without a network it would fail every time."""
    if not sieve.lacks_a_model:
        return
    stamp = options.home / "download.stamp"
    with suppress(FileNotFoundError):
        if 0 <= time() - stamp.stat().st_mtime < _DOWNLOAD_EVERY_SECONDS:
            return
    stamp.touch(mode=0o600)
    _detach(["download", *options.arguments], environment)


def start_warm(options: Options, arguments: list[str], environment: Mapping[str, str]) -> None:
    """With the flags as the hook got them, since they name its socket."""
    options.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    _detach(arguments, environment, f"{__package__}.warm")


def capture(options: Options, project: Path, transcript: Path) -> None:
    """Clients may write a turn's last lines after its Stop, so a file that grows is read again."""
    captured = None
    for _ in range(_ROUNDS):
        look_again_at = monotonic() + _LAG_SECONDS
        if (size := _size(transcript)) and size != captured:
            _import(options, project, transcript)
            captured = size
        sleep(max(0, look_again_at - monotonic()))
        if _size(transcript) == size:
            break
    if not transcript.is_file():
        raise InvalidInputError(f"there is no transcript at {transcript}")


def _turn(options: Options) -> AbstractContextManager[object]:
    """One at a time, so that a burst of turns loads the models once, not once for each."""
    from filelock import FileLock

    options.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(options.home / "capture.lock", mode=0o600)


def _import(options: Options, project: Path, transcript: Path) -> None:
    if options.remote:
        from memsieve.interfaces.hooks.server import Server
        from memsieve.interfaces.hooks.uploads import Uploads

        uploads = Uploads(server := Server(options.remote), options.home)
        with _turn(options):
            uploads.add(transcript, server.scope(project), shared=options.share)
            problems = uploads.send().problems
    else:
        with _turn(options), options.open(project) as sieve:
            problems = _import_transcript(sieve, transcript)
            sieve.in_project(ALL_SCOPES).prune()
    for problem in problems[:_MOST_PROBLEMS]:
        log.warning("Capture passed over something: %s", problem)


def _import_transcript(sieve: "ServedSieve", transcript: Path) -> list[str]:
    """Left to guess, an import would store each line of an unfamiliar transcript as a memory."""
    refusals = []
    for client in _TRANSCRIPT_FORMATS:
        try:
            return sieve.import_paths(transcript, format=client).problems
        except InvalidInputError as error:
            refusals.append(str(error))
    raise InvalidInputError(" ".join(dict.fromkeys(refusals)))


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def _detach(arguments: list[str], environment: Mapping[str, str], module: str = __name__) -> None:
    """With none of our pipes and outside our process group, or the client would wait or kill it."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    subprocess.Popen(
        # Without -P, a project's own files would be imported in place of ours.
        [sys.executable, "-P", "-X", "utf8", "-m", module, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=environment,
        start_new_session=os.name == "posix",
        creationflags=flags,
    )


def _main(job: str, *arguments: str) -> None:
    paths = [Path(each) for each in arguments if not each.startswith("--")]
    options = Options.parse(arguments[len(paths) :])
    start_logging(options.home)
    with deadline(_DEADLINE_SECONDS, f"The {job} ran out of time."), logging_failure(f"The {job}"):
        if job == "capture":
            capture(options, *paths)
        elif job == "sync":
            with _turn(options), options.open(*paths) as sieve:
                sieve.sync_instructions(is_hurried=False)
        else:
            with options.open(None) as sieve:
                sieve.warm_up()


if __name__ == "__main__":
    _main(*sys.argv[1:])
