"""Links object files into a program, with each of them first in turn, and runs it.

usage: link.py COMPILER EXPECTATION OBJECT... -- LINKER_ARGUMENT...

runs                 every order links, and its program exits with 0
runs-if-linked       the same, but an order may lack a symbol of gantry's instead
lacks-gantry         no order links, for want of a symbol of gantry's
runs-beside-library  the objects also make a shared library, whose path the program is given
"""

import re
import subprocess
import sys
import tempfile

# The program's own symbols are exported, as they are from a library that was loaded earlier.
BESIDE_LIBRARY = ["-rdynamic", "-Wl,--wrap=cudaMalloc,--wrap=cudaFree"]


def passes(compiler: str, expectation: str, arguments: list[str], folder: str) -> bool:
    command = [f"{folder}/program"]
    if expectation == "runs-beside-library":
        arguments = [*arguments, *BESIDE_LIBRARY]
        command.append(f"{folder}/library.so")
        subprocess.run([compiler, "-shared", *arguments, "-o", command[1]], check=True)

    link = subprocess.run([compiler, *arguments, "-o", command[0]], capture_output=True, text=True)
    if link.returncode != 0:
        print(link.stderr[:2000], flush=True)
        lacks_gantry = re.search(r"undefined.*gantry::", link.stderr) is not None
        return lacks_gantry and expectation in ("lacks-gantry", "runs-if-linked")
    if expectation == "lacks-gantry":
        return False
    code = subprocess.run(command).returncode
    print(f"exit status {code}")
    return code == 0


def main() -> int:
    split = sys.argv.index("--")
    compiler, expectation, *objects = sys.argv[1:split]
    failures = 0
    for first in range(len(objects)):
        order = objects[first:] + objects[:first]
        print("linking", *order, sep="\n  ", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            if not passes(compiler, expectation, order + sys.argv[split + 1 :], folder):
                print(f"FAILED: expected '{expectation}'")
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
