"""Pictures that look like photographs, and what optics and a sensor do to them. Grey runs from 0 to 255, in floats."""

import functools

import numpy as np

PIXELS_PER_LEAF = 160
LEAF_RADII = 2.5, 120


def smooth_noise(rng, shape, sigma):
    """Blurred white noise, with a deviation of 1."""
    field = blurred(rng.standard_normal(shape, np.float32), sigma)
    return (field - field.mean()) / field.std()


@functools.cache
def photograph(width, height, seed=0):
    """Dead leaves (Lee, Mumford and Huang 2001): shapes of every size that hide each other, which gives the edges,
    corners and spectrum of a natural picture. Grain is added, and parts have little contrast. It tiles."""
    rng = np.random.default_rng(seed)
    count = width * height // PIXELS_PER_LEAF
    radii = rng.uniform(LEAF_RADII[1] ** -2, LEAF_RADII[0] ** -2, count) ** -0.5  # the same cover in each octave
    leaves = np.zeros((height, width), np.float32)
    for radius in np.sort(radii)[::-1]:
        steps = np.arange(-int(1.5 * radius), int(1.5 * radius) + 1)
        turned = (steps + 1j * steps[:, None]) * np.exp(1j * rng.uniform(0, np.pi)) / radius
        along, across = abs(turned.real), abs(turned.imag) * rng.uniform(1, 2.5)
        rows, columns = np.nonzero((np.maximum if rng.random() < 0.5 else np.hypot)(along, across) < 1)
        leaves[(rows + rng.integers(height)) % height, (columns + rng.integers(width)) % width] = rng.normal()
    contrast = 24 * np.exp(0.45 * smooth_noise(rng, leaves.shape, 50))
    detail = blurred(leaves, 0.7) + 0.2 * smooth_noise(rng, leaves.shape, 1.2)
    picture = 125 + 110 * np.tanh((contrast * detail + 15 * smooth_noise(rng, leaves.shape, 25)) / 110)
    picture.flags.writeable = False
    return picture


def blurred(picture, sigma):
    """By a Gaussian, which wraps around the borders."""
    height, width = picture.shape
    frequencies_squared = np.fft.fftfreq(height)[:, None] ** 2 + np.fft.rfftfreq(width) ** 2
    spectrum = np.fft.rfft2(picture) * np.exp(-2 * (np.pi * sigma) ** 2 * frequencies_squared)
    return np.fft.irfft2(spectrum, picture.shape).astype(np.float32)


def sample(picture, x, y):
    """Bilinear. The border's pixels repeat."""
    height, width = picture.shape
    x, y = np.clip(x, 0, width - 1), np.clip(y, 0, height - 1)
    left, top = np.minimum(np.floor(x), width - 2), np.minimum(np.floor(y), height - 2)
    return interpolate(picture, top.astype(np.intp) * width + left.astype(np.intp), x - left, y - top)


def interpolate(picture, index, right, down):
    """Between the four pixels whose first has that index in the flattened picture."""
    pixels, width = picture.ravel(), picture.shape[1]
    a, b, c, d = (pixels[offset:].take(index) for offset in (0, 1, width, width + 1))
    upper, lower = a + right * (b - a), c + right * (d - c)
    return upper + down * (lower - upper)


def recorded(frames, noise=0, seed=1):
    """In bytes, after sensor noise of that deviation."""
    rng = np.random.default_rng(seed)
    noisy = (frame + noise * rng.standard_normal(frame.shape, np.float32) for frame in frames)
    return [np.clip(frame + 0.5, 0, 255).astype(np.uint8) for frame in noisy]
