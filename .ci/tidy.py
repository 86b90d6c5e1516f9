"""Runs clang-tidy on C++ and CUDA files, with the macros and include folders of a CMake build.

clang-tidy cannot read nvcc's command lines, and headers have none, so the flags are rebuilt here.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NEEDS_CUDA = re.compile(r'^\s*#\s*include\s*[<"](cutlass/|cute/|gantry/cutlass\.hpp)', re.MULTILINE)
# nvcc accepts these deduction guides of CCCL and clang does not; the checks run all the same.
FOREIGN_ERROR = re.compile(r"/cuda/std/.*: error: in CUDA/HIP, deduction guides may only be")
# These include headers that exist only after a build, and some only if Triton could be had.
NOT_GENERATED = re.compile(r"/(tests/generate|examples/triton_\w+)/.*: error: '.+' file not found")
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"](.+?)[>"]', re.MULTILINE)
FLAG = re.compile(r"(-I|-isystem|-D)=?(.*)")

Flag = tuple[str, str]


def read_flags(build: Path) -> dict[Path, list[Flag]]:
    """The -I, -isystem and -D flags of each source that the build compiles."""
    flags: dict[Path, list[Flag]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        # Of a source that is built several times, the last build counts.
        found = flags[Path(entry["file"]).resolve()] = []
        words = iter(shlex.split(entry["command"]))
        for word in words:
            if match := FLAG.fullmatch(word):
                found.append((match[1], match[2] or next(words)))
    return flags


def toolkit_of(build: Path) -> Path:
    for record in build.glob("CMakeFiles/*/CMakeCUDACompiler.cmake"):
        if match := re.search(r'COMPILER_TOOLKIT_ROOT "(.+)"', record.read_text()):
            return Path(match[1])
    sys.exit(f"{build} is not a build folder of gantry's tests")


def language_of(file: Path, toolkit: Path) -> list[str]:
    text = file.read_text(errors="replace")
    if file.suffix in (".cu", ".cuh") or NEEDS_CUDA.search(text):
        cuda = ["-xcuda", "--cuda-host-only", "-nocudalib", f"--cuda-path={toolkit}"]
        return [*cuda, "-Wno-unknown-cuda-version", "-Wno-pragma-once-outside-header"]
    return ["-xc++" if file.suffix == ".cpp" else "-xc++-header"]


def reached_headers(files: list[Path]) -> set[Path]:
    """The project's headers that these files include, directly or not."""
    reached: set[Path] = set()
    pending = list(files)
    while pending:
        file = pending.pop()
        for name in INCLUDE.findall(file.read_text(errors="replace")):
            for folder in (file.parent, ROOT / "include", ROOT / "tests"):
                header = (folder / name).resolve()
                if header.is_file() and header not in reached:
                    reached.add(header)
                    pending.append(header)
    return reached


def is_skipped(file: Path, is_built: bool) -> bool:
    """CUTLASS takes ten seconds or more a file, so a file that needs it is read only as part of a
    source that the build has. Its SM90 builders refuse any compiler but nvcc."""
    text = file.read_text(errors="replace")
    needs_cutlass = "cutlass" in file.parts or NEEDS_CUDA.search(text) is not None
    return needs_cutlass and (not is_built or "collective_builder.hpp" in text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()

    toolkit = toolkit_of(options.build)
    own_flags = read_flags(options.build)
    # A file that the build does not compile sees every folder that any other file does.
    any_folder = [flag for flags in own_flags.values() for flag in flags if flag[0] != "-D"]
    base = [("-I", str(ROOT / "include")), ("-I", str(ROOT / "tests"))]

    def lint(file: Path) -> subprocess.CompletedProcess[str]:
        flags = [*base, *own_flags.get(file.resolve(), any_folder)]
        flags.append(("-isystem", str(toolkit / "include" / "cccl")))
        command = ["clang-tidy", "--quiet", str(file), "--", "-std=c++20"]
        command += language_of(file, toolkit)
        # A fetched CCCL comes as -I to precede the toolkit's, and must keep that place.
        for option, value in sorted(dict.fromkeys(flags), key=lambda flag: flag[0] != "-I"):
            foreign = option == "-I" and "cccl" in Path(value).parts
            command += ["-isystem" if foreign else option, value]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    # A finding in a header comes up in every file that includes it, and is shown once.
    # So a header needs a run of its own only if no other file reaches it.
    shown: set[str] = set()
    covered = reached_headers(options.files)
    roots = [file for file in options.files if file.resolve() not in covered]
    roots = [file for file in roots if not is_skipped(file, file.resolve() in own_flags)]
    with ThreadPoolExecutor(options.jobs) as pool:
        for result in pool.map(lint, roots):
            if result.returncode == 0:
                continue
            if NOT_GENERATED.search(result.stdout):
                print(f"skipped {result.args[2]}: the build has not generated its headers")
                continue
            # A negative code is a crash, which leaves its trace on stderr.
            report = result.stdout if result.returncode > 0 else ""
            report = report or f"clang-tidy ended with {result.returncode}: {result.stderr}"
            for finding in re.split(r"(?m)^(?=.*: error: )", report):
                headline = finding.partition("\n")[0]
                if finding and headline not in shown and not FOREIGN_ERROR.search(headline):
                    shown.add(headline)
                    print(finding, end="", flush=True)
    return 1 if shown else 0


if __name__ == "__main__":
    sys.exit(main())
