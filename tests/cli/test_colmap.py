"""siftcu colmap: what COLMAP makes of its results, and the folder that it writes."""

import os
import shutil
import signal
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from boards import (
    FOCAL,
    HEIGHT,
    QUICK,
    WIDTH,
    cameras,
    centre_at,
    keyframes,
    names,
    query,
    read_centres,
    render,
    run_printed_command,
    walk,
    write_photographs,
    write_pictures,
    write_video,
)
from harness import PROGRAM, ffmpeg, refusal, run, snapshot, with_exif, write_png, write_pnm
from scenes import write_frames
from stills import tiffcp, write_heic, write_tiff


def error_after_alignment(found, true):
    found, true = found - found.mean(axis=0), true - true.mean(axis=0)
    left, sizes, right = np.linalg.svd(found.T @ true)
    return np.linalg.norm(found @ left @ right * sizes.sum() / (found**2).sum() - true, axis=1).max()


def test_the_mapper_registers_every_keyframe():
    folder = "it's a $cene"
    video = write_video([render(x) for x in walk()])
    run_printed_command(video, "-o", folder, "--max-frames", 8, "--focal", FOCAL)
    centres = read_centres(f"{folder}/sparse/0")
    assert sorted(centres) == names(folder) and len(centres) == 8
    true = np.array([centre_at(walk()[frame]) for frame in keyframes(folder)])
    assert error_after_alignment(np.array([centres[name] for name in names(folder)]), true) < 0.02


def test_the_mapper_registers_every_photograph_whatever_its_name():
    odd = ["a'); DROP TABLE images; --", 'b "$(touch run)" `touch run`', "c\n\\ %s", os.fsdecode(b"d\xff\xfe")]
    folder, wanted = "-" + "".join(odd), [f"{name}.png" for name in odd]
    for picture, name in zip(sorted(Path(write_photographs(walk(4))).iterdir()), wanted, strict=True):
        picture.rename(picture.with_name(name))
    run_printed_command("photos", "-o", folder, "--focal", FOCAL)
    assert sorted(os.listdir()) == [folder, "photos"]
    assert names(folder) == wanted == sorted(os.listdir(f"{folder}/images"))
    registered = Path(folder, "sparse/0/images.bin").read_bytes()
    assert all(os.fsencode(name) + b"\0" in registered for name in wanted)


def test_colmap_opens_every_image_that_is_exported():
    pictures = [render(x) for x in walk(6)]
    Path("photos").mkdir()
    write_heic("photos/0.heic", np.rot90(pictures[0]), turns=3)
    write_png("photos/1.png", pictures[1].astype(np.uint16) * 12)
    write_tiff("photos/2.tif", np.rot90(pictures[2]).copy(), {274: 6})
    write_tiff("photos/3.tif", pictures[3])
    write_tiff("photos/4.tif", pictures[4].astype("<f4"))
    ffmpeg("-i", write_png("5.png", pictures[5]), "-pix_fmt", "rgb24", "photos/5.qoi")
    run_printed_command("photos", "-o", "out", "--focal", FOCAL)
    wanted = ["0.heic.jpg", "1.png.jpg", "2.tif.jpg", "3.tif", "4.tif.jpg", "5.qoi.jpg"]
    assert names() == wanted
    assert {camera[1:3] for camera in cameras()} == {(WIDTH, HEIGHT)}
    undistort = "colmap image_undistorter --image_path out/images --input_path out/sparse/0 --output_path dense"
    subprocess.run(undistort.split(), check=True, capture_output=True)
    assert sorted(os.listdir("dense/images")) == wanted
    for name, picture in zip(wanted, pictures, strict=True):
        shown = np.fromfile(ffmpeg("-i", f"out/images/{name}", "-pix_fmt", "gray", "shown.yuv"), np.uint8)
        assert np.corrcoef(shown, picture.ravel())[0, 1] > 0.99


