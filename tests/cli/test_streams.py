"""Standard input, named pipes, folders, and servers on the loopback interface."""

import os
import signal
import socket
import socketserver
import struct
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, ffmpeg, piped, read_csv, refusal, run, texture, write_clip, write_png, write_pnm

QUICK = ["--tracks", "-", "--upscale", "off", "--max-features", 10]
OK = b"HTTP/1.1 200 OK\r\n"


@pytest.fixture(autouse=True)
def without_proxy(monkeypatch):
    monkeypatch.delenv("http_proxy", raising=False)


def encode(name, *options, frames=20):
    return Path(ffmpeg("-i", write_clip(frames=frames), "-c:v", "libx264", "-g", 5, *options, name))


def track(source, *options, **more):
    return run("track", source, *QUICK, *options, **more).stdout


def frames_and_times(text):
    rows = read_csv(text)
    frames, firsts = np.unique(rows["frame"], return_index=True)
    return frames, rows["time"][firsts]


@pytest.mark.parametrize("name", ["clip.ts", "clip.mkv", "clip.h264"])
def test_standard_input(name):
    clip = encode(name)
    assert track("-", stdin=piped(clip)) == track(clip)


def test_mp4_with_its_index_last_needs_a_file():
    clip = encode("clip.mp4", "-qp", 0, frames=80)
    assert "index at the end" in refusal("track", "-", stdin=piped(clip))
    with clip.open() as file:
        assert track("-", "--start", 3, stdin=file) == track(clip, "--start", 3)


@pytest.mark.parametrize("layout", ["faststart", "frag_keyframe+empty_moov"])
def test_mp4_with_its_index_first_comes_through_a_pipe_however_much_is_probed(layout):
    sound = ["-f", "lavfi", "-i", "anoisesrc=d=2:r=48000", "-c:a", "pcm_s16le", "-movflags", layout]
    clip = ffmpeg("-itsoffset", 1, "-i", write_clip(frames=20), *sound, "-c:v", "libx264", "-qp", 0, "clip.mov")
    assert track("-", stdin=piped(clip)) == track(clip)


def test_ctrl_c_while_a_pipe_is_silent():
    os.mkfifo("pipe")
    with subprocess.Popen([PROGRAM, "track", "pipe"], stderr=subprocess.PIPE) as process, open("pipe", "wb"):
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 128 + signal.SIGINT
        assert not process.stderr.read()


def test_folder_is_read_in_natural_order():
    names = ["a2.PNG", "A9.png", "a010.Png", "a10b.png", "a100.png", "b%d 1.png"]
    os.makedirs("frames/inner.png")
    os.mkdir("plain")
    for number, name in enumerate(names):
        write_png(f"frames/{name}", texture(96, 64, number))
        write_pnm(f"plain/{number}.pgm", texture(96, 64, number))
    for name in ["notes.txt", "._a2.png"]:
        Path("frames", name).write_text("no picture")
    assert track("frames") == track("plain/")
    assert frames_and_times(track("frames"))[1] == pytest.approx(np.arange(6) / 30, abs=1e-6)
    frames, times = frames_and_times(track("frames", "--fps", 2, "--start", 1, "--duration", 1.5))
    assert (list(frames), list(times)) == ([2, 3, 4], [1, 1.5, 2])


def test_bad_image_in_a_folder_keeps_its_number():
    os.mkdir("frames")
    for number in (0, 2):
        write_png(f"frames/{number}.png", texture(96, 64))
    Path("frames/1.png").write_text("no picture")
    result = run("track", "frames", *QUICK, status=3)
    assert list(frames_and_times(result.stdout)[0]) == [0, 2]
    assert "1.png" in result.stderr
    assert "1 frame lost" in result.stderr


