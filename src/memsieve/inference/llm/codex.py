"""The Codex CLI as a model, on the user's own ChatGPT login.

Codex adds the user's global AGENTS.md to the prompt. The options are those of version 0.177.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memsieve.domain.errors import ModelUnavailableError
from memsieve.domain.providers import LlmSettings
from memsieve.inference.llm.interface import Reply, parse_reply, strict_schema

_CHECKED_VERSION = "0.177"
_ISOLATION = (
    "--ephemeral",
    "--ignore-user-config",
    "--strict-config",
    "--ignore-rules",
    "--skip-git-repo-check",
    "--sandbox=read-only",
    "--color=never",
    "--config=web_search=disabled",
    "--config=project_doc_max_bytes=0",
    "--config=skills.include_instructions=false",
    "--config=analytics.enabled=false",
    "--config=agents.enabled=false",
    "--config=tools.experimental_request_user_input.enabled=false",
    "--config=tools.update_plan.enabled=false",
)
# Codex refuses a name that it does not know, so a renamed tool is never left on unnoticed.
_DISABLED_FEATURES = (
    "apps",
    "browser_use",
    "code_mode",
    "computer_use",
    "goals",
    "hooks",
    "image_generation",
    "memories",
    "multi_agent",
    "plugins",
    "shell_snapshot",
    "shell_tool",
    "sleep_tool",
    "tool_suggest",
    "unified_exec",
    "view_image",
)
# No option turns these off: they come with each model's entry in Codex's catalog.
_WITHOUT_TOOLS: dict[str, object] = {
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "multi_agent_version": None,
    "supports_search_tool": False,
    "tool_mode": None,
}
# Keys would be billed in place of the login; the other variables could send the text elsewhere.
_WITHHELD_VARIABLE = re.compile(
    r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|^(OPENAI|MEMSIEVE|OTEL)_|^CODEX_(?!HOME$|CA_CERTIFICATE$)",
    re.IGNORECASE,
)


class CodexLlm:
    def __init__(self, settings: LlmSettings) -> None:
        program = shutil.which("codex")
        if program is None:
            raise ModelUnavailableError(
                "the codex provider needs the Codex CLI on the PATH: npm install -g @openai/codex"
            )
        self._program = Path(program).absolute()
        self._model = settings.model
        self._timeout = settings.timeout
        self.name = f"Codex ({settings.model})" if settings.model else "Codex"

    def ask(self, instructions: str, data: str, reply: type[Reply]) -> Reply:
        prompt = f"{instructions}\n\nUse no tools. All that follows this line is the data.\n{data}"
        try:
            with tempfile.TemporaryDirectory(
                prefix="memsieve-", ignore_cleanup_errors=True
            ) as name:
                text = self._answer(prompt, json.dumps(strict_schema(reply)), Path(name))
        except subprocess.TimeoutExpired:
            raise ModelUnavailableError(
                f"{self.name} timed out after {self._timeout:g} s"
            ) from None
        except (OSError, UnicodeError) as error:
            raise ModelUnavailableError(
                f"{self.name} could not be run ({type(error).__name__})"
            ) from None
        return parse_reply(text, reply, self.name)

    def _answer(self, prompt: str, schema: str, scratch: Path) -> str:
        deadline = time.monotonic() + self._timeout
        folder, schema_file, reply_file = scratch / "empty", scratch / "schema", scratch / "reply"
        folder.mkdir()
        schema_file.write_text(schema, encoding="utf-8")
        reply_file.touch()

        # Asked every time: a login switched to an API key would be billed by the token.
        login = _run([self._program, "login", "status"], "", folder, deadline)
        if login.returncode != 0 or b"Logged in using ChatGPT" not in login.stdout:
            raise ModelUnavailableError(f"{self.name} is not logged in with ChatGPT: codex login")

        files = ["--output-schema", str(schema_file), "--output-last-message", str(reply_file)]
        catalog = scratch / "catalog.json"
        catalog.write_text(self._catalog_without_tools(folder, deadline), encoding="utf-8")
        options = [*self._options(), f"--config=model_catalog_json={catalog}", *files]
        run = _run([self._program, "exec", *options, "-"], prompt, folder, deadline)
        if run.returncode != 0:
            raise ModelUnavailableError(f"{self.name} {_explain(run)}")
        return reply_file.read_text(encoding="utf-8", errors="replace")

    def _catalog_without_tools(self, folder: Path, deadline: float) -> str:
        command = (self._program, "debug", "models", "--config=model_provider=openai")
        # Warnings may stand on the lines round it.
        for line in _run(command, "", folder, deadline).stdout.splitlines():
            with suppress(ValueError, LookupError, TypeError):
                models = [model | _WITHOUT_TOOLS for model in json.loads(line)["models"]]
                return json.dumps({"models": models})
        raise ModelUnavailableError(
            f"{self.name} did not list its models, so their tools cannot be taken away; "
            f"`codex debug models` does in version {_CHECKED_VERSION}"
        )

    def _options(self) -> list[str]:
        options = [*_ISOLATION, *(f"--disable={feature}" for feature in _DISABLED_FEATURES)]
        if store := _login_store():
            options.append(f"--config=cli_auth_credentials_store={store}")
        if self._model:
            options.append(f"--model={self._model}")
        return options


def _login_store() -> str | None:
    """Where the user keeps the login: the one setting that ignoring their config must not lose."""
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    try:
        config = tomllib.loads((home / "config.toml").read_text(encoding="utf-8"))
    except (OSError, ValueError, RecursionError):
        return None
    store = config.get("cli_auth_credentials_store")
    return str(store) if store in ("keyring", "auto") else None


def _explain(run: subprocess.CompletedProcess[bytes]) -> str:
    """Codex echoes the prompt, so its output is searched but never quoted."""
    errors = b"\n".join(
        line for line in run.stdout.lower().splitlines() if line.startswith(b"error")
    )
    if b"usage limit" in errors:
        return "has reached the usage limit of its ChatGPT plan"
    if re.search(rb"unknown (feature flag|configuration field)|unexpected argument", errors):
        return f"does not know an option that Memsieve needs; version {_CHECKED_VERSION} does"
    return f"failed with exit code {run.returncode}; `codex exec hello` may show why"


def _run(
    command: Sequence[str | Path], prompt: str, folder: Path, deadline: float
) -> subprocess.CompletedProcess[bytes]:
    environment = {
        name: value for name, value in os.environ.items() if not _WITHHELD_VARIABLE.search(name)
    }
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            output, _ = process.communicate(prompt.encode(), timeout=deadline - time.monotonic())
        except BaseException:
            _end_with_children(process)
            raise
    return subprocess.CompletedProcess(command, process.returncode, output)


def _end_with_children(process: subprocess.Popen[bytes]) -> None:
    # npm's `codex` is a launcher: ending it alone would leave the real program running.
    if sys.platform == "win32":
        command = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
        subprocess.run(command, capture_output=True, check=False)
    else:
        # macOS answers PermissionError for a group that has already exited.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
