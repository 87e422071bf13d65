"""What JAX asks of an array, and what DLPack lets a consumer ask, with NumPy as the consumer."""

import numpy as np
import pytest
import siftcu
from every_result import arrays_of_numbers, as_given, call_on_features, call_on_video, film


class Asked:
    """Exports an array with these arguments, whichever NumPy would give."""

    def __init__(self, array, **arguments):
        self.array, self.arguments = array, arguments

    def __dlpack__(self, **_):
        return self.array.__dlpack__(**self.arguments)


def take(array, **arguments):
    return np.from_dlpack(Asked(array, **arguments))


@pytest.fixture(scope="module")
def video():
    return film()


@pytest.fixture(scope="module")
def on_host(video):
    return arrays_of_numbers(call_on_features(siftcu.Context("cpu"), video, "host", as_given))


@pytest.fixture(scope="module")
def on_device(video):
    arrays = arrays_of_numbers(call_on_features(siftcu.Context("cpu"), video, "device", as_given))
    return {name: array for name, array in arrays.items() if isinstance(array, siftcu.DeviceArray)}


def test_every_host_array_can_be_exported_with_no_gaps(video, on_host):
    arrays = on_host | arrays_of_numbers(call_on_video(siftcu.Context("cpu"), video, as_given))
    wanted = [
        "tracked.chosen.id",
        "tracked.target_corners",
        "odometry.points",
        "spot.normal",
        "model.xy",
        "steady.mesh",
    ]
    assert all(len(arrays[name]) > 1 for name in wanted)
    assert [name for name, array in arrays.items() if not array.flags.carray] == []


def test_a_consumer_that_names_no_version_gets_no_gaps(on_host, on_device):
    assert len(on_device) == 20 and len(on_device["blank.track"]) == 0
    for name, array in on_device.items():
        taken = take(array, stream=None)
        assert taken.flags.c_contiguous and taken.ctypes.data % 64 == 0, name
        assert taken.dtype == on_host[name].dtype and np.array_equal(taken, on_host[name]), name


def test_a_copy_is_made_only_when_needed_or_asked_for(on_host, on_device):
    for name, array in on_device.items():
        shared, copied = take(array, copy=False), take(array, copy=True, max_version=(1, 0))
        assert np.array_equal(shared, on_host[name]) and np.array_equal(copied, shared), name
        assert copied.ctypes.data != shared.ctypes.data == take(array, max_version=(1, 0)).ctypes.data, name
    assert np.shares_memory(take(on_device["features.descriptors"]), take(on_device["features.descriptors"]))
    with pytest.raises(BufferError, match="stays on its device"):
        on_device["matches.index"].__dlpack__(dl_device=(2, 0), copy=True)


def test_a_copy_outlives_its_result_and_its_context(video, on_host):
    taken = take(call_on_features(siftcu.Context("cpu"), video, "device", as_given)["tracked"].age, copy=True)
    assert np.array_equal(taken, on_host["tracked.age"])
