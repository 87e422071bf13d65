"""meson install, from the source archive of a clone."""

import os
import re
import shutil
from pathlib import Path

import pytest
import scene3d
from harness import PAN, PROGRAM, ffmpeg, run, write_clip
from manual import ROOT, blocks, command, shell


@pytest.fixture(scope="module")
def home(tmp_path_factory, git_url, plain_environment, quick_options):
    """The folder that it was installed in. The sources and the build are gone."""
    work, home = tmp_path_factory.mktemp("work"), tmp_path_factory.mktemp("home")
    options = " ".join(["-Dtests=false", *quick_options, "--libdir lib"])
    install = command("installing.md", "meson install").replace("-Dtests=false", options)
    script = f"""git clone -q {git_url} clone; cd clone
        {install.splitlines()[0]}
        {command("installing.md", "meson dist")}
        cd ..; tar -xf clone/build/release/meson-dist/siftcu-*.tar.xz; rm -r clone; cd siftcu-*
        {install.replace("build/release", "build")}"""  # ccache knows a source by its path from the build folder
    shell(script, work, {**plain_environment, "HOME": str(home)})
    shutil.rmtree(work)
    return home


@pytest.fixture
def user(home, tmp_path, plain_environment):
    """Runs a script in an empty folder."""
    prefix = home / ".local"
    environment = {
        **plain_environment,
        "PREFIX": str(prefix),
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
    }
    return lambda script, succeeds=True: shell(script, tmp_path, environment, succeeds)


def test_the_program_needs_no_checkout(user, tmp_path):
    clip = write_clip(tmp_path / "clip.y4m", frames=2)
    user(f"siftcu track {clip.name} --motion motion.csv --video overlay.mp4")
    assert ",ok," in (tmp_path / "motion.csv").read_text()
    assert (tmp_path / "overlay.mp4").stat().st_size > 1000


def test_the_version_is_one_everywhere(user):
    version = user("pkg-config --modversion siftcu").strip()
    assert user("siftcu --version").split()[1] == version
    assert "[libsiftcu.so.0]" in user(f"readelf -d $PREFIX/lib/libsiftcu.so.{version}")


def check_exports(symbols, header="siftcu.h"):
    declared = re.findall(r"^SIFTCU_API .*?(\w+)\(", (ROOT / "include" / header).read_text(), re.MULTILINE)
    assert sorted(line.split()[-1] for line in symbols.splitlines()) == sorted(declared)


def test_only_the_api_is_exported(user):
    check_exports(user("nm -D --defined-only $PREFIX/lib/libsiftcu.so"))


def check_video_exports(symbols):
    """Each is the header's, or is marked as private."""
    public = [line for line in symbols.splitlines() if "SIFTCU_VIDEO_PRIVATE" not in line and " A " not in line]
    check_exports("\n".join(public).replace("@@SIFTCU_VIDEO", ""), "siftcu_video.h")


def test_the_program_reads_through_the_video_library_and_the_other_needs_no_ffmpeg(user):
    check_video_exports(user("nm -D --defined-only $PREFIX/lib/libsiftcu-video.so"))
    assert "U siftcu_video_track@" in user("nm -D $PREFIX/bin/siftcu")
    assert "libav" not in user("ldd $PREFIX/lib/libsiftcu.so")


def test_the_main_build_hides_cuda_and_needs_no_driver(plain_environment):
    build = Path(PROGRAM).parent
    check_exports(shell("nm -D --defined-only core/libsiftcu.so", build, plain_environment))
    check_video_exports(shell("nm -D --defined-only video/libsiftcu-video.so", build, plain_environment))
    needs = shell("readelf -d siftcu core/libsiftcu.so video/libsiftcu-video.so", build, plain_environment)
    assert not re.search(r"NEEDED.*lib(cuda|nv)", needs)


def test_the_manual_shows_the_examples_as_they_are():
    shown = blocks("examples.md", "c") + blocks("programming.md", "c") + blocks("batch.md", "sh")
    assert [path.name for path in (ROOT / "examples").iterdir() if path.read_text() not in shown] == []


def test_the_tracking_example(user, tmp_path):
    shutil.copy(ROOT / "examples/track.c", tmp_path)
    ffmpeg("-i", write_clip(tmp_path / "clip.y4m", 2, 640, 360), "-qp", 0, tmp_path / "clip.mp4")
    printed = user("export LD_LIBRARY_PATH=$PREFIX/lib\n" + command("examples.md", "cc track.c"))
    assert re.fullmatch(rf"\d{{3,}} points, the middle moved by -{PAN[0]}\.0 -{PAN[1]}\.0 px\n", printed)
    user("c++ -x c++ -Wall -Wextra -Werror -fsyntax-only $(pkg-config --cflags siftcu) track.c")