@contextmanager
def serving(*scripts):
    """Runs a function for each connection in turn, the last for all that follow, and gives the address."""
    waiting = list(scripts)

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with suppress(ConnectionError):
                (waiting.pop(0) if len(waiting) > 1 else waiting[0])(self)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def read_request(client):
    """The first line, and the headers."""
    first, *lines = list(iter(lambda: client.rfile.readline().decode().strip(), "")) or [""]
    return first, dict(line.split(": ", 1) for line in lines)


def download(data, break_at=None):
    def script(client):
        start = int(read_request(client)[1].get("Range", "bytes=0-")[6:].split("-")[0])
        extent = f"Content-Range: bytes {start}-{len(data) - 1}/{len(data)}\r\nContent-Length: {len(data) - start}"
        client.wfile.write(f"HTTP/1.1 206 Partial\r\n{extent}\r\n\r\n".encode() + data[start:break_at])

    return script


def broadcast(data):
    def script(client):
        read_request(client)
        client.wfile.write(OK + b"\r\n" + data)

    return script


def refuse(client):
    read_request(client)
    client.wfile.write(b"HTTP/1.1 404 Not Found\r\n\r\n")


def test_http_file_seeks_and_survives_a_break():
    clip = encode("clip.mp4", "-movflags", "faststart", frames=40)
    data = clip.read_bytes()
    with serving(download(data, len(data) // 2), download(data)) as address:
        assert track(f"http://{address}/clip.mp4") == track(clip)
        assert track(f"http://{address}/clip.mp4", "--start", 1) == track(clip, "--start", 1)


def in_chunks(data, cut_at=None, within_chunk=False):
    def script(client):
        read_request(client)
        client.wfile.write(OK + b"Transfer-Encoding: chunked\r\n\r\n")
        for chunk in in_datagrams(data[:cut_at]):
            client.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        if cut_at is None:
            client.wfile.write(b"0\r\n\r\n")
        elif within_chunk:
            client.wfile.write(b"1000\r\n" + data[cut_at:][:100])

    return script


@pytest.mark.parametrize("response", [broadcast, in_chunks])
@pytest.mark.parametrize(("name", "frames"), [("clip.ts", 1), ("clip.ts", 20), ("clip.mkv", 20), ("clip.flv", 20)])
def test_recording_of_unknown_length_is_read_once(name, frames, response):
    clip = encode(name, frames=frames)
    with serving(response(clip.read_bytes())) as address:
        assert track(f"http://{address}/") == track(clip)


STREAMED = {"clip.mp4": "-movflags frag_keyframe+empty_moov", "clip.mkv": "-live 1", "clip.avi": "-seekable 0 -bf 0"}


@pytest.mark.parametrize("name", STREAMED)
def test_stream_without_a_length_is_whole_only_if_it_comes_again(name):
    clip = encode(name, *STREAMED[name].split())
    data = clip.read_bytes()
    with serving(broadcast(data)) as address:
        assert track(f"http://{address}/") == track(clip)
    with serving(broadcast(data), refuse) as address:
        assert "broke off" in run("track", f"http://{address}/", *QUICK, "--timeout", 0.5, status=3).stderr


def two_recordings(name):
    """Their bytes, and where the second begins: a cut there shows in no container."""
    first = encode(name).read_bytes()
    return first + encode(name, "-qp", 20).read_bytes(), len(first)


@pytest.mark.parametrize("comes_back", [False, True])
@pytest.mark.parametrize("within_chunk", [False, True])
def test_chunked_download_that_breaks_off(within_chunk, comes_back):
    data, middle = two_recordings("clip.ts")
    broken = in_chunks(data, middle, within_chunk)
    with serving(broken, broken if comes_back else refuse) as address:
        assert len(frames_and_times(track(f"http://{address}/", "--timeout", 0.5, status=3))[0]) == 20


@pytest.mark.parametrize("comes_back", [False, True])
def test_download_of_unknown_length_that_breaks_off(comes_back):
    data, middle = two_recordings("clip.ts")
    with serving(broadcast(data[:middle]), broadcast(data) if comes_back else refuse) as address:
        assert "broke off" in run("track", f"http://{address}/", *QUICK, "--timeout", 0.5, status=3).stderr


def files(client):
    path = Path(read_request(client)[0].split()[1].lstrip("/"))
    data = path.read_bytes() if path.exists() else b""
    status = OK if data else b"HTTP/1.1 404 Not Found\r\n"
    client.wfile.write(status + b"Connection: close\r\nContent-Length: %d\r\n\r\n" % len(data) + data)


SEGMENTED = {
    "hls": ("list.m3u8", "-hls_time 1 -hls_list_size 0 -hls_segment_filename part%d.ts", "part*"),
    "hls-mp4": ("list.m3u8", "-hls_time 1 -hls_list_size 0 -hls_segment_type fmp4", "list*.m4s"),
    "dash": ("list.mpd", "-seg_duration 1", "chunk-stream0*"),
    "dash-template": ("list.mpd", "-seg_duration 1 -use_timeline 0", "chunk-stream0*"),
}


def segmented(kind):
    """The playlist's name, and four segments of 25 frames."""
    name, options, pattern = SEGMENTED[kind]
    clip = write_clip(frames=100, width=64, height=48)
    ffmpeg("-i", clip, "-f", "lavfi", "-i", "sine=d=4", "-c:v", "libx264", "-g", 25, *options.split(), name)
    return name, sorted(Path().glob(pattern))


@pytest.mark.parametrize("kind", SEGMENTED)
def test_missing_segment_is_damage_and_later_frames_keep_their_numbers(kind):
    name, segments = segmented(kind)
    with serving(files) as address:
        url = f"http://{address}/{name}"
        assert list(frames_and_times(track(url))[0]) == list(range(100))
        for missing in (1, 3):
            hidden = segments[missing].rename("hidden")
            frames, times = frames_and_times(track(url, status=3))
            assert list(frames) == [frame for frame in range(100) if frame // 25 != missing]
            assert times == pytest.approx(frames / 25)
            hidden.rename(segments[missing])
        hidden = segments[1].rename("hidden")
        assert frames_and_times(track(url, "--start", 2.2, status=3))[0][0] == 55
        hidden.rename(segments[1])
        segments[0].unlink()
        assert "25 frames lost" in run("track", url, *QUICK, status=3).stderr


@pytest.mark.parametrize(("ending", "status"), [("#EXT-X-ENDLIST\n", 0), (None, 3)])
def test_live_playlist_ends_only_when_it_says_so(ending, status):
    playlist = Path(segmented("hls")[0])
    live = playlist.read_text().removesuffix("#EXT-X-ENDLIST\n")
    playlist.write_text(live)

    def first(client):
        files(client)
        playlist.write_text(live + ending) if ending else playlist.unlink()

    with serving(first, files) as address:
        assert len(frames_and_times(track(f"http://{address}/{playlist}", "--timeout", 0.5, status=status))[0]) > 0


def test_live_stream_is_reconnected():
    first, second = encode("first.ts").read_bytes(), encode("second.ts", "-qp", 20).read_bytes()
    with serving(broadcast(first), refuse, broadcast(second), refuse) as address:
        result = run("track", f"http://{address}/", *QUICK, "--timeout", 1, status=3)
    frames, times = frames_and_times(result.stdout)
    missed = int(frames[20]) - 20
    assert len(frames) == 40
    assert f"{missed} frames lost" in result.stderr
    assert times == pytest.approx(frames / 25, abs=0.021)


def test_silent_server_times_out_and_the_password_is_not_shown():
    with serving(lambda client: client.rfile.read()) as address:
        line = refusal("track", f"http://user:secret@{address}/", "--timeout", 0.3)
    assert "timed out" in line
    assert "secret" not in line


def test_server_without_the_file():
    with serving(refuse) as address:
        assert "404" in refusal("track", f"http://{address}/")


PLAYLISTS = {
    "list.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n",
    "list.mp4": "ffconcat version 1.0\nfile {}\n",
    "list.mpd": '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"><Period>'
    '<AdaptationSet contentType="video"><Representation id="0"><BaseURL>{}</BaseURL></Representation>'
    "</AdaptationSet></Period></MPD>",
}


@pytest.mark.parametrize("name", PLAYLISTS)
def test_server_cannot_name_a_local_file(name):
    playlist = PLAYLISTS[name].format(f"file://{encode('clip.mp4').resolve()}")
    with serving(download(playlist.encode())) as address:
        assert address in refusal("track", f"http://{address}/{name}")


@pytest.mark.parametrize("name", PLAYLISTS)
def test_local_file_cannot_name_a_server(name):
    visits = []
    with serving(visits.append) as address:
        Path(name).write_text(PLAYLISTS[name].format(f"http://{address}/clip.mp4"))
        assert "a playlist" in refusal("track", name)
    assert not visits


def in_datagrams(data):
    return [data[start : start + 7 * 188] for start in range(0, len(data), 7 * 188)]


def rtsp_camera(data, stalls=True):
    """Serves a transport stream as RTP within the RTSP connection."""
    description = "v=0\r\nm=video 0 RTP/AVP 33\r\na=control:video\r\n"
    replies = {
        "DESCRIBE": f"Content-Type: application/sdp\r\nContent-Length: {len(description)}\r\n\r\n{description}",
        "SETUP": "Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n\r\n",
    }

    def script(client):
        verb = ""
        while verb != "PLAY":
            first, headers = read_request(client)
            verb = first.split()[0]
            reply = replies.get(verb, "\r\n")
            client.wfile.write(f"RTSP/1.0 200 OK\r\nCSeq: {headers['CSeq']}\r\n{reply}".encode())
        for number, payload in enumerate(in_datagrams(data)):
            client.wfile.write(struct.pack(">cBHBBHII", b"$", 0, 12 + len(payload), 128, 33, number, 0, 1) + payload)
        if stalls:
            client.rfile.read()

    return script


def test_rtsp_camera_that_stalls_is_reconnected():
    with serving(rtsp_camera(encode("clip.ts", "-bf", 0).read_bytes())) as address:
        result = run("track", f"rtsp://{address}/", *QUICK, "--timeout", 0.5, "--frames", 30, status=3)
    frames, times = frames_and_times(result.stdout)
    assert len(frames) == 30
    assert np.all(np.diff(times) > 0)
    assert "frames lost" in result.stderr


@pytest.mark.parametrize(("comes_back", "status"), [(True, 0), (False, 3)])
def test_rtsp_server_that_hangs_up_has_died_unless_it_gives_a_recording(comes_back, status):
    camera = rtsp_camera(encode("clip.ts", "-bf", 0).read_bytes(), stalls=False)
    with serving(camera, camera if comes_back else refuse) as address:
        frames, _ = frames_and_times(track(f"rtsp://{address}/", "--timeout", 0.5, status=status))
    assert 18 <= len(frames) <= 20


def test_udp_ends_when_it_falls_silent():
    datagrams = in_datagrams(encode("clip.ts", frames=40).read_bytes())
    with socket.socket(type=socket.SOCK_DGRAM) as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    command = [PROGRAM, "track", f"udp://127.0.0.1:{port}?localaddr=127.0.0.1", "--tracks", "out.csv", "--timeout", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while f":{port:04X} " not in Path("/proc/net/udp").read_text():
            assert process.poll() is None
            time.sleep(0.01)
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for datagram in datagrams:
                sender.sendto(datagram, ("127.0.0.1", port))
                time.sleep(0.002)
        assert "nothing came for 1 s" in process.stderr.read()
    assert process.returncode == 3
    assert frames_and_times(Path("out.csv").read_text())[0][-1] >= 38
