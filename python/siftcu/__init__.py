"""SIFT features, matches and tracks, on a CUDA GPU or on the CPU.

Coordinates are pixels: x right, y down, with the top-left pixel's centre at (0, 0).
"""

from . import _binding
from ._arrays import DeviceArray
from ._objects import Context, Extractor, Fitter, Matcher, Tracker, fit
from ._results import Features, Fit, Matches, TrackedFrame, keypoints_to_cv2

__version__ = _binding.version
__all__ = [
    "Context",
    "DeviceArray",
    "Extractor",
    "Features",
    "Fit",
    "Fitter",
    "Matcher",
    "Matches",
    "TrackedFrame",
    "Tracker",
    "fit",
    "keypoints_to_cv2",
]
