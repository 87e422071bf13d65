"""Which CUDA Toolkit the build takes. The toolkits are scripts, newer than any real one that the machine may have."""

import os
import subprocess
import sys

import pytest
from manual import ROOT

NVCC = """#!/bin/bash
case $* in
--version) echo "Cuda compilation tools, release {version}, V{version}.1" ;;
--list-gpu-code) printf 'sm_%s\\n' 50 70 75 80 86 87 89 90 100 110 103 120 121 130 ;;
*--dryrun*) echo '#$ LIBRARIES=  "-L{root}/lib64/stubs" "-L{root}/lib64"' ;;
{accepts}) object=${{*: -1}}; echo "trial.o : trial.cu {escaped}/include/cuda_runtime_api.h" >"${{object%.o}}.d" ;;
*) echo "host_config.h:143:2: error: #error -- unsupported GNU version! More words."; exit 1 ;;
esac
"""


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def toolkit(root, version, accepts="*", library="lib64"):
    write_program(root / library / "libcudart_static.a", "")
    script = NVCC.format(root=root, escaped=str(root).replace(" ", "\\ "), version=version, accepts=accepts)
    return write_program(root / "bin/nvcc", script)


def find(*arguments, path=(), machine="x86_64", **variables):
    """The facts, or the reasons."""
    start = f"""import platform, runpy; platform.machine = lambda: {machine!r}
runpy.run_path({str(ROOT / "gpu/toolkit/find.py")!r}, run_name="__main__")"""
    environment = {"PATH": os.pathsep.join(map(str, path)), **variables}
    result = subprocess.run([sys.executable, "-c", start, *arguments], env=environment, capture_output=True, text=True)
    assert not result.stderr
    return result.stdout if result.returncode else dict(line.split("=", 1) for line in result.stdout.splitlines())


def test_the_newest_wins_wherever_it_is(tmp_path):
    on_path = toolkit(tmp_path / "system", "90.9")
    toolkit(tmp_path / "my conda", "90.10")
    found = find(path=[on_path.parent], CONDA_PREFIX=tmp_path / "my conda")
    assert (found["version"], found["include"]) == ("90.10", str(tmp_path / "my conda/include"))

    packages = tmp_path / "user/lib/python{}.{}/site-packages".format(*sys.version_info)
    toolkit(packages / "nvidia/cu91", "91.0", library="lib")
    found = find(path=[on_path.parent], PYTHONUSERBASE=tmp_path / "user")
    assert found["library"] == str(packages / "nvidia/cu91/lib")


def test_one_that_the_driver_runs_comes_before_a_newer_one(tmp_path):
    path = [toolkit(tmp_path / version, version).parent for version in ("91.0", "90.8")]
    driver = "int cuDriverGetVersion(int *version) { *version = 90020; return 0; }"
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", tmp_path / "libcuda.so.1"], input=driver, text=True, check=True)
    assert find(path=path, LD_LIBRARY_PATH=tmp_path)["version"] == "90.8"


def test_a_toolkit_needs_a_host_compiler_that_it_accepts(tmp_path):
    picky, plain = toolkit(tmp_path / "picky", "91.0", accepts="*g++-[89]\\ *"), toolkit(tmp_path / "plain", "90.0")
    assert "no host compiler here (unsupported GNU version)" in find(picky)
    assert find(path=[picky.parent, plain.parent])["version"] == "90.0"
    for version in (8, 9, 10):
        write_program(picky.parent / f"g++-{version}", "")
    assert find(path=[picky.parent, plain.parent])["host"] == f"-ccbin={picky.parent}/g++-9"


@pytest.mark.parametrize(
    ("machine", "architectures"), [("x86_64", "75,80,90,100,120,130"), ("aarch64", "75,80,87,90,100,110,120,130")]
)
def test_architectures_follow_the_compiler(machine, architectures, tmp_path):
    assert find(toolkit(tmp_path, "90.0"), machine=machine)["architectures"] == architectures


def test_each_refusal_has_its_reason(tmp_path):
    assert "CUDA 12.0 is older than 12.6" in find(toolkit(tmp_path / "old", "12.0"))
    assert "no libcudart_static.a" in find(toolkit(tmp_path / "partial", "13.0", library="elsewhere"))
    assert "No such file" in find(tmp_path / "nvcc")
