"""Builds the header of one Triton kernel, for gantry_add_triton_kernel().

Triton runs in a child process, so that its crash can be reported. Its cache is a folder that no
other process knows, so the code and the metadata that `gantry bind` seals are from one compile.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# Each would put other code, or no code, where the private cache should be.
UNSAFE_VARIABLES = (
    "TRITON_CACHE_MANAGER",
    "TRITON_INTERPRET",
    "TRITON_KERNEL_OVERRIDE",
    "TRITON_OVERRIDE_ARCH",
    "TRITON_REMOTE_CACHE_BACKEND",
    "TRITON_STORE_BINARY_ONLY",
)


def parse_request() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tool", "source", "kernel", "output", "depfile"):
        parser.add_argument(f"--{name}", required=True)
    for name in ("architecture", "type", "constant", "option", "writes", "path"):
        parser.add_argument(f"--{name}", action="append", default=[])
    parser.add_argument("--name")
    parser.add_argument("--namespace")
    parser.add_argument("--line-info", action="store_true")
    return parser.parse_args()


def ending(status: int) -> str:
    if status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"failed with exit status {status}" if status else "ended before it had finished"


def failure(request: argparse.Namespace, architectures: list[str], problem: str) -> SystemExit:
    lines = [f"gantry: cannot build the Triton kernel '{request.kernel}': {problem}"]
    for label, words in (
        ("source", [request.source]),
        ("architecture", [f"sm_{number}" for number in architectures]),
        ("types", request.type),
        ("constants", request.constant),
        ("options", request.option),
    ):
        lines.append(f"  {label}: {' '.join(words) or 'none'}")
    return SystemExit("\n".join(lines))


def compile_kernel(request: argparse.Namespace, private: Path) -> dict[str, Any]:
    environment = {key: value for key, value in os.environ.items() if key not in UNSAFE_VARIABLES}
    environment["TRITON_CACHE_DIR"] = str(private / "cache")
    environment["TMPDIR"] = str(private)
    # Line tables hold absolute paths and times, which would make each header differ.
    environment["TRITON_DISABLE_LINE_INFO"] = "0" if request.line_info else "1"
    (private / "request.json").write_text(json.dumps(vars(request)))
    child = [sys.executable, str(Path(__file__).with_name("compile_triton.py")), str(private)]
    status = subprocess.run(child, env=environment, check=False).returncode

    if (single_gpus := private / "architectures.json").exists():
        request.architecture = json.loads(single_gpus.read_text())
    report = private / "report.json"
    if status == 0 and report.exists():
        return dict(json.loads(report.read_text()))
    unfinished = [number for number in request.architecture if not (private / number).exists()]
    raise failure(request, unfinished[:1] or request.architecture, f"the compiler {ending(status)}")


def make_word(path: str) -> str:
    return os.path.abspath(path).replace(" ", "\\ ").replace("#", "\\#").replace("$", "$$")


def write_depfile(request: argparse.Namespace, imports: list[str]) -> None:
    rule = " \\\n  ".join([make_word(request.output) + ":", *map(make_word, imports)])
    partial = Path(f"{request.depfile}.{os.getpid()}")
    partial.write_bytes(os.fsencode(rule + "\n"))
    partial.replace(request.depfile)


def bind(request: argparse.Namespace, private: Path, report: dict[str, Any]) -> None:
    command = [request.tool, "bind", f"--output={request.output}"]
    for option, values in (
        ("name", [request.name]),
        ("namespace", [request.namespace]),
        ("parameters", report["parameters"]),
        ("unsigned", report["unsigned"]),
        ("writes", report["writes"]),
    ):
        command += [f"--{option}={value}" for value in values if value is not None]
    # Short names for the entries keep the private folder out of the program's messages.
    status = subprocess.run([*command, *request.architecture], cwd=private, check=False).returncode
    if status != 0:
        raise failure(request, request.architecture, f"gantry bind {ending(status)}")


def main() -> None:
    request = parse_request()
    request.output = os.path.abspath(request.output)
    request.tool = os.path.abspath(request.tool)
    # A header of older code must not outlive a build that fails.
    Path(request.output).unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(prefix="gantry-triton-") as folder:
        report = compile_kernel(request, Path(folder))
        write_depfile(request, report["imports"])
        bind(request, Path(folder), report)


if __name__ == "__main__":
    main()
