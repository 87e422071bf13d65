"""SIFT features, matches and tracks, on a CUDA GPU or on the CPU.

Coordinates are pixels: x right, y down, with the top-left pixel's centre at (0, 0).
"""

from . import _binding
from ._arrays import DeviceArray
from ._chosen import ChosenPoints
from ._following import FollowedPoints, follow_points
from ._objects import Context, Extractor, Fitter, Matcher, Tracker, fit
from ._results import Features, Fit, Matches, Surface, TrackedFrame, keypoints_to_cv2

__version__ = _binding.version
__all__ = [
    "ChosenPoints",
    "Context",
    "DeviceArray",
    "Extractor",
    "Features",
    "Fit",
    "Fitter",
    "FollowedPoints",
    "Matcher",
    "Matches",
    "Surface",
    "TrackedFrame",
    "Tracker",
    "fit",
    "follow_points",
    "keypoints_to_cv2",
]
