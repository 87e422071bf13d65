"""pip install, of a wheel built from a git URL. It fetches the build tools, NumPy and OpenCV."""

import shlex
import sys
import zipfile

import pytest
from harness import PAN, ffmpeg, write_clip
from manual import ROOT, blocks, shell

FRAMES = """
import cv2, numpy
scene = cv2.resize(numpy.random.default_rng(0).integers(0, 256, (40, 50, 3), numpy.uint8), None, fx=5, fy=5)
frames = [scene[:, :-8], scene[:, 4:-4], scene[:, 8:]]
image = frames[0]
"""


@pytest.fixture(scope="module")
def source(git_url, quick_options):
    return " ".join([f"git+{git_url}", *(f"--config-settings=setup-args={option}" for option in quick_options)])


@pytest.fixture(scope="module")
def user(tmp_path_factory, source, plain_environment):
    """Runs a script in a virtual environment that has the package, where pkg-config finds neither FFmpeg nor SDL."""
    folder = tmp_path_factory.mktemp("python")
    shell(f"{shlex.quote(sys.executable)} -m venv venv", folder, plain_environment)
    environment = {**plain_environment, "PKG_CONFIG_LIBDIR": str(folder)}

    def run(script):
        return shell(". venv/bin/activate\n" + script, folder, environment)

    # An older pip keeps only the last of several settings.
    run("pip install -q --no-compile 'pip>=23.1' numpy opencv-python-headless pytest")
    run(f"pip wheel -q --no-deps {source}; pip install -q --no-deps siftcu-*.whl")
    run.folder = folder
    return run


def test_a_wheel_passes_the_packages_tests(user):
    (wheel,) = user.folder.glob("siftcu-*-abi3-*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {"siftcu/py.typed", "siftcu/_binding.pyi"} < set(names) and all(name.startswith("siftcu") for name in names)
    assert " passed" in user(f"pytest -k cpu {shlex.quote(str(ROOT / 'tests/python'))}")


def test_a_wheel_runs_the_manual(user):
    examples = [block for block in blocks("python.md", "python") if "torch" not in block and "clip.mp4" not in block]
    (user.folder / "manual.py").write_text(
        "\n".join([FRAMES, *examples, "print(keypoints[0], context.reason_for_cpu)"])
    )
    printed = user("python manual.py")
    assert "points, moved by" in printed and "cv2.KeyPoint" in printed and "without the CUDA Toolkit" in printed


def test_a_wheel_without_ffmpeg_says_so(user):
    for begin in "Video", "Tracker().track_video":
        printed = user(f"! python -c 'import siftcu; siftcu.{begin}(\"demo\")'")
        assert "ImportError: siftcu was built without video" in printed


def test_a_wheel_built_with_ffmpeg_reads_video(user, source):
    ffmpeg("-i", write_clip(user.folder / "clip.y4m", 2), "-qp", 0, user.folder / "clip.mp4")
    (example,) = (block for block in blocks("python.md", "python") if "clip.mp4" in block)
    check = "print(tracked.motion.matrix[:2, 2].round(), siftcu.__file__)"
    (user.folder / "video.py").write_text(f"import siftcu\nsift = siftcu.Extractor()\n{example}{check}")
    printed = user(f"""unset PKG_CONFIG_LIBDIR
        pip install -q --no-deps --no-compile --target with-video {source}
        PYTHONPATH=with-video python video.py""")
    assert "1 0.04 (120, 160)" in printed and f"[-{PAN[0]}. -{PAN[1]}.] {user.folder}/with-video/" in printed
