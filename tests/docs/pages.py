"""The README and the manual, taken apart."""

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

PROJECT = Path(__file__).parents[2]
MANUAL = sorted(str(page.relative_to(PROJECT)) for page in PROJECT.glob("docs/**/*.md"))
PAGES = ["README.md", "CHANGELOG.md", *MANUAL]


class Example(NamedTuple):
    command: str
    status: int = 0
    output: str | None = None
    """Only a `console` block shows it."""


def tokens(page, kind):
    parsed = MarkdownIt().enable("table").parse((PROJECT / page).read_text("utf-8"))
    return [t for top in parsed for t in (top, *(top.children or ())) if t.type == kind]


def code_spans(page):
    return [token.content for token in tokens(page, "code_inline")]


def links(page):
    return [
        token.attrs.get("href") or token.attrs["src"]
        for token in (*tokens(page, "link_open"), *tokens(page, "image"))
    ]


def anchors(page):
    """As GitHub and GitLab derive them from the headings."""
    lines = (PROJECT / page).read_text("utf-8").splitlines()
    titles = (lines[token.map[0]].lstrip("# ") for token in tokens(page, "heading_open"))
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def examples_in(block):
    """Of a `sh` or `console` block. A command succeeds, unless a comment says `# exits N`."""
    if block.info == "console":
        found = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.content, re.M)
    else:
        assert block.info == "sh", f"no test knows how to run a block of '{block.info}'"
        commands = re.findall(r".*<<'END'\n(?:.*\n)*?END|.+", block.content)
        found = [(command, None) for command in commands]
    assert found, block.content
    for command, output in found:
        status = re.search(r" # exits (\d+)", command)
        yield Example(re.sub(r" +# .*", "", command), int(status[1]) if status else 0, output)
