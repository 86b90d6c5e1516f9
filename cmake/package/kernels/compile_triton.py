"""The child of build_triton.py. It reads request.json in the folder that it is given, and leaves
there architectures.json, a cache entry named after each architecture, and then report.json.
"""

import ast
import importlib.util
import inspect
import json
import os
import re
import subprocess
import sys
import sysconfig
import unicodedata
from pathlib import Path
from typing import Any, NoReturn

ELEMENT = r"(?:[iu](?:1|8|16|32|64)|fp(?:16|32|64|8e4nv|8e5)|bf16)"
TYPE = re.compile(rf"(\*?{ELEMENT}|tensordesc<{ELEMENT}\[[0-9, ]+\]>)(?::([0-9]+))?")


def refuse(problem: str) -> NoReturn:
    sys.exit(f"gantry: {problem}")


def import_triton() -> Any:
    if importlib.util.find_spec("triton") is None:
        refuse(f"{sys.executable} has no Triton; install it, or set GANTRY_PYTHON to another")
    triton = importlib.import_module("triton")
    if [int(part) for part in re.findall("[0-9]+", triton.__version__)[:2]] < [3, 3]:
        refuse(f"compiling needs Triton 3.3 or newer, but this is {triton.__version__}")
    return triton


def as_python_reads(name: str) -> str:
    """Python normalises identifiers: the micro sign in a source, for one, becomes the letter mu."""
    return unicodedata.normalize("NFKC", name)


def keep_function(tuner: Any, function: Any, names: list[str], *_: Any, **__: Any) -> None:
    tuner.fn = function
    tuner.arg_names = names


def load_kernel(triton: Any, source: Path, name: str) -> Any:
    # The folder of the sources may be read-only, and is not ours to write to.
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(source.parent))
    module = type(sys)(source.stem if source.stem not in sys.modules else "gantry_kernel_source")
    module.__file__ = str(source)
    sys.modules[module.__name__] = module
    # Triton 3.3 asks for a GPU as soon as a kernel is decorated with autotune.
    triton.runtime.Autotuner.__init__ = keep_function
    exec(compile(source.read_bytes(), source, "exec"), vars(module))

    kernels = {}
    for key, value in vars(module).items():
        # Autotuning and heuristics need a GPU; what they would choose comes from CONSTANTS.
        while isinstance(value, (triton.runtime.Autotuner, triton.runtime.Heuristics)):
            value = value.fn
        if isinstance(value, triton.JITFunction):
            kernels[key] = value
    if name not in kernels:
        others = ", ".join(kernels) or "none"
        refuse(f"'{source}' has no @triton.jit function '{name}'; for KERNEL it has: {others}")
    return kernels[name]


