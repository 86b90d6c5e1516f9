"""Holds the symbols of 64-bit little-endian ELF files to gantry's rules of linkage.

usage: symbols.py exports COMPILER OBJECT...  what a shared library of those objects exports
       symbols.py visible OBJECT              the same, read from an object that is not linked
       symbols.py tags (OBJECT OBJECT)...     one source with exceptions, and then without
"""

import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

# A name that is itself in the namespace, unlike std::vector<gantry::status>.
IN_GANTRY = re.compile(
    r"""_Z
    (T[VTC] | T[IS][PK]*   # vtables, type information
     | T[HW] | G[VR]       # thread-local wrappers, guard variables, temporaries
     | TAXtl               # template parameter objects
     | T[hvc][hvn\d_]+)?   # thunks
    Z*                     # what is local to a function
    N[rVK]*[RO]?6gantry""",
    re.VERBOSE,
)
# What a handler in another library needs to catch a gantry::error.
EXCEPTION_TYPE = re.compile(r"_ZT[ISV]N6gantry\d+v[\d_]+?(5error|6status)E")
# Code that belongs to the user's file: their buffer_traits, and the constructor that the compiler
# writes for an aggregate such as `gantry::replay_counts counts;`, which only stores constants.
USERS_OWN = re.compile(
    r"_ZN6gantry\d+v[\d_]+?(13buffer_traitsI.*|"
    r"(13replay_counts|10aitemplate7options|18tensor_map_options)C[12]Ev)"
)
# The functions that USE_PUBLIC_TYPE defines.
USERS_FUNCTION = re.compile(r"_ZN4user.*(4take|4give)(B\w+)?E")
TAG = "B13no_exceptions"
THROW_OR_CATCH = {"__cxa_throw", "__cxa_rethrow", "__cxa_begin_catch"}


class Symbol(NamedTuple):
    name: str
    section: int  # 0 if it is undefined
    is_local: bool
    is_hidden: bool


class Elf:
    def __init__(self, path: str) -> None:
        data = Path(path).read_bytes()
        (start,) = struct.unpack_from("<Q", data, 0x28)
        (count,) = struct.unpack_from("<H", data, 0x3C)
        if count == 0:
            sys.exit(f"{path} has more sections than this script can read")
        headers = list(struct.iter_unpack("<4xI16xQQII16x", data[start : start + 64 * count]))

        self.symbols: list[Symbol] = []
        for kind, offset, size, link, _ in headers:
            if kind != 2:  # SHT_SYMTAB
                continue
            for at, info, other, section in struct.iter_unpack(
                "<IBBH16x", data[offset : offset + size]
            ):
                begin = headers[link][1] + at
                name = data[begin : data.index(0, begin)].decode()
                self.symbols.append(Symbol(name, section, info >> 4 == 0, other & 3 in (1, 2)))
        self.defined = [each for each in self.symbols if each.section and each.name]

        # By section, which with -ffunction-sections and -fdata-sections is by symbol.
        self.references: dict[int, set[Symbol]] = defaultdict(set)
        for kind, offset, size, _, section in headers:
            if kind == 4:  # SHT_RELA
                for (index,) in struct.iter_unpack("<12xI8x", data[offset : offset + size]):
                    self.references[section].add(self.symbols[index])

    def shared_gantry_symbols(self) -> list[Symbol]:
        """Those of which the linker keeps one copy for all files."""
        return [each for each in self.defined if not each.is_local and IN_GANTRY.match(each.name)]


def check_visible(path: str) -> list[str]:
    file = Elf(path)
    faults = [
        f"exported: {each.name}"
        for each in file.shared_gantry_symbols()
        if not (each.is_hidden or any(x.fullmatch(each.name) for x in (EXCEPTION_TYPE, USERS_OWN)))
    ]
    users = [each for each in file.defined if USERS_FUNCTION.match(each.name)]
    faults += [f"not exported: {each.name}" for each in users if each.is_local or each.is_hidden]
    return faults if users else ["none of the user's functions was found"]


def check_exports(compiler: str, *objects: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([compiler, "-shared", *objects, "-o", f"{folder}/library.so"], check=True)
        return check_visible(f"{folder}/library.so")


def tagged_references(file: Elf, start: Symbol, may_cross: set[int]) -> set[str]:
    found, seen, pending = set(), {start.section}, [start.section]
    while pending:
        for target in file.references[pending.pop()]:
            if TAG in target.name:
                found.add(target.name)
            elif target.section in may_cross and target.section not in seen:
                seen.add(target.section)
                pending.append(target.section)
    return found


def check_tags(*paths: str) -> list[str]:
    files = [Elf(path) for path in paths]
    faults = []
    for ordinary, without in zip(files[::2], files[1::2], strict=True):
        shared = without.shared_gantry_symbols()
        untagged = {each.name: each for each in shared if TAG not in each.name}
        for each in ordinary.shared_gantry_symbols():
            called = {target.name for target in ordinary.references[each.section]}
            if called & THROW_OR_CATCH and each.name in untagged:
                faults.append(f"throws or catches, but has no tag: {each.name}")

        # A reference also counts if it goes through a local function, or a template of std.
        others = {each.section for each in without.defined} - {each.section for each in shared}
        for each in untagged.values():
            for target in tagged_references(without, each, others):
                faults.append(f"has no tag: {each.name}\n  but refers to {target}")

        # With a tag on a type, the two kinds of file could not pass it to each other.
        for each in without.defined:
            if USERS_FUNCTION.match(each.name) and TAG in each.name:
                faults.append(f"a public type has the tag: {each.name}")
    if not any(TAG in each.name for file in files[1::2] for each in file.symbols):
        faults.append("no symbol has the tag")
    return faults


def main() -> int:
    checks = {"exports": check_exports, "visible": check_visible, "tags": check_tags}
    faults = sorted(set(checks[sys.argv[1]](*sys.argv[2:])))
    report = "".join(f"{fault}\n" for fault in faults)
    subprocess.run([shutil.which("c++filt") or "cat"], input=report, text=True, check=True)
    print(f"{len(faults)} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
