"""Schema-change analysis, judged by the real `dbt build` over existing tables.

    eval "$(.ci/dbt && .ci/postgres)"
    python benchmarks/dbt_build.py FOLDER

FOLDER keeps dbt's outcomes, so a second run builds only the parts of the project that have changed.
Empty it after changing the scripts in tests/dbt_oracle. Exits 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from memsieve import Sieve

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import postgres
from dbt_oracle import scoring


def judged(folder: Path, adapter: str) -> list[dict]:
    if adapter == "duckdb":
        return scoring.judged(folder / adapter)
    with postgres.running() as cluster:
        return scoring.judged(folder / adapter, "--postgres", cluster.url("postgres", "admin"))


def report(title: str, score: scoring.Score, *, is_verbose: bool) -> bool:
    counts = score.counts
    print(
        f"{title}: dbt failed {counts['failed']} changes, {len(score.underrated)} rated below P1; "
        f"it built {counts['built']}, {counts['built, but severe']} rated P1 or worse. Of "
        f"{counts['called broken']} nodes called broken, {score.precision:.1%} failed "
        f"({counts['not run']} more were not run)"
    )
    for line in score.underrated + score.unfounded * is_verbose:
        print(f"  {line}")
    return not score.underrated and score.precision >= scoring.LEAST_PRECISION


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--adapter", choices=("duckdb", "postgres"), help="default: both")
    parser.add_argument(
        "--verbose", action="store_true", help="list what was wrongly called broken"
    )
    given = parser.parse_args()
    adapters = [given.adapter] if given.adapter else ["duckdb", "postgres"]
    if not scoring.dbt_python():
        sys.exit(scoring.MISSING)
    if "postgres" in adapters and not postgres.programs():
        sys.exit(postgres.MISSING)
    met = []
    for adapter in adapters:
        records = judged(given.folder, adapter)
        with tempfile.TemporaryDirectory() as name, Sieve.open(Path(name, "home")) as sieve:
            scratch = Path(name)
            scores = {
                "proposed": scoring.proposed(sieve, records, scratch / "built"),
                "compiled with no tables and no catalog.json": scoring.proposed(
                    sieve, records, scratch / "bare", "first_manifest", with_catalog=False
                ),
                "--diff": scoring.compared(sieve, records, scratch),
            }
        met += [report(f"{adapter}, {k}", v, is_verbose=given.verbose) for k, v in scores.items()]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
