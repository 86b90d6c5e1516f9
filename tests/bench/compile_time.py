"""Times nvcc on a file with one launch, and on each further kernel. The ways take turns."""

import argparse
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADER_ONLY = ["-DWITH_GANTRY", f"-I{HERE.parent.parent / 'include'}"]
COMPILED = [*HEADER_ONLY, "-DGANTRY_COMPILED"]
FURTHER_KERNELS = 40

# Each kernel's descriptor has other contracts, so the compiler can share no check between them.
FURTHER_KERNEL = """
__global__ void axpy_{i}(float* y, const float* x, const float* z, float a, int n) {{
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] = a * x[i] + z[i] + {i};
}}

void run_{i}(cudaStream_t stream, float* y, const float* x, const float* z, int n) {{
#if defined(WITH_GANTRY)
  using namespace gantry;
  using described = signature<out<"y", float, shape<"n", {i}>, aligned<16>>,
                              in<"x", float, shape<"n", {i}>>, in<"z", float, shape<"{i}*n">>,
                              scalar<"a", float>, scalar<"n", int, in_range<0, {i}000>>>;
  launch<axpy_{i}, described>(stream, {{4, 256}}, y, x, z, 2.0f, n);
#else
  axpy_{i}<<<4, 256, 0, stream>>>(y, x, z, 2.0f, n);
#endif
}}
"""


def processor_seconds(command: list[str]) -> float:
    """Unlike the wall clock, this does not count waiting for a busy machine."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def mean_seconds(commands: list[list[str]], rounds: int) -> list[float]:
    """A shared machine has fast and slow spells. A short command often falls wholly within one, so
    its median or its least time would not compare with that of a long command."""
    times = [[processor_seconds(command) for command in commands] for _ in range(rounds)]
    return [statistics.mean(each) for each in zip(*times, strict=True)]


def report(title: str, seconds: dict[str, float], targets: dict[str, float]) -> None:
    print(f"\n{title}")
    for name, taken in seconds.items():
        ratio = taken / seconds["<<<>>>"]
        verdict = ""
        if name in targets:
            verdict = f"  target {targets[name]}: {'met' if ratio <= targets[name] else 'MISSED'}"
        print(f"  {name:24} {taken:8.3f} s   {ratio:5.2f}{verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--cccl", help="the folder that holds cuda/launch")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    ways = {"<<<>>>": [], "gantry, compiled": COMPILED, "gantry, header-only": HEADER_ONLY}
    rivals = {"CCCL <cuda/launch>": ["-DWITH_CCCL", f"-I{options.cccl}"]} if options.cccl else {}

    with tempfile.TemporaryDirectory() as folder:
        one, many = HERE / "one_launch.cu", Path(folder, "many_launches.cu")
        further = (FURTHER_KERNEL.format(i=i + 2) for i in range(FURTHER_KERNELS))
        many.write_text(one.read_text() + "".join(further))

        def nvcc(source: Path, *flags: str) -> list[str]:
            common = ["-std=c++20", "-arch=sm_90", "-c", "-o", f"{folder}/out.o"]
            return [options.nvcc, *common, *flags, str(source)]

        every = ways | rivals
        times = mean_seconds([nvcc(one, *flags) for flags in every.values()], options.rounds)
        report("a file with one launch, not optimised", dict(zip(every, times, strict=True)), {})

        commands = [nvcc(one, "-O2", *flags) for flags in every.values()]
        commands += [nvcc(many, "-O2", *flags) for flags in ways.values()]
        times = mean_seconds(commands, options.rounds)

    first = dict(zip(every, times, strict=False))
    added = {
        name: (taken - first[name]) / FURTHER_KERNELS
        for name, taken in zip(ways, times[len(every) :], strict=True)
    }
    targets = {"gantry, compiled": 2.5, "gantry, header-only": 4.0}
    report("a file with one launch, at -O2", first, targets)
    report("each further kernel with its own descriptor, at -O2", added, dict.fromkeys(targets, 6))


if __name__ == "__main__":
    main()
