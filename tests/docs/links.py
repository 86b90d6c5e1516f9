"""Checks that each link of the README and the manual leads somewhere: links.py ROOT"""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
pages = [root / "README.md", *sorted(root.glob("docs/**/*.md"))]


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8-sig"))


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose_of(page))
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


problems, reached = [], set()
for page in pages:
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose_of(page)):
        target = (page.parent / path).resolve() if path else page
        reached.add(target)
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            problems.append(f"{page}: nothing is at {path}#{anchor}")
problems += [f"no link leads to {page}" for page in pages[1:] if page.resolve() not in reached]
sys.exit("\n".join(problems) or None)
