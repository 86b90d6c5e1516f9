"""Reports of a fault name the Python line. A fault ends the GPU work of its whole process."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cupy
from support import Case, main_on_gpu

PROGRAM = """import cupy, on_gpu as ops
y = cupy.zeros(8, cupy.float32)
{before}
try:
    ops.write_far_away(y, 0, grid=1, block=1)
    ops.write_far_away(y, 1 << 44, grid=1, block=1)
    {after}
except ops.CudaError as fault:
    print(fault.cuda_code, fault)
except cupy.cuda.runtime.CUDARuntimeError:
    print("explained", ops.explain())
"""
NAMED = "gantry: write_far_away: was in flight when the GPU faulted: error 700"
MARKS = "ops.set_debug('marks')"
WAIT = "\n    ".join(
    ["try: y.get()", "except Exception: pass", "ops.axpy(y, y, 1, 8, grid=1, block=8)"]
)
CASES = [
    ("", MARKS, "ops.synchronize()", ["700 " + NAMED, "(<string>:6)"]),
    ("", MARKS, "ops.synchronize(cupy.cuda.Stream.null)", ["700 " + NAMED, "(<string>:6)"]),
    ("marks", "", "y.get()", ["explained " + NAMED, "(<string>:6)"]),
    ("marks", "", WAIT, ["axpy: did not run", NAMED, "(<string>:6)"]),
    ("sync", "", "print('not reached')", ["700 " + NAMED, "(<string>:6)"]),
    ("", "", "ops.synchronize()", ["700 gantry: the GPU faulted", "GANTRY_DEBUG=marks"]),
]


def run(case):
    variable, before, after, _ = case
    command = [sys.executable, "-c", PROGRAM.format(before=before, after=after)]
    environment = os.environ | {"GANTRY_DEBUG": variable}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


class Faults(Case):
    def test_reports(self):
        with ThreadPoolExecutor(3) as pool:
            for case, ran in zip(CASES, pool.map(run, CASES), strict=True):
                # The report ends with the command, which here is the whole program.
                report = ran.stdout.partition("next:")[0]
                for words in case[-1]:
                    with self.subTest(case):
                        self.assertIn(words, report, ran.stderr)


if __name__ == "__main__":
    main_on_gpu(cupy.cuda.is_available())
