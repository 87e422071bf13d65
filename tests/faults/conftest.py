import sys
from pathlib import Path

sys.path.extend([str(Path(__file__).parents[1]), str(Path(__file__).parents[1] / "cli")])

from cli.conftest import backend, cuda, has_gpu, in_empty_folder  # noqa: F401