def gps_tags(latitude, longitude, altitude, status=b"A"):
    """An angle is in degrees, or is the six numbers of its three fractions."""

    def fractions(angle):
        if isinstance(angle, tuple):
            return angle
        minutes, thousandths = divmod(round(abs(angle) * 3600_000), 60_000)
        return minutes // 60, 1, minutes % 60, 1, thousandths, 1000

    def side(angle, letters):
        return letters[1:] if not isinstance(angle, tuple) and angle < 0 else letters[:1]

    start = 26 + 2 + 7 * 12 + 4
    entries = [
        (1, 2, 2, side(latitude, b"NS")),
        (2, 5, 3, start),
        (3, 2, 2, side(longitude, b"EW")),
        (4, 5, 3, start + 24),
    ]
    entries += [(5, 1, 1, int((altitude or 0) < 0)), (6, 5, 1, start + 48), (9, 2, 2, status)]
    tags = b"II*\0" + struct.pack("<IHHHIIIH", 8, 1, 0x8825, 4, 1, 26, 0, len(entries))
    tags += b"".join(struct.pack("<HHI4s" if entry[1] == 2 else "<HHII", *entry) for entry in entries) + bytes(4)
    height = (0, 0) if altitude is None else (round(abs(altitude) * 1000), 1000)
    return tags + struct.pack("<14I", *fractions(latitude), *fractions(longitude), *height)


def write_placed_jpeg(name, picture, tags):
    plain = Path(ffmpeg("-i", write_pnm("plain.pgm", picture), "-q:v", 2, "plain.jpg")).read_bytes()
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(with_exif(plain, tags))


def place_of(centre):
    """The scene lies south-west of Greenwich, with x east, z north, and ten metres to its unit."""
    east, down, north = 10 * centre
    return -33.5 + north / 110_913, -70.25 + east / 92_922, -2 - down


def write_survey(places, folder="photos"):
    for x in places:
        write_placed_jpeg(f"{folder}/{x + 5:.2f}.jpg", render(x), gps_tags(*place_of(centre_at(x))))
    return folder


def test_gps_tags_become_priors():
    tags = [gps_tags(48.5, -2.125, 30.25), gps_tags((10, 1, 4530, 100, 0, 0), 170.5, -4)]
    unsound = [(0, 0, 0), (10, 10, None), (10, 10, 5, b"V"), (91, 10, 5), ((0, 0, 0, 0, 0, 0), 10, 5)]
    for number, block in enumerate(tags + [gps_tags(*place) for place in unsound]):
        write_placed_jpeg(f"photos/{number}.jpg", render(0), block)
    write_heic("photos/7.heic", render(0.4), exif=gps_tags(-1.5, 2.5, 3.5))
    run("colmap", "photos", "-o", "out", *QUICK)
    wanted = np.array([(1, 48.5, -2.125, 30.25), (2, 10.755, 170.5, -4), (8, -1.5, 2.5, 3.5)])
    in_rows = query("SELECT image_id, prior_tx, prior_ty, prior_tz FROM images WHERE prior_tx NOTNULL")
    in_table = [(id, *np.frombuffer(position)) for id, position in query("SELECT image_id, position FROM pose_priors")]
    assert np.array(in_rows) == pytest.approx(wanted) and in_table == in_rows


def test_colmap_aligns_a_model_to_the_gps_tags():
    run_printed_command(write_survey(walk(5)), "-o", "out", "--focal", FOCAL)
    align = "colmap model_aligner --database_path out/database.db --input_path out/sparse/0 --output_path out"
    subprocess.run([*align.split(), "--alignment_type", "enu", "--robust_alignment_max_error", "1"], check=True)
    found = np.array([centre for _, centre in sorted(read_centres("out").items())])
    true = np.array([10 * centre_at(x)[[0, 2, 1]] * [1, 1, -1] for x in walk(5)])
    assert found - found[0] == pytest.approx(true - true[0], abs=0.2)


def test_each_camera_is_a_rig_and_each_image_a_frame():
    run("colmap", write_pictures([render(0), render(0.2)[:200], render(0.4)]), "-o", "out", *QUICK)
    assert query("SELECT * FROM rigs") == [(1, 1, 0), (2, 2, 0)]
    assert query("SELECT * FROM frames") == query("SELECT image_id, camera_id FROM images") == [(1, 1), (2, 2), (3, 1)]
    assert query("SELECT * FROM frame_data") == [(1, 1, 1, 0), (2, 2, 2, 0), (3, 3, 1, 0)]


