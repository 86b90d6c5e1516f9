"""Follows docs/tutorial.md as a reader would: tutorial.py ROOT NVCC [PACKAGE_FOLDER]

Given the folder that holds gantry_cuda, it runs every command and compares its output. Otherwise it
runs only those of nvcc, which need no GPU.
"""

import ctypes
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

STEP = re.compile(r"(?s)as `([\w.]+)`:\n\n```\w+\n(.*?)```\n\n```console\n(.*?)```")

root, nvcc, *package = map(Path, sys.argv[1:])
if package:
    try:
        has_gpu = ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        has_gpu = False
    if not has_gpu or importlib.util.find_spec("torch") is None:
        print("skipped: needs a GPU and PyTorch")
        sys.exit(78 if has_gpu else 77)

environment = os.environ | {
    "PATH": os.pathsep.join(
        [str(nvcc.parent), str(Path(sys.executable).parent), os.environ["PATH"]]
    ),
    "PYTHONPATH": os.pathsep.join([*map(str, package), os.environ.get("PYTHONPATH", "")]),
    "PYTHONDONTWRITEBYTECODE": "1",
    "GANTRY_DEBUG": "",
}
page = (root / "docs/tutorial.md").read_text(encoding="utf-8-sig")
steps = STEP.findall(page)
assert len(steps) == page.count("```console") > 0, "each step is a file, and then its commands"

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "gantry").symlink_to(root)
    for name, source, session in steps:
        Path(folder, name).write_text(source)
        for command, expected in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", session):
            if not package and not command.startswith("nvcc "):
                continue
            done = subprocess.run(
                command, shell=True, cwd=folder, env=environment, capture_output=True, text=True
            )
            if (done.returncode, done.stdout) != (0, expected):
                sys.exit(f"$ {command}\n{done.stdout}{done.stderr}but the page has:\n{expected}")
