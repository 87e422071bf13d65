"""Turns files into C arrays: embed.py OUT.c OUT.h FILE...

marks.vert becomes asset_marks_vert. A zero follows its bytes, so that text is a C string, and is not counted in
asset_marks_vert_size.
"""

import re
import sys
from pathlib import Path


def embed(source: Path, header: Path, files: list[Path]) -> None:
    declarations = ["#pragma once", "#include <stddef.h>"]
    definitions = [f'#include "{header.name}"']
    for file in files:
        name = "asset_" + re.sub(r"\W", "_", file.name.lower())
        data = file.read_bytes()
        escaped = "".join(f"\\{byte:o}" for byte in data)
        declarations += [f"extern const char {name}[];", f"extern const size_t {name}_size;"]
        definitions += [f'const char {name}[] = "{escaped}";', f"const size_t {name}_size = {len(data)};"]
    header.write_text("\n".join(declarations) + "\n")
    source.write_text("\n".join(definitions) + "\n")


if __name__ == "__main__":
    embed(Path(sys.argv[1]), Path(sys.argv[2]), [Path(word) for word in sys.argv[3:]])
