"""Playing with no display, and what --screenshot refuses."""

import os
from pathlib import Path

import pytest
from every_command import WRITERS, arguments_of, check_whole, outputs, write_inputs
from harness import refusal, run, texture, write_clip, write_png


def test_without_a_display_it_says_so_and_prints_the_summary():
    note, summary, *_ = run("play", write_clip(), "--backend", "cpu").stderr.splitlines()
    assert "no display" in note
    assert "5 frames" in summary


@pytest.mark.parametrize("name", WRITERS)
def test_every_command_writes_its_files_without_a_display(name):
    write_inputs()
    run(*arguments_of(name))
    assert outputs()
    for path in outputs():
        check_whole(path)


def test_without_a_display_the_demo_ends():
    assert "300 frames" in run("--upscale", "off", "--contrast", 1).stderr


@pytest.mark.parametrize("variables", [{}, {"SDL_VIDEODRIVER": "offscreen"}])
def test_an_image_ends_where_nobody_can_look(variables):
    assert "1 frame " in run("play", write_png("photo.png", texture(64, 48)), env=os.environ | variables).stderr


def test_a_failure_leaves_an_old_screenshot_alone():
    Path("shot.png").write_text("old")
    assert "missing.mp4" in refusal("play", "missing.mp4", "--screenshot", "shot.png")
    assert os.listdir() == ["shot.png"]
    assert Path("shot.png").read_text() == "old"


def test_a_screenshot_never_replaces_the_input():
    before = Path(write_png("photo.png", texture(64, 48))).read_bytes()
    assert "overwrite an input" in refusal("play", "photo.png", "--screenshot", "./photo.png", "--overwrite")
    assert Path("photo.png").read_bytes() == before


@pytest.mark.parametrize(("name", "status"), [("shot.jpg", 2), ("nowhere/shot.png", 1)])
def test_a_bad_name_for_the_screenshot_is_refused(name, status):
    assert name in refusal("play", "demo", "--screenshot", name, status=status)
