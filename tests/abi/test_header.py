"""Rules that hold for all that the public headers declare, whatever is added to them."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("SIFTCU", ROOT / "build" / "siftcu")).absolute().parent
BOTH = "".join((ROOT / "include" / name).read_text() for name in ["siftcu.h", "siftcu_video.h"])
HEADER = re.sub(r'/\*.*?\*/|#include "siftcu.h"', "", BOTH, flags=re.DOTALL)
GROWTH = (ROOT / "core" / "growth.c").read_text()
SIZED = re.findall(r"typedef struct (\w+) \{\s*size_t size;", HEADER)


def growth_errors(folder, header, growth=GROWTH):
    (folder / "siftcu_video.h").write_text(header)
    (folder / "growth.c").write_text(growth)
    result = subprocess.run(["cc", "-fsyntax-only", folder / "growth.c"], capture_output=True, text=True)
    return result.stderr if result.returncode else ""


def test_every_struct_with_a_size_is_checked_and_closed():
    assert set(SIZED) == set(re.findall(r"^CHECK\((\w+),", GROWTH, re.MULTILINE))
    assert set(SIZED) == set(re.findall(r"SIFTCU_END_OF_VERSION;\s*\} (\w+);", HEADER))


@pytest.mark.parametrize("name", SIZED)
def test_a_field_that_is_not_listed_breaks_the_build(tmp_path, name):
    assert "missing" in growth_errors(tmp_path, HEADER.replace(f"}} {name};", f"bool added; }} {name};"))


def test_a_new_field_may_follow_the_padding_but_not_lie_in_it(tmp_path):
    listed = GROWTH.replace("X(describe_points)", "X(describe_points) X(added)")
    inside = HEADER.replace("bool describe_points;", "bool describe_points; int added;")
    assert "field in padding" in growth_errors(tmp_path, inside, listed)
    after = HEADER.replace("} siftcu_tracker_params;", "int added; SIFTCU_END_OF_VERSION; } siftcu_tracker_params;")
    assert not growth_errors(tmp_path, after, listed.replace("TRACKER, 7)", "TRACKER, 11)"))


def test_no_function_follows_a_null_pointer(tmp_path):
    """Each is called with nothing but zeros. The library's own suite leaves out one pointer at a time."""
    functions = re.findall(r"^SIFTCU_API ([^;(]*?)(\w+)\(([^;]*)\);", HEADER, re.MULTILINE)
    assert len(functions) == len(re.findall(r"^SIFTCU_API", HEADER, re.MULTILINE)) > 30
    lines = []
    for result, name, parameters in functions:
        types = [re.sub(r"\w+$", "", re.sub(r"\w+\[\d*\]$", "*", p.strip())) for p in parameters.split(",")]
        call = f"{name}({', '.join(f'({kind}){{0}}' for kind in types if kind)})"
        if result.strip() == "siftcu_status":
            call = f'if ({call} != SIFTCU_ERROR_ARGUMENT) puts("{name}")'
        lines.append(call + ";")
    (tmp_path / "nulls.c").write_text(
        "\n".join(["#include <siftcu_video.h>\n#include <stdio.h>\nint main(){", *lines, "}"])
    )
    linking = [f"{flag}{BUILD / folder}" for folder in ["core", "video"] for flag in ["-L", "-Wl,-rpath,"]]
    subprocess.run(
        ["cc", f"-I{ROOT}/include", "nulls.c", *linking, "-lsiftcu-video", "-lsiftcu"], cwd=tmp_path, check=True
    )
    assert subprocess.check_output([tmp_path / "a.out"], text=True) == ""
