"""A certificate as a page, and the ledger as CSV."""

import csv
import io
import re
from collections.abc import Sequence
from importlib.resources import files

from memsieve.domain.certificates import Certificate, Entry

_COLUMNS = (
    *("position", "id", "issued_at", "verdict", "mode", "removed", "redacted", "ambiguous"),
    *("before_probes", "before_leaks", "after_probes", "after_leaks"),
    *("checked", "not_covered", "agents_handed"),
    *("merkle_root", "previous_hash", "key_id", "valid", "failed"),
)
# Also after a separator: a spreadsheet set to another one starts a new cell there.
_FORMULA_START = re.compile(r"""(?:^|(?<=[,;\t\r\n]))(?=[\s"]*[-=+@－＝＋＠])|^(?=[\t\r\n])""")


def render_page(certificate: Certificate) -> str:
    """As one self-contained HTML page, for printing."""
    # Imported here, so that verifying does not wait for it.
    from jinja2 import Environment, StrictUndefined

    source = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    return environment.from_string(source).render(dict(certificate))


def render_csv(entries: Sequence[Entry]) -> str:
    """Safe to open in a spreadsheet."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(_COLUMNS)
    for entry in entries:
        document, failed = entry
        if entry.is_invalid:
            document = {name: document[name] for name in ("id", "position")} | {
                "verdict": "invalid"
            }
        row = {**document, "valid": "false" if failed else "true", "failed": failed}
        for audit in ("before", "after"):
            row |= {f"{audit}_{name}": count for name, count in document.get(audit, {}).items()}
        writer.writerow(_cell(row.get(column)) for column in _COLUMNS)
    return out.getvalue()


def _cell(value: object) -> str:
    if value is None:
        return ""
    return _FORMULA_START.sub("'", " | ".join(value) if isinstance(value, list) else str(value))
