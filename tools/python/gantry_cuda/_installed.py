"""What the wheel carries for C++ projects: the headers, the CMake package and the program."""

import os
import sys

PREFIX = os.path.dirname(os.path.abspath(__file__))
CMAKE_DIR = os.path.join(PREFIX, "share", "cmake", "gantry")


def get_include() -> str:
    """The folder that holds <launch.hpp>."""
    return os.path.join(PREFIX, "include")


def run_program() -> None:
    """The command `gantry`, which becomes the compiled program."""
    os.execv(os.path.join(PREFIX, "bin", "gantry"), ["gantry", *sys.argv[1:]])
