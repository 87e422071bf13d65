"""The Python package's arrays in JAX, and JAX's in the package, on the CPU."""

import jax.numpy as jnp
import numpy as np
import pytest
import siftcu
from every_result import arrays_of_numbers, as_given, call_on_features, call_on_video, film
from harness import ffmpeg, texture, write_png

CPU = siftcu.Context("cpu")


def as_jax(value):
    return jnp.from_dlpack(value) if isinstance(value, siftcu.DeviceArray) else jnp.asarray(value)


def call_all(results, given):
    video = film()
    return arrays_of_numbers(call_on_features(CPU, video, results, given) | call_on_video(CPU, video, given))


@pytest.fixture(scope="module")
def wanted():
    return call_all("host", as_given)


@pytest.mark.parametrize("results", ["host", "device"])
def test_jax_gives_every_input_and_takes_every_result(results, wanted):
    arrays = call_all(results, as_jax)
    assert arrays.keys() == wanted.keys()
    for name, array in arrays.items():
        for copy in None, True:
            taken = jnp.from_dlpack(array, copy=copy)
            np.testing.assert_array_equal(taken, wanted[name].astype(taken.dtype), name)


@pytest.mark.parametrize("results", ["host", "device"])
@pytest.mark.parametrize("name", ["luma.jpg", "colour.png", "upside-down.bmp"])
def test_jax_takes_the_frames_of_a_video(name, results):
    """An odd width pads the rows."""
    ffmpeg("-i", write_png("scene.png", np.dstack([texture(161, 90, seed) for seed in range(3)])), name)
    wanted, frame = next(siftcu.Video(name, CPU)), next(siftcu.Video(name, CPU, results=results))
    tracked = next(siftcu.Tracker(CPU, results=results).track_video(name, images=True))
    for image in frame, frame.image, tracked.image:
        np.testing.assert_array_equal(jnp.from_dlpack(image), wanted.image)
    assert len(jnp.from_dlpack(tracked.keypoints)) == len(tracked) > 20
