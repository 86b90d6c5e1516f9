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


def run(*words):
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "gantry_cuda", "run", *words]
        variables = {**os.environ, "TRITON_CACHE_DIR": cache}
        return subprocess.run(command, env=variables, capture_output=True, text=True, check=False)


class Run(unittest.TestCase):
    def test_launches_are_taken_over_or_reported_once(self):
        done = run("--debug=log", PROGRAM, "--debug", "mine")
        self.assertEqual(done.returncode, 0, done.stderr)
        expected = {"arguments": [0, 7, 0.5], "grid": [3, 2, 1], "argv": ["--debug", "mine"]}
        self.assertEqual(json.loads(done.stdout), expected | {"left_to_triton": ["pair"] * 2})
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
