"""Joins sources into batches for clang-tidy, which spends most of its time on their includes."""

import re
from pathlib import Path

INCLUDE = re.compile(r'(?m)^#include ([<"])(.+?)[>"].*')
OPENING = re.compile(r"(?:(?://.*|#include .*)?\n)*")
# What would mean something else inside a namespace.
GLOBAL = re.compile(
    r'(?m)^(namespace \w|extern "C"|(template .*)?struct \w+::|void [(*]*\w+::|.*operator new)'
)
LARGEST = 12


def local_header(file: Path, bracket: str, name: str) -> Path | None:
    header = file.parent / name
    return header.resolve() if bracket == '"' and header.is_file() else None


def group_of(file: Path) -> Path:
    """Only sources of one group are joined, since two folders' own headers may share names."""
    text = file.read_text(errors="replace")
    includes = INCLUDE.findall(text)
    opening = OPENING.match(text)
    if file.suffix not in (".cpp", ".cu") or not opening or includes != INCLUDE.findall(opening[0]):
        return file
    if any(name.endswith((".cpp", ".cu", "/implementation.hpp")) for _, name in includes):
        return file
    if GLOBAL.search(text) and "\nint main(" in text:
        return file
    own = any(bracket == '"' and not name.startswith("support/") for bracket, name in includes)
    return file.parent if own or GLOBAL.search(text) else Path()


def split(groups: list[list[Path]]) -> list[list[Path]]:
    """Batches of bounded size, the largest first so that no core is left with one at the end."""
    batches = []
    for group in groups:
        count = -(-len(group) // LARGEST)
        batches += [group[first::count] for first in range(count)]
    return sorted(batches, key=lambda batch: -sum(file.stat().st_size for file in batch))


def joined(batch: list[Path]) -> str:
    """One source with all the includes, and then each file, in a namespace if it allows one."""
    includes, wrapped, bare = [], [], []
    for number, file in enumerate(batch):
        text = file.read_text(errors="replace")
        for bracket, name in INCLUDE.findall(text):
            includes.append(f"#include <{local_header(file, bracket, name) or name}>\n")
        body = INCLUDE.sub("", text)
        if GLOBAL.search(text):
            bare.append(body)
        else:
            opening = f"namespace file_{number} {{  // NOLINT(modernize-concat-nested-namespaces)"
            wrapped.append(f"{opening}\n{body}\n}}\n")
    return "".join([*dict.fromkeys(includes), *wrapped, *bare])
