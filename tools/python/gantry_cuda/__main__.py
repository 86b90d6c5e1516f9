"""`python -m gantry_cuda`: where the C++ library is, and `run` for Triton programs."""

import argparse
import importlib.util
import os
import runpy
import sys

from . import _core
from ._installed import CMAKE_DIR, get_include


def run(script: str, arguments: list[str]) -> None:
    """Runs the script as Python itself would, with its Triton launches going through gantry."""
    from . import _triton

    sys.argv = [script, *arguments]
    if not getattr(sys.flags, "safe_path", False):
        sys.path[0] = os.path.dirname(os.path.realpath(script))
    _triton.take_over()
    try:
        runpy.run_path(os.path.abspath(script), run_name="__main__")
    except (_core.CudaError, KeyboardInterrupt):
        raise
    except BaseException:  # PyTorch may have met a fault, which only gantry can explain.
        _triton.finish()
        raise
    _triton.finish()


def main() -> None:
    parser = argparse.ArgumentParser("python -m gantry_cuda", allow_abbrev=False)
    parser.add_argument("--cmake-dir", action="store_true", help="print the value for gantry_DIR")
    parser.add_argument("--include-dir", action="store_true", help="print the headers' folder")
    commands = parser.add_subparsers(dest="command")
    runner = commands.add_parser("run", help="check each Triton launch of a script")
    runner.add_argument("--debug", default="bounds", metavar="MODES", help="by default, bounds")
    # One list, because argparse would drop a "--" between two.
    runner.add_argument("words", nargs=argparse.PARSER, metavar="script")
    chosen = parser.parse_args()

    if chosen.command == "run":
        script, *arguments = chosen.words[1:] if chosen.words[0] == "--" else chosen.words
        if not os.path.exists(script):
            runner.error(f"no such file: {script}")
        if importlib.util.find_spec("triton") is None:
            runner.error("this Python has no Triton, whose launches are all that run checks")
        try:
            _core.set_debug(chosen.debug)
        except ValueError as misspelt:
            runner.error(str(misspelt))
        run(script, arguments)
    elif chosen.cmake_dir or chosen.include_dir:
        print(CMAKE_DIR if chosen.cmake_dir else get_include())
    else:
        parser.error("give --cmake-dir, --include-dir or run")


if __name__ == "__main__":
    main()
