"""Compares the public names of the headers, the CMake package and the Python package with
docs/reference/api.md, and checks that the programs in this folder use each of them.

It reads the text and no compiler's output, so it also sees headers whose dependencies are absent.
"""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HERE = Path(__file__).resolve().parent
MANUAL = (ROOT / "docs/reference/api.md").read_text(encoding="utf-8")
PACKAGE = ROOT / "tools/python/gantry_cuda"
CXX_SUFFIXES = (".cpp", ".hpp", ".cu")
NOT_CODE = re.compile(
    r"""R"(\w*)\(.*?\)\1"|//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"""
    r"|^[ ]*#(?:\\\n|[^\n])*",
    re.DOTALL | re.MULTILINE,
)
PRIVATE = re.compile(r"(^|::)(detail(::|_|$)|GANTRY_DETAIL_|_)")
# The examples and the consumer tests use these.
USED_BY_BUILDS = re.compile(r"^(gantry_add_|GANTRY_COMPILED$)")

# A word, a mark, or what stood in a pair of brackets, with the opening one first.
Item = str | list["Item"]


def nested(tokens: Iterator[str], opening: str = "") -> list[Item]:
    items: list[Item] = [opening]
    for token in tokens:
        if token in ")]}":
            break
        items.append(nested(tokens, token) if token in "([{" else token)
    return items


def is_group(item: Item, opening: str) -> bool:
    return isinstance(item, list) and item[0] == opening


def outline(head: list[Item]) -> list[str]:
    """A declaration's words, with `<`, `(`, `[` or `{` for all that those brackets held."""
    words: list[str] = []
    depth = 0
    for item in head:
        if depth == 0:
            words.append(item if isinstance(item, str) else str(item[0]))
        depth += (item == "<") - (item == ">")
    text = re.sub(r"GANTRY_DETAIL_\w+|__host__|__device__|template <", "", " ".join(words))
    text = re.sub(r"(__attribute__|alignas|decltype|explicit|requires) \(", "", text)
    return [word for word in re.sub(r" ?:: ", "::", text).split() if word != "["]


def declarations(body: list[Item]) -> Iterator[tuple[list[str], list[Item]]]:
    """Each declaration's outline, and what its braces hold."""
    head: list[Item] = []
    for item in body[1:]:
        is_label = item == ":" and head[-1] in ("public", "protected", "private")
        is_body = is_group(item, "{") and head.count("<") <= head.count(">")
        if item == ";" or is_label or is_body:
            yield outline(head), item if isinstance(item, list) else []
            head = []
        else:
            head.append(item)


@dataclass
class Names:
    """Every accessible name, and the public bases of each class."""

    declared: set[str] = field(default_factory=set)
    bases: dict[str, list[str]] = field(default_factory=dict)

    def read(self, body: list[Item], scope: str, is_open: bool = True) -> None:
        for words, inside in declarations(body):
            if words in (["public"], ["protected"], ["private"]):
                is_open = words == ["public"]
            elif words[:1] == ["namespace"]:
                self.read(inside, f"{scope}{''.join(words[1:])}::")
            elif words[:1] == ["friend"]:
                if inside:
                    self.read_other(words, re.sub(r"\w+::$", "", scope))
            elif words and is_open:
                is_type = words[0] in ("class", "struct", "union", "enum")
                self.read_type(words, inside, scope) if is_type else self.read_other(words, scope)

    def read_type(self, words: list[str], inside: list[Item], scope: str) -> None:
        found = re.match(r"\w+ (?:class )?([\w:]+)(?: <)?(?: final)?(?: : (.*))?", " ".join(words))
        if not found or not inside:
            return
        name = scope + found[1]
        self.declared.add(name)
        self.bases[name] = re.findall(r"detail::[\w:]+|\w+", found[2] or "")
        if words[0] == "enum":
            values = re.findall(r"(?:^\{|,) (\w+)", " ".join(map(str, inside)))
            self.declared.update(f"{name}::{value}" for value in values)
        else:
            self.read(inside, f"{name}::", words[0] != "class")

    def read_other(self, words: list[str], scope: str) -> None:
        if "operator" in words or words[0] in ("static_assert", ",", ":"):
            return
        declarators = re.split(r" [(=]", " ".join(words))[0]
        for name in re.findall(r"([\w:]+)(?= ,|$)", declarators):
            if "::" not in name and not scope.endswith(f"::{name}::"):
                self.declared.add(scope + name)

    def has(self, name: str) -> bool:
        """Whether the name is declared, or its class inherits it."""
        owner, _, member = name.rpartition("::")
        inherited = (f"gantry::{base}::{member}" for base in self.bases.get(owner, []))
        return name in self.declared or any(map(self.has, inherited))


def names_in_code() -> Names:
    names = Names()
    for header in (ROOT / "include").rglob("*.hpp"):
        text = header.read_text(encoding="utf-8")
        names.declared.update(re.findall(r"^ *# *define (\w+)", text, re.MULTILINE))
        code = NOT_CODE.sub(" ", text)
        for body in re.findall(r"GANTRY_DETAIL_BEGIN(.*?)GANTRY_DETAIL_END", code, re.DOTALL):
            tokens = re.findall(r"operator[<>=]+|::|->|[<>]=|<<|\w+|\S", body)
            names.read(nested(re.sub(r"^operator\W+", "operator", t) for t in tokens), "gantry::")
    for script in (ROOT / "cmake/package").rglob("*.cmake"):
        text = script.read_text(encoding="utf-8")
        names.declared.update(re.findall(r"^(?:function|macro)\((gantry\w+)", text, re.MULTILINE))
        # The headers only test these macros; a target defines them for its users.
        names.declared.update(re.findall(r"compile_definitions\(.* PUBLIC (GANTRY_\w+)", text))
    return names


