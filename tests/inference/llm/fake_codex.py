"""Stands in for the Codex CLI. Its options are those of `codex exec --help` in version 0.177."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

folder = Path(os.environ["FAKE_CODEX"])
script = json.loads((folder / "script.json").read_text(encoding="utf-8"))

if sys.argv[1:] == ["login", "status"]:
    print(script["login"], file=sys.stderr)
    sys.exit(not script["login"].startswith("Logged in"))

if sys.argv[1:3] == ["debug", "models"]:
    print(
        "WARNING: this is a fake",
        script.get("catalog", '{"models": [{"slug": "small"}]}'),
        sep="\n",
    )
    sys.exit()

parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("command", choices=["exec"])
parser.add_argument("prompt", choices=["-"])
for flag in ("--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check"):
    parser.add_argument(flag, action="store_true")
parser.add_argument("--strict-config", action="store_true")
for option in ("--sandbox", "--color", "--model", "--output-schema", "--output-last-message"):
    parser.add_argument(option)
for option in ("--config", "--disable"):
    parser.add_argument(option, action="append")
options = parser.parse_args()

prompt = sys.stdin.buffer.read().decode()
call = {
    "options": vars(options),
    "prompt": prompt,
    "schema": json.loads(Path(options.output_schema).read_text(encoding="utf-8")),
    "environment": [name for name in os.environ if name in script["watched"]],
    "folder": str(Path.cwd()),
    "files": [path.name for path in Path.cwd().iterdir()],
}
(folder / "call.json").write_text(json.dumps(call), encoding="utf-8")
print(f"user\n{prompt}", file=sys.stderr)

if "hang_on_port" in script:
    # Like npm's launcher, leaves the work to a child. The child lives as long as its connection.
    child = f"import socket; socket.create_connection(('127.0.0.1', {script['hang_on_port']}))"
    subprocess.run([sys.executable, "-c", f"{child}.recv(1)"], check=False)
if "error" in script:
    sys.exit(script["error"])
if script["reply"] is not None:
    Path(options.output_last_message).write_text(script["reply"], encoding="utf-8")
