"""A GPU that cannot be used is named with its cause. CUDA's answers are made up, so these need no GPU."""

from pathlib import Path

import pytest
from faulty import run_faulty
from harness import key_text, run, texture, write_pnm

CAUSES = {
    "no driver": "no NVIDIA driver is installed",
    "old driver": "the NVIDIA driver supports CUDA 12.2, and this build needs",
    "old driver that starts": "the NVIDIA driver supports CUDA 12.2, and this build needs",
    "no device": "no CUDA-capable device is detected",
    "taken": "busy or unavailable",
    "no kernel": "this build cannot run on the Stand-in (compute capability 6.1)",
    "no memory": "cannot use the GPU: out of memory",
    "no memory for kernels": "cannot load the kernels: out of memory",
}


@pytest.mark.parametrize("trouble", CAUSES)
def test_cuda_fails_and_auto_takes_the_cpu(trouble):
    if "without CUDA" in run("--version").stdout:
        pytest.skip("built without CUDA")
    photo = write_pnm("photo.pgm", texture(80, 60))

    refused = run_faulty("extract", photo, "-o", "photo.key", "--backend", "cuda", GPU_TROUBLE=trouble)
    (line,) = refused.stderr.splitlines()
    assert refused.returncode == 1 and CAUSES[trouble] in line and not Path("photo.key").exists()

    automatic = run_faulty("extract", photo, "-o", "-", GPU_TROUBLE=trouble)
    assert automatic.returncode == 0 and f"using the CPU: {line.removeprefix('siftcu: ')}\n" in automatic.stderr
    assert automatic.stdout == key_text(photo, "--backend", "cpu") and int(automatic.stdout.split()[0]) > 10

    assert CAUSES[trouble] in run_faulty("devices", GPU_TROUBLE=trouble).stdout
