"""Checks that each header compiles alone: alone.py INCLUDE_FOLDER HEADER... -- COMPILER FLAG...

A header that comes only after headers which it opens by including is as good as alone. So one
compilation checks a whole chain of them, and a quarter as many compilations are needed.
"""

import functools
import re
import subprocess
import sys
import tempfile
from pathlib import Path

OPENING = re.compile(r"(?:(?://.*|#pragma once|#include <.*)?\n)*")


def chains_of(root, headers):
    """The fewest chains that hold every header, each after some that it includes."""

    @functools.cache
    def below(header):
        opening = OPENING.match((root / header).read_text())[0]
        names = re.findall(r"(?m)^#include <(.+?)>", opening)
        direct = {name for name in names if (root / name).is_file()}
        return direct.union(*map(below, direct))

    follower = {}

    # A bipartite matching, by augmenting paths.
    def place(header, tried):
        for earlier in sorted(below(header).intersection(headers)):
            if earlier not in tried:
                tried.add(earlier)
                if earlier not in follower or place(follower[earlier], tried):
                    follower[earlier] = header
                    return True
        return False

    chains = [[header] for header in headers if not place(header, set())]
    for chain in chains:
        while chain[-1] in follower:
            chain.append(follower[chain[-1]])
    return chains


def failures(root, headers, compiler):
    for chain in chains_of(root, headers):
        # Twice, to try the include guard.
        source = "".join(f"#include <{header}>\n" * 2 for header in chain)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "chain.cpp").write_text(source)
            command = [*compiler, f"-I{root}", "chain.cpp"]
            result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if result.returncode != 0 or result.stderr:
            yield f"{' '.join(chain)}:\n{result.stderr}"


if __name__ == "__main__":
    split = sys.argv.index("--")
    found = list(failures(Path(sys.argv[1]).resolve(), sys.argv[2:split], sys.argv[split + 1 :]))
    sys.exit("\n".join(found) or None)
