"""The README's commands choose a Python for which the lock has every wheel, or say why not."""

import runpy
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.tags import compatible_tags, cpython_tags, mac_platforms
from packaging.utils import parse_wheel_filename

ROOT = Path(__file__).resolve().parents[1]
Machine = runpy.run_path(str(ROOT / "scripts/bootstrap.py"))["Machine"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LOCK = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))["package"]


def linux(processor):
    return [f"manylinux{v}_{processor}" for v in ("_2_28", "_2_27", "_2_17", "2014")]


@pytest.mark.parametrize(
    ("machine", "platforms"),
    [
        (Machine("Linux", "x86_64", "2.28"), linux("x86_64")),
        (Machine("Linux", "aarch64", "2.28"), linux("aarch64")),
        (Machine("Darwin", "x86_64", "22.6.0"), list(mac_platforms((13, 0), "x86_64"))),
        (Machine("Darwin", "x86_64", "24.1.0"), list(mac_platforms((15, 0), "x86_64"))),
        (Machine("Darwin", "arm64", "22.6.0"), list(mac_platforms((13, 0), "arm64"))),
        (Machine("Darwin", "arm64", "23.0.0"), list(mac_platforms((14, 0), "arm64"))),
        (Machine("Windows", "AMD64", ""), ["win_amd64"]),
    ],
)
def test_each_dependency_has_a_wheel_for_every_python_that_may_be_chosen(machine, platforms):
    chosen = SpecifierSet(machine.python().removeprefix("cpython"))
    pythons = [(3, minor) for minor in range(8, 20) if f"3.{minor}" in chosen]
    assert (3, 13) in pythons
    for python in pythons:
        name = "{}.{}".format(*python)
        assert name in SpecifierSet(PROJECT["requires-python"])
        tags = {*cpython_tags(python, ["cp{}{}".format(*python)], platforms)}
        tags |= {*compatible_tags(python, platforms=platforms)}
        environment = {
            "sys_platform": {"Windows": "win32"}.get(machine.system, machine.system.lower()),
            "platform_machine": machine.processor,
            "platform_version": f"{machine.system} Kernel Version {machine.version}",
            "python_version": name,
        }
        for needed in map(Requirement, PROJECT["dependencies"]):
            if needed.marker is None or needed.marker.evaluate(environment):
                locked = [p for p in LOCK if p["name"] == needed.name]
                wheels = [
                    w for p in locked if p["version"] in needed.specifier for w in p["wheels"]
                ]
                built = (parse_wheel_filename(w["url"].rpartition("/")[2])[3] for w in wheels)
                assert any(tags & each for each in built), (needed.name, name)


@pytest.mark.parametrize(
    ("machine", "cause"),
    [
        (Machine("Linux", "x86_64", ""), "Alpine"),
        (Machine("Linux", "x86_64", "2.17"), "glibc 2.17"),
        (Machine("Linux", "armv7l", "2.36"), "armv7l"),
        (Machine("Darwin", "arm64", "21.6.0"), "macOS before 13"),
        (Machine("FreeBSD", "amd64", ""), "FreeBSD"),
    ],
)
def test_elsewhere_the_failure_says_why(machine, cause):
    with pytest.raises(SystemExit, match=f"onnxruntime.* is not built for .*{cause}"):
        machine.python()
