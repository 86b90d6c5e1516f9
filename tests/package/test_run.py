"""`python -m gantry_cuda`. With another Triton first on PYTHONPATH, this tests that release."""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = Path(__file__).with_name("triton_program.py")

if importlib.util.find_spec("triton") is None:
    print("skipped: no Triton")
    raise SystemExit(77)


def run(*words, folder=PROGRAM.parent):
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "gantry_cuda", "run", *words]
        variables = {**os.environ, "TRITON_CACHE_DIR": cache}
        return subprocess.run(
            command, cwd=folder, env=variables, capture_output=True, text=True, check=False
        )


class Run(unittest.TestCase):
    def test_launches_are_taken_over_or_reported_once(self):
        done = run("--debug=log", PROGRAM.name, "--", "--debug", "mine")
        self.assertEqual(done.returncode, 0, done.stderr)
        expected = {
            "arguments": [0, 7, 0.5, 0x3E99],  # The nearest bfloat16 to 0.3 is 0x3E9A.
            "grid": [3, 2, 1],
            "left_to_triton": ["pair", "pair", "fill"],
            "hooked": ["fill", "pair", "pair", "fill"],
            "argv": ["--", "--debug", "mine"],
        }
        self.assertEqual(json.loads(done.stdout), expected)
        lines = PROGRAM.read_text().splitlines()
        line = next(i for i, text in enumerate(lines, 1) if text.endswith("that the log names"))
        self.assertIn(f"triton_program.py:{line}", done.stderr)
        self.assertEqual(done.stderr.count("pair: runs unchecked: 'both' is neither"), 1)

    def test_wrong_command_lines(self):
        for words, reason in [
            (["--debug=bonds", PROGRAM], "'bonds' is no debugging mode"),
            (["absent.py"], "no such file: absent.py"),
        ]:
            done = run(*words)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertIn(reason, done.stderr)

    def test_an_older_triton_is_named(self):
        with tempfile.TemporaryDirectory() as folder:
            package = Path(folder, "triton")
            package.mkdir()
            (package / "__init__.py").write_text("__version__ = '3.4.0'")
            (package / "compiler.py").write_text("class CompiledKernel: ...")
            done = run(PROGRAM, folder=folder)
        expected = "gantry: run needs Triton 3.5 or later, but this is 3.4.0\n"
        self.assertEqual((done.returncode, done.stderr), (1, expected))
