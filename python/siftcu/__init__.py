"""SIFT features, matches, tracks and camera paths, on a CUDA GPU or on the CPU.

Coordinates are pixels: x right, y down, with the top-left pixel's centre at (0, 0).
"""

from . import _binding
from ._arrays import DeviceArray
from ._chosen import ChosenPoints
from ._following import FollowedPoints, follow_points
from ._gallery import Gallery, MatchedPair
from ._lens import Lens
from ._objects import Context, Extractor, Fitter, Matcher, Tracker, fit
from ._paths import Odometer, Solver
from ._reading import DamagedVideoError, TrackedVideoFrame, VideoFrame
from ._results import Features, Fit, Matches, Surface, TrackedFrame, keypoints_to_cv2
from ._scenes import Odometry, Shot, SparseModel, Spot
from ._steady import Stabiliser, SteadyFrame, Warper, stabilise
from ._video import Video

__version__ = _binding.version
__all__ = [
    "ChosenPoints",
    "Context",
    "DamagedVideoError",
    "DeviceArray",
    "Extractor",
    "Features",
    "Fit",
    "Fitter",
    "FollowedPoints",
    "Gallery",
    "Lens",
    "MatchedPair",
    "Matcher",
    "Matches",
    "Odometer",
    "Odometry",
    "Shot",
    "Solver",
    "SparseModel",
    "Spot",
    "Stabiliser",
    "SteadyFrame",
    "Surface",
    "TrackedFrame",
    "TrackedVideoFrame",
    "Tracker",
    "Video",
    "VideoFrame",
    "Warper",
    "fit",
    "follow_points",
    "keypoints_to_cv2",
    "stabilise",
]
