import os
import shlex
import sys

import pytest
from manual import ROOT, shell

sys.path.append(str(ROOT / "tests" / "cli"))


@pytest.fixture(scope="session")
def plain_environment():
    """Nothing in it leads to the checkout or its build."""
    leads = ("SIFTCU", "PYTHONPATH", "LD_LIBRARY_PATH", "GIT_", "DISPLAY")
    return {name: value for name, value in os.environ.items() if not name.startswith(leads)}


@pytest.fixture(scope="session")
def git_url(tmp_path_factory, plain_environment):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("origin")
    script = f"""git init -q
        git --work-tree={shlex.quote(str(ROOT))} add --all
        git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm Snapshot"""
    shell(script, folder, plain_environment)
    return folder.as_uri()
