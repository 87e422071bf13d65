"""Runs the commands that the manual shows."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)


def command(page: str, containing: str) -> str:
    (found,) = (block for block in blocks(page, "sh") if containing in block)
    return found


def shell(script: str, folder: Path, environment: dict[str, str], succeeds: bool = True) -> str:
    """Gives both of its outputs."""
    result = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert (result.returncode == 0) == succeeds, result.stdout
    return result.stdout
