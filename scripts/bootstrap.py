"""Runs a command in the project's locked environment, with nothing but Python installed."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent

_UV = "uv>=0.13,<1"
_TOOLS = ROOT / ".tools"


class Machine(NamedTuple):
    system: str
    processor: str
    version: str
    """Of glibc on Linux, where it is empty without one, and of Darwin on a Mac."""

    @classmethod
    def here(cls) -> "Machine":
        libc, version = platform.libc_ver()
        if sys.platform == "darwin":
            return cls("Darwin", platform.machine(), platform.release())
        return cls(platform.system(), platform.machine(), version if libc == "glibc" else "")

    def python(self) -> str:
        """The Pythons for which every dependency is built, as uv names them. Exits if none is."""
        is_arm = self.processor.lower() in ("arm64", "aarch64")
        version = tuple(int(part) for part in self.version.split(".")[:2] if part)
        if not (is_arm or self.processor.lower() in ("x86_64", "amd64")):
            _refuse(f"a {self.processor} processor")
        if self.system == "Linux" and version < (2, 28):
            _refuse(f"glibc {self.version}" if version else "Linux without glibc, such as Alpine")
        if self.system == "Darwin" and version < (22,):
            _refuse("macOS before 13")
        if self.system not in ("Linux", "Darwin", "Windows"):
            _refuse(self.system)
        if self.system == "Darwin" and (not is_arm or version < (23,)):
            return "cpython>=3.11,<3.14"
        # Windows on Arm runs an Intel Python, and ahocorasick-rs is built for no other.
        is_emulated = self.system == "Windows" and is_arm
        return "cpython-3.13-windows-x86_64-none" if is_emulated else "cpython>=3.11,<3.15"


def _refuse(what: str) -> None:
    sys.exit(
        f"Memsieve cannot be installed here: onnxruntime, which runs its models, is not built for "
        f"{what}. It installs on Linux with glibc 2.28, macOS 13 and Windows, or later, on x86-64 "
        "and Arm64. Elsewhere, use the Dockerfile."
    )


def uv_run(*arguments: str) -> int:
    wanted = os.environ.get("UV_PYTHON") or Machine.here().python()
    uv = find_uv()
    if subprocess.run([uv, "python", "find", wanted], capture_output=True, check=False).returncode:
        print(
            f"onnxruntime needs another Python ({wanted}), so uv will download one for itself. "
            "If it cannot, install Python 3.13 beside yours and try again.",
            file=sys.stderr,
        )
    command = [uv, "run", "--frozen", "--python", wanted, "--project", str(ROOT), *arguments]
    environment = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    with subprocess.Popen(command, cwd=ROOT, env=environment) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:
                continue  # the command got the same Ctrl-C, and is shutting down


def find_uv() -> str:
    """The one on the PATH, or else a private copy, installed on first use."""
    folders = os.pathsep.join(str(_TOOLS / name) for name in ("bin", "Scripts"))
    if found := shutil.which("uv") or shutil.which("uv", path=folders):
        return found
    print(f"Installing uv into {_TOOLS}", file=sys.stderr)
    install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", _UV]
    # Distributions leave out either venv's pip or the system's, so both are tried.
    if _succeeds(sys.executable, "-m", "venv", str(_TOOLS)):
        _succeeds(shutil.which("python", path=folders) or sys.executable, *install)
    else:
        shutil.rmtree(_TOOLS, ignore_errors=True)
        _succeeds(sys.executable, *install, "--target", str(_TOOLS))
    return shutil.which("uv", path=folders) or sys.exit(
        "Could not install uv. Install it yourself (https://docs.astral.sh/uv/), then try again."
    )


def _succeeds(*command: str) -> bool:
    return subprocess.run(command, check=False).returncode == 0


if __name__ == "__main__":
    print(find_uv())