def test_every_page_of_a_stack_is_a_photograph():
    run("colmap", tiffcp("", *(write_tiff(f"{x}.tif", render(x)) for x in (0, 0.01, 0.4))), "-o", "out", *QUICK)
    assert keyframes() == [0, 1, 2]


def test_photographs_of_several_folders_may_share_a_name():
    run("colmap", *(f"{write_photographs([x], f'at{x}')}/0.png" for x in (0, 1)), "-o", "out", *QUICK)
    assert names() == ["0.png", "000001-0.png"]
    assert Path("out/images/000001-0.png").read_bytes() == Path("at1/0.png").read_bytes()


@pytest.mark.parametrize("name", ["out/images", "out/images/*"])
def test_photographs_in_place_are_converted_into_a_subfolder(name):
    write_heic(f"{write_photographs([0], 'out/images')}/1.heic", render(0.4))
    for again in ([], ["--overwrite"]):
        run("colmap", name, "-o", "out", *QUICK, *again)
        assert names() == ["0.png", "siftcu-converted/1.heic.jpg"]
        assert Path("out/images", names()[1]).read_bytes().startswith(b"\xff\xd8")


def test_max_frames_spreads_over_the_whole_input():
    run("colmap", write_photographs(walk(23)), "-o", "out", "--max-frames", 3, *QUICK)
    assert names() == ["0.png", "12.png", "22.png"]


def test_results_are_replaced_only_when_asked_and_only_on_success():
    run("colmap", write_video(), "-o", "out", "--max-frames", 4, *QUICK)
    for name in ("out/images/mine.jpg", "out/database.db-wal"):
        Path(name).write_text("old")
    write_frames([render(0)] * 5, "fixed.y4m")
    before = snapshot()
    assert "--overwrite" in refusal("colmap", "frames.y4m", "-o", "out", *QUICK)
    assert "a camera that moves" in refusal("colmap", "fixed.y4m", "-o", "out", "--overwrite", *QUICK)
    assert "No such file" in refusal("colmap", "missing.mp4", "-o", "new", *QUICK)
    assert "standard output" in refusal("colmap", "frames.y4m", "-o", "-", status=2)
    assert snapshot() == before

    run("colmap", "frames.y4m", "-o", "out", "--max-frames", 2, "--overwrite", *QUICK)
    assert sorted(path.name for path in Path("out").iterdir()) == ["database.db", "images", "sparse"]
    Path("out/images/mine.jpg").unlink()
    assert len(keyframes()) == 2


def test_photographs_may_be_in_place_but_no_input_is_replaced():
    write_photographs(folder="out/images")
    before = snapshot()
    run("colmap", "out/images", "-o", "out", *QUICK)
    assert len(names()) == 3 and before.items() <= snapshot().items()

    shutil.copytree("out/images", "others")
    assert "an input" in refusal("colmap", "others", "-o", "out", "--mask", "out/images/0.png", "--overwrite")


def test_unrelated_photographs_are_refused():
    write_png(f"{write_photographs([0])}/1.png", np.zeros((HEIGHT, WIDTH), np.uint8))
    assert "no two of the 2 images" in refusal("colmap", "photos", "-o", "out", *QUICK)
    assert not Path("out").exists()


def test_a_damaged_photograph_is_left_out():
    Path(write_photographs(), "1.png").write_text("not a picture")
    assert "1.png" in run("colmap", "photos", "-o", "out", *QUICK, status=3).stderr
    assert names() == ["0.png", "2.png"]


def test_an_interrupted_run_writes_beside():
    clip = Path(write_video([render(x) for x in walk()])).read_bytes()
    with subprocess.Popen([PROGRAM, "colmap", "-", "-o", "out", "--quiet"], stdin=subprocess.PIPE) as process:
        process.stdin.write(clip)  # a pipe holds less than a frame, so most have been tracked
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 128 + signal.SIGINT
    assert not Path("out").exists()
    assert len(query("SELECT * FROM two_view_geometries", "out.partial")) == len(keyframes("out.partial")) - 1 > 0
