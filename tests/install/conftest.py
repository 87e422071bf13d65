import json
import os
import shlex
import sys
from pathlib import Path

import pytest
from manual import ROOT, shell

sys.path.append(str(ROOT / "tests" / "cli"))

from harness import PROGRAM


@pytest.fixture(scope="session")
def plain_environment():
    """Nothing in it leads to the checkout or its build, or makes each start of pip compile pip again."""
    unwanted = ("SIFTCU", "PYTHONPATH", "LD_LIBRARY_PATH", "GIT_", "DISPLAY", "PYTHONDONTWRITEBYTECODE")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
    cache = shell("ccache --get-config cache_dir", ROOT, environment).strip()
    return environment | {"CCACHE_DIR": cache}  # which would otherwise move with HOME


@pytest.fixture(scope="session")
def quick_options():
    """Meson's options that leave out CUDA, and let ccache give the main build's objects for the rest."""
    options = json.loads(Path(PROGRAM).with_name("meson-info").joinpath("intro-buildoptions.json").read_text())
    (werror,) = (option["value"] for option in options if option["name"] == "werror")
    return ["-Dcuda=disabled", f"-Dwerror={str(werror).lower()}"]


@pytest.fixture(scope="session")
def git_url(tmp_path_factory, plain_environment):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("origin")
    script = f"""git init -q
        git --work-tree={shlex.quote(str(ROOT))} add --all
        git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm Snapshot"""
    shell(script, folder, plain_environment)
    return folder.as_uri()
