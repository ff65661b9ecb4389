"""Run the checks, drop what the repository has chosen to ignore, and fix what can be fixed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path

from memsieve.check import fixes
from memsieve.check.baseline import DEFAULT_NAME, Baseline
from memsieve.check.cache import Cache
from memsieve.check.conflicts import find_contradictions
from memsieve.check.discovery import Role
from memsieve.check.ignores import Ignores
from memsieve.check.injections import find_planted
from memsieve.check.secrets import Secrets
from memsieve.check.settings import Options, Settings, read_settings
from memsieve.check.sources import Source, read_sources
from memsieve.check.staleness import Known, find_dead_names
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.findings import CheckReport, Finding
from memsieve.text.secrets import Redactor
from memsieve.worktree.instructions.merges import unfinished_merge

_DEFAULTS = Options()


def check_paths(paths: Sequence[Path], cwd: Path, options: Options = _DEFAULTS) -> CheckReport:
    """Check the given files, and the instruction files in the given folders (default: `cwd`)."""
    settings_of = cache(lambda root: read_settings(root).overridden_by(options))
    sources, warnings = read_sources(paths, cwd, settings_of)
    by_root = defaultdict(list)
    for source in sources:
        by_root[source.root].append(source)
    if isinstance(options.baseline, Path):
        if len(by_root) > 1:
            raise InvalidInputError("A baseline is for one repository, and these are several.")
        options = replace(options, baseline=cwd / options.baseline)
    baselines = {root: _baseline(root, settings_of(root), options) for root in by_root}
    caches = {root: Cache(root) for root in by_root}
    unknown = [source for source in sources if not caches[source.root].is_clean(source)]
    # Secrets are sought even if they are not reported, to keep them out of excerpts and diffs.
    # Kingfisher takes a while to load its rules, and lets this thread work meanwhile.
    with ThreadPoolExecutor(1) as pool:
        scanning = pool.submit(Secrets, unknown, Redactor())
        screened = [each for each in unknown if "injection" in settings_of(each.root).checks]
        planted = [finding for source in screened for finding in find_planted(source)]
    secrets = scanning.result()
    report = CheckReport(findings=[], files=len(sources), warnings=warnings)
    for root, own in by_root.items():
        known = {each.name: caches[root].mentions(each) or [] for each in own}
        found = _findings(own, settings_of(root), secrets, planted, known, report.warnings)
        for each in (source for source in screened if source.root == root):
            # The cache must hold neither a secret nor what is private.
            is_shared = each.repository_path and not any(v in each.written for v in secrets.values)
            if is_shared and all(finding.file != each.name for finding in planted):
                caches[root].keep(each, known[each.name])
        caches[root].save()
        baseline = baselines[root]
        files = {source.repository_path for source in own if source.repository_path}
        if baseline and files and options.write_baseline and not options.fix:
            baseline.write(found, root, files, settings_of(root).checks)
        new = baseline.new_among(found) if baseline else found
        report.findings += new
        report.baselined += len(found) - len(new)
    report.findings.sort(key=lambda finding: (finding.file, finding.line, finding.column or 0))
    _fix(sources, secrets, report, write=options.fix)
    if report.fixed or (options.fix and options.write_baseline):
        after = check_paths(paths, cwd, replace(options, fix=False))
        report.findings, report.baselined = after.findings, after.baselined
    return report


def _baseline(root: Path, settings: Settings, options: Options) -> Baseline | None:
    if options.baseline is False:
        return None
    is_named = isinstance(options.baseline, Path) or settings.baseline
    own = root / (settings.baseline or DEFAULT_NAME)
    path = options.baseline if isinstance(options.baseline, Path) else own
    if is_named and not options.write_baseline and not path.exists():
        raise InvalidInputError(f"There is no baseline at {path}. --write-baseline makes one.")
    return Baseline(path)


def _findings(
    sources: Sequence[Source],
    settings: Settings,
    secrets: Secrets,
    planted: list[Finding],
    known: Known,
    warnings: list[str],
) -> list[Finding]:
    """Those of one repository, with their excerpts."""
    by_name = {source.name: source for source in sources}
    ignores = {source.name: Ignores(source) for source in sources}
    warnings += (warning for each in ignores.values() for warning in each.warnings)
    checks = settings.checks
    found = [finding for finding in secrets.findings + planted if finding.file in by_name]
    if "staleness" in checks:
        found += _dead_names(sources, settings, secrets, known, warnings)
    if "contradiction" in checks:
        found += _unfinished_merges(sources)
        found += find_contradictions(sources, ignores, secrets.without, warnings)
    distinct = {
        (f.file, f.line, f.column or 0, f.check, f.reason): f
        for f in found
        if f.check in checks and not ignores[f.file].covers(f.line, f.check)
    }
    lines = cache(lambda name: secrets.masked(by_name[name].written).split("\n"))
    for finding in distinct.values():
        finding.excerpt = secrets.shown(lines(finding.file)[finding.line - 1])
        finding.repository_path = by_name[finding.file].repository_path
    return [distinct[key] for key in sorted(distinct)]


def _dead_names(
    sources: Sequence[Source],
    settings: Settings,
    secrets: Secrets,
    known: Known,
    warnings: list[str],
) -> Iterator[Finding]:
    notes = {source.name: source for source in sources if source.role is Role.MEMORY}
    if any(note.path.parent == note.root for note in notes.values()):
        root = sources[0].root
        warnings.append(f"Names were not checked: the project of the notes in {root} is not here.")
        return
    found, unchecked = find_dead_names(sources, secrets.values, known)
    warnings += unchecked
    # Notes speak of the repository, but link to each other.
    siblings = {other.name for note in notes.values() for other in note.path.parent.iterdir()}
    for finding in found:
        name = finding.name or ""
        is_link = finding.file in notes and name.removeprefix("./") in siblings
        if not is_link and not settings.ignores_name(name):
            yield finding


def _unfinished_merges(sources: Sequence[Source]) -> Iterator[Finding]:
    for source in sources:
        if line := unfinished_merge(source.text):
            reason = "It holds a merge conflict marker. Finish the merge."
            yield source.finding(line, "contradiction", reason)


def _fix(sources: Sequence[Source], secrets: Secrets, report: CheckReport, write: bool) -> None:
    for source in sources:
        if not (offered := [f for f in report.findings if f.file == source.name and f.replacement]):
            continue
        masked = secrets.masked(source.written)
        chosen = fixes.fixable(offered, masked)
        for finding in offered:
            if finding not in chosen:
                finding.replacement = None
        report.diff += secrets.shown(fixes.diff(source.name, masked, chosen))
        if write and chosen:
            try:
                fixes.apply(source, chosen)
                report.fixed += chosen
            except InvalidInputError as error:
                report.warnings.append(f"{source.name} was not fixed: {error}.")