def test_the_video_example(user, tmp_path):
    shutil.copy(ROOT / "examples/video.c", tmp_path)
    ffmpeg("-i", write_clip(tmp_path / "clip.y4m", 2, 320, 180), "-qp", 0, tmp_path / "clip.mp4")
    printed = user("export LD_LIBRARY_PATH=$PREFIX/lib\n" + command("programming.md", "cc video.c"))
    assert printed == f"0.04 s: the middle moved by -{PAN[0]}.0 -{PAN[1]}.0 px\n"
    user("c++ -x c++ -Wall -Wextra -Werror -fsyntax-only $(pkg-config --cflags siftcu-video) video.c")


def test_the_following_example(user, tmp_path):
    shutil.copy(ROOT / "examples/follow.c", tmp_path)
    ffmpeg("-i", write_clip(tmp_path / "clip.y4m", 2, 640, 360), "-qp", 0, tmp_path / "clip.mp4")
    printed = user("export LD_LIBRARY_PATH=$PREFIX/lib\n" + command("examples.md", "cc follow.c"))
    chosen = [320.5, 180, 100, 80]
    moved = [value - step for value, step in zip(chosen, [*PAN, *PAN], strict=True)]
    assert [float(number) for number in re.findall(r"[\d.]+", printed)] == pytest.approx(chosen + moved, abs=0.2)


def test_the_stabilising_example(user, tmp_path):
    shutil.copy(ROOT / "examples/steady.c", tmp_path)
    ffmpeg("-i", write_clip(tmp_path / "clip.y4m", 3, 640, 360), "-qp", 0, tmp_path / "clip.mp4")
    user("export LD_LIBRARY_PATH=$PREFIX/lib\n" + command("examples.md", "cc steady.c"))
    written = (tmp_path / "steady.raw").read_bytes()
    assert len(written) == 3 * 640 * 360 and len(set(written)) > 50


def test_the_path_example(user, tmp_path):
    shutil.copy(ROOT / "examples/path.c", tmp_path)
    scene = scene3d.Scene(lambda time: scene3d.sideways(3 * time), lens=scene3d.Lens(320, 180, 256, 0, 0), shutter=0.1)
    (tmp_path / "clip.raw").write_bytes(b"".join(frame.tobytes() for frame in scene.film(5)))
    ffmpeg(
        "-f",
        "rawvideo",
        "-pix_fmt",
        "gray",
        "-s",
        "320x180",
        "-i",
        tmp_path / "clip.raw",
        "-qp",
        0,
        tmp_path / "clip.mp4",
    )
    lens, *frames = user("export LD_LIBRARY_PATH=$PREFIX/lib\n" + command("examples.md", "cc path.c")).splitlines()
    assert re.fullmatch(r"focal length \d+, assumed", lens)
    rightwards = [float(line.split()[3]) for line in frames]
    assert [x / rightwards[-1] for x in rightwards] == pytest.approx([0, 0.25, 0.5, 0.75, 1], abs=0.02)


@pytest.mark.skipif(not Path("/usr/local/cuda/include").exists(), reason="no CUDA Toolkit")
def test_the_device_memory_example(user, tmp_path):
    shutil.copy(ROOT / "examples/device_memory.c", tmp_path)
    user(command("examples.md", "cc device_memory.c"))
    assert "without the CUDA Toolkit" in user("LD_LIBRARY_PATH=$PREFIX/lib ./device_memory", succeeds=False)
    if "compute capability" not in run("devices").stdout:
        (pytest.fail if os.environ.get("SIFTCU_REQUIRE_GPU") == "1" else pytest.skip)("built, but no usable GPU")
    assert "the best at 104 104" in user(f"LD_LIBRARY_PATH='{Path(PROGRAM).parent}/core' ./device_memory")


def test_the_manual_page_has_every_option(user):
    page = user("cat $PREFIX/share/man/man1/siftcu.1").replace("\\-", "-")
    options = re.findall(r'\{"([a-z-]+)", .*OPTION_', (ROOT / "app/cli/option_table.c").read_text())
    assert len(options) > 30 and [name for name in options if f"--{name}" not in page] == []
    assert ".SH OPTIONS" in page and ".SH EXAMPLES" in page


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("tr", "track"),
        ("--quiet ex", "extract"),
        ("track a.mp4 --max-fe", "--max-features"),
        ("track --backend c", "cuda cpu"),
        ("match --model = f", "fundamental"),
        ("play --view ''", "trails keypoints matches pair gaussian dog locked scene markers steady"),
        ("--mask tr", ""),
        ("play tr", ""),
    ],
)
def test_completion(user, words, offered):
    """Where it offers nothing, bash offers files."""
    script = f"""set +e; . $PREFIX/share/bash-completion/completions/siftcu
        COMP_WORDS=(siftcu {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _siftcu siftcu "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}" """
    assert user(script).strip() == offered
