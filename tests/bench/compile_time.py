"""Times nvcc on a file with one launch: through CCCL, through gantry, and bare, taking turns."""

import argparse
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TARGET = 0.6


def processor_seconds(command: list[str]) -> float:
    """Unlike the wall clock, this does not count waiting for a busy machine."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--cccl", required=True, help="the folder that holds cuda/launch")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    ways = {
        "CCCL <cuda/launch>": ["-DWITH_CCCL", f"-I{options.cccl}"],
        "gantry <launch.hpp>": ["-DWITH_GANTRY", f"-I{HERE.parent.parent / 'include'}"],
        "<<<>>>": [],
    }
    with tempfile.TemporaryDirectory() as folder:
        for level in ("-O0", "-O2"):
            command = [options.nvcc, "-std=c++20", "-arch=sm_90", level, "-c"]
            command += [str(HERE / "one_launch.cu"), "-o", f"{folder}/out.o"]
            rounds = [
                [processor_seconds(command + flags) for flags in ways.values()]
                for _ in range(options.rounds)
            ]
            medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
            print(f"\nnvcc {level} on a file with one launch")
            for name, seconds in zip(ways, medians, strict=True):
                ratio = seconds / medians[0]
                verdict = f"  target {TARGET:.2f}: {'met' if ratio <= TARGET else 'MISSED'}"
                print(f"  {name:44} {seconds:8.2f} s   {ratio:5.3f}{verdict * ('gantry' in name)}")


if __name__ == "__main__":
    main()
