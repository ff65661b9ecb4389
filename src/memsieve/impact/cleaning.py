"""Catalog text is other people's: it is redacted, suppressed and screened before it is kept."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from memsieve.domain import limits
from memsieve.domain.catalog import Asset, Column, Extract
from memsieve.firewall.intake import Intake
from memsieve.text.injection import find_injections
from memsieve.text.secrets import is_known_token

_WITHHELD = "withheld-"
_LOGIN = re.compile(r"(?<=://)[^/@\s:]*:[^/\s]*@")
_URL_PASSWORD = re.compile(r"(?i)[;?&](?:password|pwd|token|secret)=[^;&/]*")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


class Cleaner:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self.prose = cache(intake.clean)
        self.name = cache(lambda name: self._screened(self._name(name)))
        self.line = cache(self._line)
        self._withheld: set[str] = set()

    def extract(self, extract: Extract) -> Extract:
        name, earlier = self.name, len(self._withheld)
        cleaned = replace(
            extract,
            assets=[self.asset(asset) for asset in extract.assets],
            inputs=[
                replace(e, asset=name(e.asset), upstream=name(e.upstream), job=name(e.job))
                for e in extract.inputs
            ],
            uses=[
                replace(
                    use,
                    asset=name(use.asset),
                    upstream=name(use.upstream),
                    column=name(use.column).casefold(),
                    output=name(use.output).casefold(),
                    job=name(use.job),
                )
                for use in extract.uses
            ],
            removed=list(map(name, extract.removed)),
            warnings=list(map(self._name, extract.warnings)),
        )
        if count := len(self._withheld) - earlier:
            cleaned.warnings.append(
                f"Names, owners or labels that read as orders to an agent: {count}. "
                f"Each is shown as {_WITHHELD} and a number."
            )
        return cleaned

    def asset(self, asset: Asset) -> Asset:
        description = asset.description and self.prose(asset.description)
        # A chart's title is a person's words, where a table's name is an identifier.
        title = self.line(asset.name) if " " in asset.name else self.name(asset.name)
        return replace(
            asset,
            id=self.name(asset.id),
            name=title[: limits.SUBJECT_CHARS],
            platform=asset.platform and self.name(asset.platform),
            environment=asset.environment and self.name(asset.environment),
            relation=self.name(asset.relation),
            description=description[: limits.NOTE_CHARS],
            labels=asset.labels and self._lines(asset.labels),
            owners=asset.owners and self._lines(asset.owners),
            columns=asset.columns and tuple(map(self._column, asset.columns)),
        )

    def _column(self, column: Column) -> Column:
        return Column(self.name(column.name), self.line(column.type), self._lines(column.labels))

    def _lines(self, texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(self.line, texts))))

    def _line(self, text: str) -> str:
        line = " ".join(self.prose(text).split())[: limits.SUBJECT_CHARS] if text else ""
        return self._screened(line)

    def _screened(self, text: str) -> str:
        """Agents read these. An identifier stays as it is, since SQL and people must find it."""
        if " " not in text or not find_injections(text):
            return text
        stand_in = _WITHHELD + keyed_digest(self._intake, [text.casefold()])[:8]
        self._withheld.add(stand_in)
        return stand_in

    def _name(self, name: str) -> str:
        """Only a certain secret goes, since a hash or a UUID in an id is no secret."""
        name = _URL_PASSWORD.sub("", _LOGIN.sub("", _CONTROLS.sub(" ", name)))
        if is_known_token(name):
            name = self._intake.redact(name).text
        return self._intake.stand_in(name)


def digest_of(intake: Intake, extract: Extract) -> str:
    parts = (extract.assets, extract.inputs, extract.uses, extract.removed)
    return keyed_digest(intake, sorted(repr(each) for part in parts for each in part))


def keyed_digest(intake: Intake, texts: Iterable[str]) -> str:
    """Keyed, since paths and catalogs hold people's names."""
    whole = "\n".join(texts).encode(errors="replace")
    return intake.fingerprint(hashlib.sha256(whole).hexdigest())
