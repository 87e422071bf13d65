import os

import pytest
from harness import run, texture, write_pnm


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def has_gpu():
    return "compute capability" in run("devices").stdout


@pytest.fixture
def cuda(has_gpu):
    if not has_gpu:
        (pytest.fail if os.environ.get("SIFTCU_REQUIRE_GPU") == "1" else pytest.skip)("no usable GPU")


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("cuda")
    return request.param


@pytest.fixture
def photo():
    return write_pnm("photo.pgm", texture(160, 120))


@pytest.fixture(params=["cpu-software", "cuda-software", "cuda-nvdec"])
def decoding(request):
    """The options for each decoder on each back end."""
    backend, decoder = request.param.split("-")
    if backend == "cuda":
        request.getfixturevalue("cuda")
    return ["--backend", backend, "--decoder", decoder]
