"""`python -m gantry_cuda run` on a real Triton program."""

import importlib.util
import subprocess
import sys
import unittest
from pathlib import Path

from on_gpu_ops import torch
from support import main_on_gpu

PROGRAM = Path(__file__).with_name("faulty_program.py")


def line_of(comment):
    lines = enumerate(PROGRAM.read_text().splitlines(), 1)
    return next(f"{PROGRAM.name}:{i}" for i, text in lines if text.endswith(f"# {comment}"))


@unittest.skipUnless(importlib.util.find_spec("triton"), "needs Triton")
class Run(unittest.TestCase):
    def run_program(self, *words, status):
        """What it printed on standard error."""
        command = [sys.executable, "-m", "gantry_cuda", "run", *words]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, done.stdout), (status, "correct so far\n"), done.stderr)
        return done.stderr

    def test_a_correct_program_hears_only_of_what_was_not_checked(self):
        expected = "gantry: clear: runs unchecked: 'tiles' is neither a tensor nor a number\n"
        self.assertEqual(self.run_program(PROGRAM, status=0), expected)

    def test_bounds_names_the_kernel_the_argument_and_the_lines(self):
        report = self.run_program(PROGRAM, "overrun", status=1).splitlines()[-1]
        print(report)
        self.assertRegex(report, r"fill: wrote element 10\d\d of argument 1 'y', which holds 1000")
        self.assertIn(f"{line_of('the bad access')})", report)
        self.assertIn(f"launched at {line_of('the overrun')}", report)

    def test_marks_names_the_launch_that_faulted(self):
        printed = self.run_program("--debug=marks", PROGRAM, "fault", status=1)
        report = printed[printed.rindex("gantry_cuda.CudaError") :]
        print(report)
        self.assertIn("fill", report)
        self.assertIn(line_of("the fault"), report)


if __name__ == "__main__":
    main_on_gpu(torch.cuda.is_available())
