"""How arrays cross to and from the binding."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn, Protocol, TypeAlias, TypedDict, TypeVar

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


def lend_matches(index: Input, stream: int | None) -> object:
    if isinstance(index, DeviceArray) and index.__dlpack_device__()[0] in DLPACK_CUDA_DEVICES:
        return index.__dlpack__(copy=False)  # the library reads a Matcher's where it lies
    lent = lend(index, stream)
    if not isinstance(lent, np.ndarray):
        return lent
    if lent.dtype.kind not in "iu":
        raise TypeError(f"matches must be integers, not {lent.dtype}")
    return np.clip(lent.astype(np.float64), -1, np.iinfo(np.int32).max).astype(np.int32)


def lend_image(
    owner: _binding.Handle, pixels: Input, mask: Input | None, stream: int | None, options: ImageOptions
) -> _binding.Image:
    return _binding.image(owner, lend(pixels, stream), None if mask is None else lend(mask, stream), stream, **options)
