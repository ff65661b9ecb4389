"""What the prompt hook says, on real conversations with model-labelled cases.

    python benchmarks/sessions.py WORK CASES.json...

WORK/NAME, for NAME.json, holds the project's checkout in `repo` and its transcripts in
`transcripts`. They are imported once, into WORK/NAME/home. The latest quarter is replayed turn by
turn, and what the hook said to each prompt is left in WORK/NAME/replay.json, for someone to read.
Each case is then a conversation of its own.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

from memsieve.capture.formats.transcripts.wrappers import typed_by_user
from memsieve.served import ServedSieve
from memsieve.text.passages import estimate_tokens

TASKS = Path(__file__).parent / "cases" / "durable-tasks.json"


def typed(folder, turns):
    """What the user wrote in each of those turns."""
    found = {}
    for path in (folder / "transcripts").iterdir():
        for line in path.read_text(encoding="utf-8").split("\n"):
            record = json.loads(line) if '"type":"user"' in line[:600].replace(" ", "") else {}
            if record.get("uuid") in turns:
                found[record["uuid"]] = text_of(record)
    return found


def text_of(record):
    content = record["message"]["content"]
    parts = [{"text": content}] if isinstance(content, str) else content
    return "\n".join(part.get("text", "") for part in parts)


def replay(sieve, transcript):
    """Each typed prompt with the hook's text, when only what came before it has been captured."""
    lines = transcript.read_bytes().splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as scratch:
        so_far = Path(scratch, transcript.name)
        for number, line in enumerate(lines):
            record = json.loads(line) if b'"type":"user"' in line[:600].replace(b" ", b"") else {}
            is_typed = record.get("type") == "user" and not record.get("isMeta")
            if is_typed and all(typed_by_user([prompt := text_of(record)])):
                if so_far.exists():
                    so_far.write_bytes(b"".join(lines[:number]))
                    sieve.import_paths(so_far)
                so_far.touch()
                name = record["sessionId"]
                yield prompt, sieve.brief_at_prompt("claude-code", name, name, prompt)
    sieve.import_paths(transcript)


def fill(sieve, folder):
    def start(path):
        return re.search(rb'"timestamp": ?"([^"]+)', path.read_bytes())[1]

    paths = sorted((folder / "transcripts").iterdir(), key=start)
    earlier = 3 * len(paths) // 4
    sieve.import_paths(*paths[:earlier])
    answers = [answer for path in paths[earlier:] for answer in replay(sieve, path)]
    (folder / "replay.json").write_text(json.dumps(answers, indent=1), encoding="utf-8")
    sizes = [len(text) for _, text in answers if text]
    print(
        f"replay: {len(sizes)} of {len(answers)} prompts got text, {sum(sizes)} characters in all"
    )


def score(folder, cases, totals, sizes):
    is_new = not (folder / "home").exists()
    with ServedSieve.open(folder / "home", agent="claude-code", project=folder / "repo") as sieve:
        if is_new:
            fill(sieve, folder)
        words = typed(folder, {case["turn"] for case in cases if case["kind"] == "quiet"})
        tasks = json.loads(TASKS.read_text(encoding="utf-8"))
        rules = sieve.brief_at_start("claude-code", None, "", is_subagent=True)
        for case in cases:
            kind = case["kind"]
            prompts = {"quiet": words.get(case["turn"]), "durable": tasks.get(case["turn"][:8])}
            if not (prompt := prompts.get(kind, case.get("ask"))):
                continue
            text = sieve.brief_at_prompt("claude-code", None, "", prompt)
            shown = (text + rules * (kind == "durable")).lower()
            has = {k: any(s.lower() in shown for s in case.get(k, ())) for k in ("needs", "stale")}
            totals[kind, "cases"] += 1
            totals[kind, "silent"] += not text
            totals[kind, "needs"] += has["needs"]
            totals[kind, "stale alone"] += has["stale"] and not has["needs"]
            sizes += [(estimate_tokens(text), len(text))] * (kind == "question")


def main(work, *files):
    totals, sizes = Counter(), []
    for file in map(Path, files):
        cases = json.loads(file.read_text(encoding="utf-8"))["items"]
        score(Path(work) / file.stem, cases, totals, sizes)
    for (kind, outcome), count in sorted(totals.items()):
        if count and outcome != "cases":
            print(f"{kind}: {outcome} in {count} of {totals[kind, 'cases']}")
    tokens, characters = (median(column) for column in zip(*sizes, strict=True))
    print(f"a question's median: {characters:.0f} characters, at most about {tokens:.0f} tokens")


if __name__ == "__main__":
    main(*sys.argv[1:])
