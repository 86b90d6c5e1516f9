"""Draws the README's chart from docs/internals/measurements.md, so that the figures stand once."""

import argparse
import sys
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"

# A panel's title, its section of the page, and the rows that it shows. Each row's first figure is
# in nanoseconds.
PANELS = [
    (
        "From C++",
        "A launch",
        ["`<<<>>>`", "gantry, raw pointers", "gantry, views"],
    ),
    (
        "100 tiny kernels, end to end",
        "Replay",
        ["`<<<>>>`", "gantry's replay, every argument changes"],
    ),
    (
        "From Python",
        "Python",
        ["ctypes", "Triton", "`torch.add`", "CuPy", "apache-tvm-ffi", "gantry, on torch tensors"],
    ),
]
WIDTH, LEFT, LONGEST, LINE = 720, 290, 360, 22


def nanoseconds(page: str, section: str, row: str) -> float:
    """The first figure of the section's first row whose name begins with `row`."""
    lines = page.split(f"\n## {section} (")[1].split("\n## ")[0].splitlines()
    return float(next(line for line in lines if line.startswith(f"| {row}")).split("|")[2])


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(words.replace("`", ""))}</text>'


def draw(page: str) -> str:
    panels = [
        (title, [(row, nanoseconds(page, section, row)) for row in rows])
        for title, section, rows in PANELS
    ]
    scale = LONGEST / max(time for _, bars in panels for _, time in bars)
    y = LINE
    parts = [text(12, y, "Microseconds per launch on an H200; shorter is better")]
    for title, bars in panels:
        y += LINE + 8
        parts.append(text(12, y, title, ' font-weight="bold"'))
        for name, time in bars:
            y += LINE
            colour = "#1a7f37" if name.startswith("gantry") else "#8c959f"
            parts += [
                text(LEFT - 8, y, name, ' text-anchor="end"'),
                f'<rect x="{LEFT}" y="{y - 13}" width="{time * scale:.0f}" height="16" '
                f'fill="{colour}"/>',
                text(LEFT + time * scale + 6, y, f"{time / 1000:.2f}"),
            ]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + LINE}" '
        'font-family="sans-serif" font-size="13">\n<rect width="100%" height="100%" fill="white"/>'
    )
    return "\n".join([opening, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the chart is out of date")
    chart = DOCS / "cost.svg"
    drawn = draw((DOCS / "internals/measurements.md").read_text(encoding="utf-8"))
    if not parser.parse_args().check:
        chart.write_text(drawn, encoding="utf-8")
    elif chart.read_text(encoding="utf-8") != drawn:
        sys.exit("docs/cost.svg is out of date; run tests/bench/chart.py")


if __name__ == "__main__":
    main()
