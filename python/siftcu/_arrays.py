"""How arrays cross to and from the binding."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, NoReturn, Protocol, TypeAlias, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _binding

DLPACK_CUDA_DEVICES = (2, 13)  # plain and managed memory
LEGACY_STREAM = 1  # to both DLPack and CUDA


class Tensor(Protocol):
    """An array of PyTorch, CuPy, JAX or any other library with DLPack."""

    def __dlpack_device__(self) -> tuple[Any, int]: ...


class DeviceArray:
    """A result in the context's device memory. It is read by `torch.from_dlpack` and its like."""

    __slots__ = ("_array",)

    def __init__(self, array: _binding.Array) -> None:
        self._array = array

    @property
    def shape(self) -> tuple[int, ...]:
        return self._array.shape()

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape})"

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError("a DeviceArray is read through DLPack; for NumPy arrays, use results='host'")

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._array.device()

    def __dlpack__(
        self, *, stream: object = None, max_version: object = None, dl_device: object = None, copy: bool | None = None
    ) -> Any:
        """A result is complete when it is returned, so no stream has to wait for it.

        A field that lies between others has gaps. JAX refuses those, and names no version; PyTorch and CuPy take them.
        """
        if dl_device not in (None, self._array.device()):
            raise BufferError("a DeviceArray stays on its device; for NumPy arrays, use results='host'")
        if copy is None:
            copy = max_version is None and not self._array.is_packed()
        return (self._array.copy() if copy else self._array).dlpack()


HostArray: TypeAlias = NDArray[Any]
Input: TypeAlias = ArrayLike | Tensor
Array = TypeVar("Array", HostArray, DeviceArray)


class ImageOptions(TypedDict, total=False):
    bgr: bool
    black: float
    white: float


@dataclass(slots=True, eq=False)
class RangedImage(Generic[Array]):
    """An image that knows its own options."""

    image: Array
    black: float
    white: float
    """Either is NaN if it is left to a stretch."""
    bgr: bool

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.image.shape)

    def __len__(self) -> int:
        return len(self.image)

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self.image)[key]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> HostArray:
        return np.array(self.image, dtype) if copy else np.asarray(self.image, dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.image.__dlpack_device__()

    def __dlpack__(self, **options: Any) -> Any:
        return self.image.__dlpack__(**options)


def wrapper_for(results: str) -> Callable[[_binding.Array], Any]:
    if results == "device":
        return DeviceArray
    return np.asarray


def lend(array: Any, stream: int | None) -> object:
    """A tensor or a DLPack capsule for CUDA memory, and otherwise a NumPy array."""
    if not isinstance(array, np.ndarray) and hasattr(array, "__dlpack_device__"):
        if _binding.is_exchangeable(array):
            return array
        if array.__dlpack_device__()[0] in DLPACK_CUDA_DEVICES:
            return array.__dlpack__(stream=stream or LEGACY_STREAM)
        array = np.from_dlpack(array)
    host = np.asarray(array)
    if host.dtype.kind in "OSU":
        raise TypeError(f"an array of numbers is needed, not {type(array).__name__}")
    if host.dtype.kind == "f":
        return host.astype(np.float32, copy=False)
    return host if host.dtype.isnative else host.astype(host.dtype.newbyteorder("="))


def lend_with_gaps(array: Input, stream: int | None) -> object:
    """The library reads a Matcher's index, and a frame's padded rows, where they lie."""
    if isinstance(array, DeviceArray) and array.__dlpack_device__()[0] in DLPACK_CUDA_DEVICES:
        return array.__dlpack__(copy=False)
    return lend(array, stream)


def lend_matches(index: Input, stream: int | None) -> object:
    lent = lend_with_gaps(index, stream)
    if not isinstance(lent, np.ndarray):
        return lent
    if lent.dtype.kind not in "iu":
        raise TypeError(f"matches must be integers, not {lent.dtype}")
    return np.clip(lent.astype(np.float64), -1, np.iinfo(np.int32).max).astype(np.int32)


def lend_image(
    owner: _binding.Handle, pixels: Input, mask: Input | None, stream: int | None, options: ImageOptions
) -> _binding.Image:
    if isinstance(pixels, RangedImage):
        options = {"black": pixels.black, "white": pixels.white, "bgr": pixels.bgr, **options}
        pixels = pixels.image
    lent = lend_with_gaps(pixels, stream), None if mask is None else lend(mask, stream)
    return _binding.image(owner, *lent, stream, **options)