def assignments(words: list[str], keyword: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for word in words:
        name, equals, value = (part.strip() for part in word.partition("="))
        if not (name and equals and value):
            refuse(f"{keyword} takes name=value, not '{word}'")
        name = as_python_reads(name)
        if name in found:
            refuse(f"{keyword} gives '{name}' twice")
        found[name] = value
    return found


def value_of(triton: Any, words: str) -> Any:
    """A Python literal, a type such as tl.float16, or else the words themselves. Nothing is run."""
    if words.startswith("tl."):
        found = getattr(triton.language, words[3:], None)
        return (
            found if isinstance(found, triton.language.dtype) else refuse(f"'{words}' is no type")
        )
    # As a string, CMake's "OFF" would be true.
    if words.lower() in ("true", "on", "false", "off"):
        return words.lower() in ("true", "on")
    try:
        return ast.literal_eval(words)
    except (SyntaxError, ValueError):
        return words


def read_arguments(
    triton: Any, kernel: Any, request: dict[str, Any]
) -> tuple[dict[str, str], dict[str, Any], dict[tuple[int], Any]]:
    """The signature, the constants and the hints, as Triton takes them."""
    types = assignments(request["type"], "TYPES")
    given = assignments(request["constant"], "CONSTANTS")
    constants = {name: value_of(triton, words) for name, words in given.items()}
    for name in [*types, *constants]:
        if name not in kernel.arg_names:
            refuse(f"the kernel has no argument '{name}'; it has {', '.join(kernel.arg_names)}")

    signature, hints = {}, {}
    for index, parameter in enumerate(kernel.params):
        name = parameter.name
        if name not in types:
            if name not in constants and parameter.default is inspect.Parameter.empty:
                refuse(f"give '{name}' in {'CONSTANTS' if parameter.is_constexpr else 'TYPES'}")
            constants.setdefault(name, parameter.default)
            signature[name] = "constexpr"
            continue
        if name in constants or parameter.is_constexpr:
            refuse(f"'{name}' is a constant, so it cannot be in TYPES")
        match = TYPE.fullmatch(types[name])
        if match is None:
            refuse(f"'{name}' needs a type such as i32, *fp16 or *fp16:16, not '{types[name]}'")
        signature[name] = match[1]
        if match[2]:
            divisor = int(match[2])
            if divisor < 1 or divisor & (divisor - 1) or match[1][0] not in "*iu":
                refuse(f"'{name}' has a hint; that is a power of two, on a pointer or an integer")
            hints[(index,)] = [["tt.divisibility", divisor]]
    return signature, constants, hints


def gpus_of(architecture: str) -> list[str]:
    """Triton compiles for single GPUs, so a family such as 100f stands for each that it knows."""
    if not architecture.endswith("f"):
        return [architecture]
    first = int(architecture[:-1])
    # Both the parameters and the result of this function differ between Triton's releases.
    find = importlib.import_module("triton.backends.nvidia.compiler").get_ptxas
    ptxas = find(first) if inspect.signature(find).parameters else find()
    command = [ptxas[0] if isinstance(ptxas, tuple) else ptxas.path, "--help"]
    listed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    known = {int(number) for number in re.findall(r"sm_([0-9]+)a", listed)}
    # 101 is a family of its own, which CUDA 13 renamed to 110.
    later = [
        n for n in sorted(known) if n > first and n // 10 == first // 10 and 101 not in (n, first)
    ]
    gpus = [str(number) for number in (first, *later)]
    print(f"gantry: of the family {architecture}, this Triton compiles for {', '.join(gpus)}")
    return gpus


def imported_files() -> list[str]:
    """Python's own library is left out, but not Triton, whose upgrade must cause a rebuild."""
    standard = sysconfig.get_path("stdlib") + os.sep
    files = {getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()]}
    return sorted(
        file
        for file in files
        if isinstance(file, str)
        and os.path.isfile(file)
        and (not file.startswith(standard) or "-packages" in file)
    )


def main(private: Path) -> None:
    request = json.loads((private / "request.json").read_text())
    sys.path[:1] = request["path"]
    triton = import_triton()
    kernel = load_kernel(triton, Path(request["source"]), as_python_reads(request["kernel"]))
    signature, constants, hints = read_arguments(triton, kernel, request)
    given = assignments(request["option"], "OPTIONS")
    options = {name: value_of(triton, words) for name, words in given.items()}
    # The kernel's file may have pointed Triton at a cache that others use.
    cache = private / "cache"
    os.environ["TRITON_CACHE_DIR"] = str(cache)

    numbers = list(dict.fromkeys(gpu for each in request["architecture"] for gpu in gpus_of(each)))
    (private / "architectures.json").write_text(json.dumps(numbers))
    for number in numbers:
        target = triton.backends.compiler.GPUTarget("cuda", int(number), 32)
        # Triton ignores an option that it does not know.
        known = vars(triton.compiler.make_backend(target).parse_options({}))
        for name in options.keys() - known.keys():
            refuse(f"Triton has no option '{name}'; it has {', '.join(sorted(known))}")
        make_source = triton.compiler.ASTSource
        if getattr(kernel, "is_gluon", lambda: False)():
            make_source = importlib.import_module(
                "triton.experimental.gluon._runtime"
            ).GluonASTSource
        triton.compile(make_source(kernel, signature, constants, hints), target, options)
        cubins = list(cache.glob("*/*.cubin"))
        if len(cubins) != 1:
            refuse(f"Triton left {len(cubins)} kernels in its private cache, instead of one")
        cubins[0].parent.rename(private / number)

    taken = {name: kind for name, kind in signature.items() if kind != "constexpr"}
    report = {
        "parameters": list(taken),
        "unsigned": [name for name, kind in taken.items() if re.search(r"\bu[0-9]", kind)],
        "writes": [as_python_reads(name) for name in request["writes"]],
        "imports": imported_files(),
    }
    (private / "report.json").write_text(json.dumps(report))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