def rows_in_manual(of_python: bool) -> Iterator[tuple[list[str], list[str]]]:
    """A table row gives names in its first cell, and their members in its second."""
    for section in MANUAL.split("\n## "):
        if section.startswith("[`gantry_cuda`]") == of_python:
            for row in re.findall(r"^\| (`.*?)\|(.*?)\|", section, re.MULTILINE):
                owners, members = (re.findall(r"`([^`]+)`", cell) for cell in row)
                yield owners, members


def names_in_manual() -> set[str]:
    names: set[str] = set()
    for owners, members in rows_in_manual(of_python=False):
        for owner in owners:
            name = owner if owner.lower().startswith("gantry_") else f"gantry::{owner}"
            names.update([name, *(f"{name}::{member}" for member in members)])
    return names


def cxx_programs() -> list[str]:
    sources = [path for path in HERE.rglob("*.*") if path.suffix in CXX_SUFFIXES]
    return [source.read_text(encoding="utf-8") for source in sources]


def words_in_programs() -> set[str]:
    """Each word, and each pair of words that `::` joins."""
    code = " ".join(NOT_CODE.sub(" ", program) for program in cxx_programs())
    return {*re.findall(r"\w+", code), *re.findall(r"\b(?=(\w+::\w+))", code)}


def spelling(name: str, listed: set[str]) -> str:
    """A member is used by its own name, and a name in an inner namespace with that namespace."""
    owner, _, last = name.rpartition("::")
    return last if owner in listed or "::" not in owner else name.removeprefix("gantry::")


def differences(public: set[str], listed: set[str], used: set[str]) -> list[str]:
    return [
        *(f"docs/reference/api.md lacks {name}" for name in sorted(public - listed)),
        *(f"gantry has no {name}" for name in sorted(listed - public)),
        *(f"no program here uses {name}" for name in sorted(listed - used)),
    ]


def header_problems() -> list[str]:
    """The headers that a user includes are those at the top. Generated ones name a few more."""
    tops = [*ROOT.glob("include/*.hpp"), *ROOT.glob("include/gantry/*.hpp")]
    listed = set(re.findall(r"`<([\w/]+\.hpp)>`", MANUAL))
    inner = {name for name in listed if (ROOT / "include" / name).is_file()}
    public = inner | {str(path.relative_to(ROOT / "include")) for path in tops}
    used = set(re.findall(r"include[ (]<(.+?)>", " ".join(cxx_programs())))
    return differences(public, listed, used)


def nodes_of(path: Path) -> list[ast.AST]:
    return list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def names_in_package() -> set[str]:
    """What each `__all__` has, the members of those classes, and parameters that have defaults."""
    names = set()
    for prefix, module in [("", "__init__.py"), ("torch.", "torch.py")]:
        for node in nodes_of(PACKAGE / module):
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
                names.update(prefix + name for name in ast.literal_eval(node.value))

    def read(node: ast.AST, scope: str) -> None:
        if isinstance(node, ast.AnnAssign):
            names.add(scope + ast.unparse(node.target))
        elif isinstance(node, ast.ClassDef):
            for member in node.body:
                read(member, f"{node.name}.")
        elif isinstance(node, ast.FunctionDef):
            names.add(scope + node.name)
            optional = node.args.args[len(node.args.args) - len(node.args.defaults) :]
            names.update(
                f"{scope}{node.name}.{one.arg}=" for one in optional + node.args.kwonlyargs
            )

    for module in ("_annotations.py", "_core.pyi", "_installed.py", "_library.py"):
        for node in nodes_of(PACKAGE / module):
            if getattr(node, "name", None) in names:
                read(node, "")
    command = (PACKAGE / "__main__.py").read_text(encoding="utf-8")
    flags = re.findall(r'add_argument\("(--.+?)"', command)
    words = flags + re.findall(r'add_parser\("(.+?)"', command)
    names.update(["python -m gantry_cuda", *(f"python -m gantry_cuda.{word}" for word in words)])
    return {name for name in names if "._" not in name}


def python_problems() -> list[str]:
    listed = set()
    for owners, members in rows_in_manual(of_python=True):
        listed.update(owners, (f"{owner}.{member}" for owner in owners for member in members))
    words = {"python -m gantry_cuda"}
    for program in HERE.glob("*/*.py"):
        for node in nodes_of(program):
            if isinstance(node, ast.keyword):
                words.add(f"{node.arg}=")
            words.update(str(getattr(node, part, "")) for part in ("id", "attr", "value"))
    used = {name for name in listed if name.rpartition(".")[2] in words}
    return differences(names_in_package(), listed, used)


def main() -> int:
    code, listed = names_in_code(), names_in_manual()
    public = {name for name in code.declared if not PRIVATE.search(name)}
    problems = [f"docs/reference/api.md lacks {name}" for name in sorted(public - listed)]
    problems += [f"no header has {name}" for name in sorted(listed) if not code.has(name)]
    used = words_in_programs()
    unused = [name for name in sorted(listed) if spelling(name, listed) not in used]
    problems += [
        f"no program here uses {name}" for name in unused if not USED_BY_BUILDS.search(name)
    ]
    problems += header_problems() + python_problems()
    print("\n".join(problems) or f"{len(listed)} public names")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
