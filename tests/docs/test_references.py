"""What the docs point at exists, and what exists is in the docs."""

import os
import re
from pathlib import Path

import pytest

from tests.docs.pages import MANUAL, PAGES, PROJECT, anchors, code_spans, links
from tests.docs.parsing import parse
from zkui.cli.table import ZKUI
from zkui.connections.profile import Kerberos, Ssh, Tls
from zkui.connections.profiles.names import PROFILE_KEYS
from zkui.screens.keys import KEYS
from zkui.shell import table

ARCHITECTURE = "docs/architecture.md"


def documented(*names):
    """The code spans on the task pages and the reference pages with these names."""
    pages = (page for page in MANUAL if Path(page).stem in names)
    return {span for page in pages for span in code_spans(page)}


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_resolve(page):
    if page != "CHANGELOG.md":  # Its releases repeat their headings.
        assert len(set(anchors(page))) == len(anchors(page)), "two headings share an anchor"
    for link in links(page):
        file, _, anchor = link.partition("#")
        target = os.path.normpath((PROJECT / page).parent / file) if file else page
        assert (PROJECT / target).is_file(), link
        assert not anchor or anchors(target).count(anchor) == 1, link


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - set(links("README.md")) == {"README.md"}


def test_the_pages_that_the_code_names_exist():
    for folder in "zkui", "tests", "benchmarks":
        for file in (PROJECT / folder).rglob("*.py"):
            for page in re.findall(r"docs/[\w/-]+\.md", file.read_text("utf-8")):
                assert page in PAGES, file


@pytest.mark.parametrize("page", PAGES)
def test_the_files_that_a_page_names_exist(page):
    for span in code_spans(page):
        if path := re.match(r"(zkui|tests|scripts|benchmarks)/[\w/.-]*", span):
            assert (PROJECT / path[0]).exists(), span


def test_the_files_that_the_architecture_names_exist():
    named = [span for span in code_spans(ARCHITECTURE) if re.fullmatch(r"[\w/.]+(\.py|/)", span)]
    assert named
    folders = PROJECT / "zkui", PROJECT
    assert [name for name in named if not any((each / name).exists() for each in folders)] == []


def test_the_architecture_names_every_package():
    packages = {f"{file.parent.name}/" for file in PROJECT.glob("zkui/*/__init__.py")}
    assert packages - set(code_spans(ARCHITECTURE)) == set()


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_running_text_parse(page):
    for span in code_spans(page):
        line = re.split(r" [|<] ", span)[0]
        # Two words only name a command, as does a request for help.
        if re.match(r"zkui \S+ ", line) and not line.endswith("--help"):
            try:
                parse(line)
            except Exception as error:
                if not str(error).startswith("Missing argument"):
                    raise AssertionError(span) from error


def test_every_command_is_documented():
    commands = ZKUI.commands()
    text = "".join((PROJECT / page).read_text("utf-8") for page in PAGES)
    assert [name for name in commands if f"zkui {name}" not in text] == []
    assert commands["profile"].commands().keys() - documented("profiles") == set()


def test_every_shell_command_is_documented():
    first_words = {span.split()[0] for span in documented("shell", "admin")}
    assert {command.name for command in table.everything()} - first_words == set()


def test_every_profile_key_is_documented():
    passwords = ("password", "password_env", "password_command")
    keys = {*PROFILE_KEYS, *Tls._fields, *Kerberos._fields, *Ssh._fields, *passwords}
    assert keys - documented("profiles", "security") == set()


def test_every_browser_key_is_documented():
    assert {sign for key in KEYS for sign in key.shown.split()} - documented("browser") == set()
