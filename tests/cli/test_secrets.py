"""Of a URL, only the scheme, the host and the port are shown."""

import socket
from pathlib import Path

import pytest
from harness import ffmpeg, refusal, run, secret_url, snapshot, write_clip

SHOWN = {
    "http://admin:hunter2@10.0.0.7/": "http://10.0.0.7",
    "HTTP://cam:81/video.cgi?user=admin&pwd=hunter2": "HTTP://cam:81",
    "rtsp://cam/user=admin&password=hunter2 x&channel=1": "rtsp://cam",
    "rtmp://live.example/app/hunter2": "rtmp://live.example",
    "srt://[fe80::1%eth0]:9000?passphrase=hunter2": "srt://[fe80::1%eth0]:9000",
    "udp://@239.0.0.1:1234#hunter2": "udp://239.0.0.1:1234",
    "ftp://admin:hunter 2' x@cam": "ftp://cam",
    "rtsp://admin:hun@ter2@cam:554/s": "rtsp://cam:554",
    "rtsp://admin:hun/t#e?r2@cam:554/s": "rtsp://cam:554",
    "rtsp://me@example.org:hunter2@cam/": "rtsp://cam",
    "http://10.0.0.7/?pwd=hunter@2": "http://10.0.0.7",
    "http://10.0.0.7/?next=http://admin:hunter2@other/": "http://10.0.0.7",
    "rtsp:/admin:hunter2@cam/s": "rtsp:/cam",
    # Either of two words could be the host, and the other a piece of the password.
    "rtsp://admin:1234/5@cam/": "rtsp://...",
    "rtsp://admin:hun@ter/2@cam/": "rtsp://...",
    "rtsp://admin:h@un.ter#2@10.0.0.7/": "rtsp://...",
    "http://cam/?pwd=hunter@2": "http://...",
    "rtsp://admin:hunter2": "rtsp://...",
}


@pytest.mark.parametrize("url", SHOWN)
def test_wrong_usage(url):
    assert f"unknown command '{SHOWN[url]}'; to play" in refusal(url, status=2)
    assert refusal(f"--view={url}", status=2).endswith(f", not '{SHOWN[url]}'")
    assert f"'--input={SHOWN[url]}'" in refusal(f"--input={url}", status=2)


@pytest.mark.parametrize("place", ["track", "extract -o -", "track demo --mask", "track demo --target", "camera"])
def test_a_server_that_refuses(place):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        origin = f"127.0.0.1:{unheard.getsockname()[1]}"
        told = refusal(*place.split(), f"http://admin:hunter 2@{origin}/hunter?pwd=hunter 2", "--quiet")
    assert told.startswith(f"siftcu: http://{origin}: ") and "hunter" not in told


@pytest.mark.parametrize("name", ["cut.mkv", "cut.tif", "cut.png"])
def test_a_damaged_download(name):
    whole = Path(ffmpeg("-i", write_clip(), "-update", 1, name)).read_bytes()
    Path(name).write_bytes(whole[: len(whole) * 9 // 10])
    with secret_url(name) as (url, origin):
        told = run("track", url, "--quiet", status=3 if name == "cut.mkv" else 1).stderr
    assert told.startswith(f"siftcu: {origin}: ") and "hunter" not in told


def test_no_result_holds_the_secret():
    with secret_url(write_clip(frames=20)) as (url, _):
        results = [run("colmap", url, "-o", "scene"), run("track", url, "--frames", 2, "--video", "v.mkv")]
    assert "hunter" not in repr(snapshot()) + "".join(result.stdout + result.stderr for result in results)


def test_a_url_as_an_output():
    assert "cannot write s3://bucket: " in refusal("track", "demo", "--tracks", "s3://key:hunter2@bucket/t.csv")
