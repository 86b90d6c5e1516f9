"""Checks the layering of docs/architecture.md: layering.py INCLUDE_FOLDER"""

import graphlib
import re
import sys
from pathlib import Path

# Each includes only from itself and those before it. Any other header is opt-in, and comes last.
LAYERS = [
    *["core", "signature", "argument", "launcher", "loader"],
    *[
        "impl/body.hpp",
        "impl/message.hpp",
        "impl/binary",
        "impl/driver",
        "impl/check",
        "impl/debug",
        "impl/dispatch",
    ],
    *["impl/load", "impl/bodies.hpp", "launch.hpp"],
]
CUDA_TYPES = {"driver_types.h", "vector_types.h"}
CUDA_CALLS = {"cuda.h", "cuda_runtime_api.h"}
SYSTEM = {"cxxabi.h", "dlfcn.h", "fcntl.h", "link.h", "pthread.h", "unistd.h"}
SLOW = re.compile(r"memory|atomic|mutex|\w*stream")

INCLUDE = re.compile(r'(?m)^\s*#\s*include\s*[<"](.+?)[>"]')
NOT_CODE = re.compile(r"//.*|/\*[\s\S]*?\*/|'(?:\\.|[^'\\])'|\"(?:\\.|[^\"\\\n])*\"")
CUDA_CALL = re.compile(r"\bcu(?:da)?[A-Z]\w*(?<!_t)(?=\s*\()")


def rank(header):
    layer = re.match(r"(impl/)?[^/]+", header.removeprefix("gantry/"))[0]
    return LAYERS.index(layer) if layer in LAYERS else len(LAYERS)


def is_standard(name):
    return re.fullmatch(r"[a-z_]+|sys/\w+\.h", name) is not None or name in SYSTEM


def breaches(texts):
    """A sentence for each breach in `texts`, which maps the name of each header to its text."""
    includes = {header: INCLUDE.findall(text) for header, text in texts.items()}
    for header, names in includes.items():
        may_call = rank(header) >= LAYERS.index("impl/driver")
        for name in names:
            if name in texts:
                if rank(name) > rank(header):
                    yield f"{header} includes {name}, which is in a later layer"
            elif rank(header) == len(LAYERS):
                continue
            elif not (is_standard(name) or name in CUDA_TYPES | CUDA_CALLS):
                yield f"{header} includes {name}, which is neither CUDA nor the standard library"
            elif SLOW.fullmatch(name):
                yield f"{header} includes {name}, which is too slow to compile for launch.hpp"
            elif name in CUDA_CALLS and not may_call:
                yield f"{header} includes {name}, but may use only CUDA's types"
        if not may_call:
            for call in CUDA_CALL.findall(NOT_CODE.sub("", texts[header])):
                yield f"{header} calls {call}, but may use only CUDA's types"
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as cycle:
        yield f"these include each other: {' '.join(cycle.args[1])}"


if __name__ == "__main__":
    root = Path(sys.argv[1])
    headers = {str(file.relative_to(root)): file.read_text() for file in root.rglob("*.hpp")}
    if "launch.hpp" not in headers:
        sys.exit(f"{root} has no launch.hpp")
    sys.exit("\n".join(breaches(headers)) or None)
