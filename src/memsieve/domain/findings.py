"""What `memsieve check` reports about a repository's instruction files."""

from pydantic import BaseModel, Field

CHECKS = ("staleness", "secret", "injection", "contradiction")


class Finding(BaseModel):
    """A fault in one line of an instruction file."""

    file: str
    line: int
    check: str = Field(description="`staleness`, `secret`, `injection` or `contradiction`.")
    reason: str
    name: str | None = Field(None, description="The dead name, as the line has it.")
    column: int | None = Field(None, description="Where `name` starts, in characters from 1.")
    replacement: str | None = Field(None, description="What git shows that `name` became.")
    excerpt: str | None = Field(None, description="The line, without its secrets.")
    repository_path: str | None = Field(
        None, description="`file` from the repository's root, unless it lies outside."
    )


class CheckReport(BaseModel):
    """What `check` found."""

    findings: list[Finding]
    files: int = Field(description="How many files were read.")
    warnings: list[str] = Field(description="What could not be checked, and why.")
    fixed: list[Finding] = Field([], description="What `fix` put right. Not among `findings`.")
    diff: str = Field("", description="The fixes, made or not, as a unified diff without secrets.")
    baselined: int = Field(0, description="How many more findings the baseline holds back.")
