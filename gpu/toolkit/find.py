"""Finds the CUDA Toolkit to build with: find.py [NVCC].

Prints a NAME=VALUE line for each fact that the build needs, or else one line of reasons, with status 1.
"""

import ctypes
import os
import platform
import re
import site
import subprocess
import sys
import tempfile
from pathlib import Path

Version = tuple[int, int]

OLDEST_TOOLKIT = (12, 6)
OLDEST_GPU = 75
JETSONS = {87, 101, 110}  # Orin, and Thor as CUDA 12 and 13 number it

# These headers are where a toolkit falls out with a newer compiler or C library.
TRIAL = """
#include <cuda_fp16.h>
#include <math.h>
#include <type_traits>
__global__ void trial() {}
"""


class Unusable(Exception):
    pass


def run(*command: str | Path) -> str:
    try:
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
    except OSError as error:
        raise Unusable(error.strerror) from error
    if result.returncode:
        complaint = re.search(r"(?:error|fatal)\W+(?:error\W+)?(.*?)(?:[.!] |$)", result.stdout, re.MULTILINE)
        raise Unusable(complaint[1] if complaint else f"it ends with status {result.returncode}")
    return result.stdout


def find_on_path(pattern: str) -> list[Path]:
    return [path for folder in os.get_exec_path() for path in Path(folder).absolute().glob(pattern)]


def list_compilers() -> list[Path]:
    roots = [Path(os.environ[name]) for name in ("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX") if name in os.environ]
    roots += [*Path("/usr/local").glob("cuda*"), *Path("/opt").glob("cuda*")]
    for packages in [*site.getsitepackages(), site.getusersitepackages()]:
        roots += Path(packages).glob("nvidia/cu[0-9]*")
    found = find_on_path("nvcc") + [path for root in roots for path in root.absolute().glob("bin/nvcc")]
    by_folder: dict[Path, Path] = {}
    for path in found:
        by_folder.setdefault(path.parent.resolve(), path)
    return list(by_folder.values())


def read_version(nvcc: Path) -> Version:
    release = re.search(r"release (\d+)\.(\d+)", run(nvcc, "--version"))
    if not release:
        raise Unusable("it gives no version")
    version = int(release[1]), int(release[2])
    if version < OLDEST_TOOLKIT:
        raise Unusable("CUDA {}.{} is older than {}.{}".format(*version, *OLDEST_TOOLKIT))
    return version


def read_driver_major() -> int:
    """0 if there is no driver."""
    version = ctypes.c_int()
    try:
        ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
    except OSError:
        return 0
    return version.value // 1000


def choose_host_compiler(nvcc: Path, trial: Path) -> list[str]:
    """The arguments that name it: none for nvcc's own choice, and otherwise the newest g++ that nvcc accepts."""
    numbered = [path for path in find_on_path("g++-*") if path.name[4:].isdigit()]
    numbered.sort(key=lambda path: -int(path.name[4:]))
    refusals = []
    for arguments in [[], *([f"-ccbin={path}"] for path in numbered)]:
        try:
            run(nvcc, *arguments, "-std=c++17", "-MD", "-c", trial, "-o", trial.with_suffix(".o"))
            return arguments
        except Unusable as refusal:
            refusals.append(refusal)
    raise Unusable(f"it works with no host compiler here ({refusals[0]})")


def find_runtime(nvcc: Path, host: list[str], trial: Path) -> tuple[Path, Path]:
    """The folders of the headers and the library. nvcc may be a script that leads anywhere, so it is asked."""
    header = re.search(r"((?:\\ |\S)+)/cuda_runtime_api\.h", trial.with_suffix(".d").read_text())
    if not header:
        raise Unusable("it has no cuda_runtime_api.h")
    include = Path(header[1].replace("\\ ", " ")).resolve()
    searched = re.findall(r'(?<=")-L([^"]+)|(?<= )-L(\S+)', run(nvcc, *host, "--dryrun", "-c", trial))
    # PyPI's toolkit has lib/, where its nvcc may look in lib64/.
    for folder in [*(Path(quoted or bare) for quoted, bare in searched), include.parent / "lib"]:
        if (folder / "libcudart_static.a").exists():
            return include, folder.resolve()
    raise Unusable("it has no libcudart_static.a")


def choose_architectures(nvcc: Path) -> list[int]:
    """Code for the first GPU of a generation runs on the rest of it, except that a Jetson runs only its own."""
    offered = {int(number) for number in re.findall(r"\bsm_(\d+)\b", run(nvcc, "--list-gpu-code"))}
    cards = {number for number in offered - JETSONS if number >= OLDEST_GPU}
    firsts = {min(other for other in cards if other // 10 == number // 10) for number in cards}
    return sorted(firsts | (offered & JETSONS if platform.machine() == "aarch64" else set()))


def describe(nvcc: Path, version: Version) -> dict[str, str | Path]:
    with tempfile.TemporaryDirectory() as folder:
        trial = Path(folder, "trial.cu")
        trial.write_text(TRIAL)
        host = choose_host_compiler(nvcc, trial)
        include, library = find_runtime(nvcc, host, trial)
    return {
        "nvcc": nvcc,
        "version": "{}.{}".format(*version),
        "host": "".join(host),
        "include": include,
        "library": library,
        "architectures": ",".join(map(str, choose_architectures(nvcc))),
    }


def choose_toolkit(compilers: list[Path]) -> dict[str, str | Path]:
    """The newest that works, but first those whose programs this machine's driver can run."""
    versions, reasons = {}, []
    for nvcc in compilers:
        try:
            versions[nvcc] = read_version(nvcc)
        except Unusable as reason:
            reasons.append(f"{nvcc}: {reason}")
    driver = read_driver_major()
    for nvcc in sorted(versions, key=lambda path: (versions[path][0] <= driver, versions[path]), reverse=True):
        try:
            return describe(nvcc, versions[nvcc])
        except Unusable as reason:
            reasons.append(f"{nvcc}: {reason}")
    raise Unusable("; ".join(reasons) or "no nvcc was found")


def main() -> int:
    try:
        toolkit = choose_toolkit([Path(name) for name in sys.argv[1:]] or list_compilers())
    except Unusable as reason:
        print(reason)
        return 1
    for name, value in toolkit.items():
        print(f"{name}={value}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
