"""What `memsieve check` reports about a repository's instruction files."""

from pydantic import BaseModel, Field


class Finding(BaseModel):
    """A fault in one line of an instruction file."""

    file: str
    line: int
    check: str = Field(description="`staleness`, `secret`, `injection` or `contradiction`.")
    reason: str


class CheckReport(BaseModel):
    """What `check` found."""

    findings: list[Finding]
    files: int = Field(description="How many files were read.")
    warnings: list[str] = Field(description="What could not be checked, and why.")
