"""Prints the C++ snippets of Markdown pages as one source: snippets.py CONTEXT PAGE...

A snippet may mix declarations with statements, which are moved into a function. It sees the
declarations of its page's earlier snippets, and the namespace page_<name> of the header CONTEXT,
if that is not empty.
"""

import re
import sys
from pathlib import Path

FENCE = re.compile(r"(?ms)^[ \t]*(```+|~~~+)[ \t]*(\S*)[^\n]*\n(.*?)^[ \t]*\1[ \t]*$")
OTHER_LANGUAGES = {"c", "cmake", "console", "json", "mermaid", "python", "sh", "text", "toml"}
NOT_CODE = re.compile(r"//.*|'(?:\\.|[^'\\])'|\"(?:\\.|[^\"\\])*\"")
DECLARATION = re.compile(
    r"(template|using|struct|class|enum|namespace|extern|__global__|__device__)\b"
    r"|[A-Z][A-Z0-9]*_[A-Z0-9_]+\("  # a macro
    r"|(?!if\b|else\b|for\b|while\b|try\b|do\b|switch\b)[\w:<>*& ]+ [*&]?\w+\([^;]*\)[\w ]*\{"
)


def snippets_of(page):
    """The number of each snippet's first line, and its lines."""
    text = page.read_text(encoding="utf-8-sig")
    for block in FENCE.finditer(text):
        number = text.count("\n", 0, block.start(3)) + 1
        if block[2] == "cpp":
            yield number, block[3].splitlines()
        elif block[2] not in OTHER_LANGUAGES:
            known = ", ".join(sorted(OTHER_LANGUAGES))
            sys.exit(f"{page}:{number}: mark this block as cpp, or as one of {known}")


def pieces_of(page, first, lines):
    """Each include, declaration or statement: its code alone, and its text with its place."""
    code, text = "", ""
    for number, line in enumerate(lines, first):
        text += f'#line {number} "{page}"\n{line}\n'
        code = f"{code} {NOT_CODE.sub('', line)}".strip()
        is_closed = sum(map(code.count, "({")) == sum(map(code.count, ")}"))
        if code.startswith("#") or (is_closed and code.endswith((";", "}"))):
            yield code, text
            code, text = "", ""
    yield code, text


def source_of(context, pages):
    includes, body = [], []
    for page in pages:
        scope = "page_" + re.sub(r"\W", "_", page.stem.lower())
        for first, lines in snippets_of(page):
            declarations, statements = "", ""
            for code, text in pieces_of(page, first, lines):
                if code.startswith("#include"):
                    includes.append(text)
                elif DECLARATION.match(code):
                    declarations += text
                else:
                    statements += text
            # The library's traits can be specialised only from the global namespace.
            if re.search(r"struct gantry::", declarations):
                body.append(declarations)
                declarations = ""
            scope += f"::line_{first}"
            body.append(f"namespace {scope} {{\n{declarations}void run() {{\n{statements}}}\n}}\n")
    if context:
        includes.append(f'#include "{context}"\n')
    return "".join(includes + body)


if __name__ == "__main__":
    sys.stdout.buffer.write(source_of(sys.argv[1], map(Path, sys.argv[2:])).encode())
