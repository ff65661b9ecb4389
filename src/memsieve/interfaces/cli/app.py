"""The list of commands. Each lives in the module named for it, which is loaded only to run it.

There a command is a function, or a Typer of subcommands, of the same name.
"""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

COMMANDS_BY_TASK = {
    "Get started": {
        "connect": "Add Memsieve to an agent client's config.",
        "status": "Show what the hooks did this week.",
        "import": "Import instruction files, transcripts and exports.",
        "check": "Check instruction files, without a store.",
        "demo": "Try it all on a sample project.",
    },
    "Remember and recall": {
        "remember": "Store one memory.",
        "pack": "Print the trusted pack for a task.",
        "ask": "Answer a question from trusted memories.",
        "list": "List memories with their verdicts.",
        "why": "Tell a memory's story.",
        "forget": "Remove a memory for good.",
    },
    "Review and correct": {
        "review": "Rule on disputes and held memories.",
        "update": "Verify a memory, reserve it, or set its expiry.",
        "feedback": "Report that a memory helped, or was wrong.",
        "audit": "Show the verdict on each memory that a task recalls.",
        "improve": "Distil lessons that keep coming up into rules.",
        "rules": "List the rules, or write them into an AGENTS.md.",
        "sessions": "List sessions, or replay or delete one.",
        "activity": "Show who read and wrote what.",
    },
    "Erase a person": {
        "erase": "Erase a person, audit the result and certify it.",
        "certificates": "List erasure certificates, and manage their keys.",
        "verify": "Check an erasure certificate, offline.",
    },
    "Change a schema": {
        "catalog": "Import and browse the data catalog.",
        "impact": "Show what a change to a column breaks.",
        "runs": "List, approve and reject schema changes.",
    },
    "Serve": {
        "serve": "Serve the console, REST and MCP over HTTP.",
        "keys": "Create, list and revoke API keys.",
        "mcp": "Serve MCP over stdio, for an agent client to start.",
        "hook": "Handle one hook event of an agent client.",
    },
    "Look after the store": {
        "doctor": "Test the store, indexes, models and clients.",
        "prune": "Prune old tool output from sessions.",
        "backup": "Copy the whole store to a file.",
        "restore": "Replace the store with a backup.",
        "export": "Write memories, sessions and rulings as JSON Lines.",
        "migrate": "Copy the embedded store to PostgreSQL.",
    },
}


class _Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        # Stand-ins: Typer reads their names to suggest one after a typo.
        self.commands = {
            name: TyperCommand(name) for task in COMMANDS_BY_TASK.values() for name in task
        }

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.commands:
            return None
        name = f"{cmd_name}_" if cmd_name in ("import", "list") else cmd_name
        command = getattr(import_module(f"{__package__}.{name}"), name)
        parent = typer.Typer(rich_markup_mode=None)
        if isinstance(command, typer.Typer):
            parent.add_typer(command, name=cmd_name)
        elif cmd_name == "hook":  # it reads its own flags
            settings = {"allow_extra_args": True, "ignore_unknown_options": True}
            parent.command(add_help_option=False, context_settings=settings)(command)
        else:
            parent.command(cmd_name)(command)
        return typer.main.get_group(parent).commands[cmd_name]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for task, commands in COMMANDS_BY_TASK.items():
            with formatter.section(task):
                formatter.write_dl([(name.ljust(width), does) for name, does in commands.items()])


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"memsieve {version('memsieve')}")
        raise typer.Exit


@app.callback()
def memsieve(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """A firewall for AI agents' memory: nothing reaches an agent without a verdict."""
