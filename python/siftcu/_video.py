"""The frames of a file, a sequence of images, a stream or a camera."""

from __future__ import annotations

from threading import Lock
from typing import Any, Generic, Literal, Self, Unpack, overload

from ._arrays import Array, DeviceArray, HostArray
from ._objects import Context, handle_of
from ._reading import DamagedVideoError, Reading, Source, VideoFrame, VideoOptions


class Video(Generic[Array]):
    """An iterator over an input's frames, which threads of its own decode ahead. A frame lasts while you keep it."""

    width: int
    height: int
    pixel_aspect: float
    fps: float
    duration: float
    """Of the whole input, in seconds; 0 if unknown."""
    frames: int
    """About how many it will give; 0 if unknown."""
    seekable: bool
    live: bool

    @overload
    def __init__(
        self: Video[HostArray],
        path: Source,
        context: Context | None = None,
        *,
        results: Literal["host"] = "host",
        **options: Unpack[VideoOptions],
    ) -> None: ...
    @overload
    def __init__(
        self: Video[DeviceArray],
        path: Source,
        context: Context | None = None,
        *,
        results: Literal["device"],
        **options: Unpack[VideoOptions],
    ) -> None: ...
    def __init__(self, path: Source, context: Context | None = None, *, results: str = "host", **options: Any) -> None:
        if results not in ("host", "device"):
            raise ValueError(f"results must be one of ('host', 'device'), not {results!r}")
        if results == "device" and options.get("colour"):
            raise ValueError("colours are converted on the host, so colour=True needs results='host'")
        self._reading: Reading = Reading(handle_of(context), path, results, 0, **options)
        self.width, self.height, self.pixel_aspect, self.fps, *rest = self._reading.info
        self.duration, self.frames, self.seekable, self.live = rest
        self._lock = Lock()

    @property
    def damage(self) -> DamagedVideoError | None:
        """What was wrong with the input, once its end has been reached."""
        return self._reading.damage

    @property
    def reason_for_software(self) -> str | None:
        """Why "auto" wanted NVDEC and decodes in software, of which a RuntimeWarning tells once."""
        return self._reading.reason_for_software

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> VideoFrame[Array]:
        reading = self._reading
        with self._lock:
            frame, damage = reading.call(reading.binding.read)
            if frame:
                return VideoFrame(*reading.take_image(frame[4]), *frame[:4])
            reading.end(damage)
        raise StopIteration

    def seek(self, frame: int = 0, *, time: float = 0.0) -> None:
        """Goes on from the first frame that is at or after both, also after the end."""
        with self._lock:
            self._reading.call(self._reading.binding.seek, frame, time)

    def close(self) -> None:
        """Stops decoding, as dropping the video does. The frames that it gave still hold."""
        with self._lock:
            self._reading.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
