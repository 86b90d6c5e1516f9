"""Runs clang-tidy on C++ and CUDA files, with the macros and include folders of a CMake build.

clang-tidy cannot read nvcc's command lines, and headers have none, so the flags are rebuilt here.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import batches

ROOT = Path(__file__).resolve().parent.parent
NEEDS_CUDA = re.compile(r'^\s*#\s*include\s*[<"](cutlass/|cute/|gantry/cutlass\.hpp)', re.MULTILINE)
# nvcc accepts these deduction guides of CCCL and clang does not; the checks run all the same.
FOREIGN_ERROR = re.compile(r"/cuda/std/.*: error: in CUDA/HIP, deduction guides may only be")
# These include headers that exist only after a build, and some only if Triton could be had.
NOT_GENERATED = re.compile(
    r"/(tests/(generate|consumer)|examples/triton_\w+)/.*: error: '.+' file not found"
)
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
        if Path(entry["file"]).parent.name == "Unity":
            for name in INCLUDE.findall(Path(entry["file"]).read_text()):
                flags[Path(name).resolve()] = found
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
    # The headers of these frameworks are optional.
    if re.search(r"#include <(gantry/)?(xla|onnxruntime|torch)", text):
        return not is_built
    needs_cutlass = "cutlass" in file.parts or NEEDS_CUDA.search(text) is not None
    has_builders = "collective_builder.hpp" in text or "_3x.cuh" in text
    return needs_cutlass and (not is_built or has_builders)


def findings_of(result: subprocess.CompletedProcess[str]) -> list[str]:
    if result.returncode == 0:
        return []
    # A negative code is a crash, which leaves its trace on stderr.
    report = result.stdout if result.returncode > 0 else ""
    report = report or f"clang-tidy ended with {result.returncode}: {result.stderr}"
    findings = filter(None, re.split(r"(?m)^(?=.*: error: )", report))
    return [each for each in findings if not FOREIGN_ERROR.search(each.partition("\n")[0])]


class Tidy:
    def __init__(self, build: Path) -> None:
        self.toolkit = toolkit_of(build)
        self.own_flags = read_flags(build)
        # A file that the build does not compile sees every folder that any other file does.
        self.any_folder = [f for flags in self.own_flags.values() for f in flags if f[0] != "-D"]

    def run(self, source: Path, files: list[Path], *more: str) -> list[str]:
        """The findings in `source`, read with the flags of `files`."""
        flags = [("-I", str(ROOT / "include")), ("-I", str(ROOT / "tests"))]
        for file in files:
            flags += self.own_flags.get(file.resolve(), self.any_folder)
        flags.append(("-isystem", str(self.toolkit / "include" / "cccl")))
        command = ["clang-tidy", "--quiet", str(source), "--", "-std=c++20", *more]
        command += language_of(source, self.toolkit)
        # A fetched CCCL comes as -I to precede the toolkit's, and must keep that place.
        for option, value in sorted(dict.fromkeys(flags), key=lambda flag: flag[0] != "-I"):
            foreign = option == "-I" and "cccl" in Path(value).parts
            command += ["-isystem" if foreign else option, value]
        return findings_of(subprocess.run(command, capture_output=True, text=True, check=False))

    def lint_alone(self, file: Path) -> list[str]:
        findings = self.run(file, [file])
        if any(map(NOT_GENERATED.search, findings)):
            print(f"skipped {file}: the build has not generated its headers")
            return []
        return findings

    def lint(self, batch: list[Path]) -> list[str]:
        """Whatever may be an effect of joining the files is settled by reading each alone."""
        if len(batch) > 1:
            with tempfile.TemporaryDirectory() as folder:
                shutil.copy(ROOT / ".clang-tidy", folder)
                source = Path(folder, "batch").with_suffix(batch[0].suffix)
                source.write_text(batches.joined(batch))
                # In a namespace, main() is an ordinary function, which would have to return.
                findings = self.run(source, batch, "-Wno-return-type")
            if not any(folder in each or "[clang-diagnostic" in each for each in findings):
                return findings
            reason = findings[0].partition("\n")[0].partition("error: ")[2]
            print(f"reading {batch[0]} and {len(batch) - 1} more one by one: {reason}", flush=True)
        return [finding for file in batch for finding in self.lint_alone(file)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--batches", action="store_true", help="quicker if most files pass")
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    tidy = Tidy(options.build)

    # A finding in a header comes up in every file that includes it, and is shown once.
    # So a header needs a run of its own only if no other file reaches it.
    covered = reached_headers(options.files)
    groups: dict[tuple[Path, str, str], list[Path]] = {}
    for file in options.files:
        if file.resolve() not in covered and not is_skipped(file, file.resolve() in tidy.own_flags):
            group = batches.group_of(file) if options.batches else file
            language = language_of(file, tidy.toolkit)[0]
            groups.setdefault((group, file.suffix, language), []).append(file)

    shown: set[str] = set()
    with ThreadPoolExecutor(options.jobs) as pool:
        for findings in pool.map(tidy.lint, batches.split(list(groups.values()))):
            for finding in findings:
                headline = finding.partition("\n")[0]
                if headline not in shown:
                    shown.add(headline)
                    print(finding, end="", flush=True)
    return 1 if shown else 0


if __name__ == "__main__":
    sys.exit(main())
