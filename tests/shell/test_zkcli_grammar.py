"""Properties of the splitting of lines and the parsing of words."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from zkui.shell import table, words
from zkui.shell.error_lines import zkcli_line
from zkui.shell.grammar import UsageError
from zkui.znodes import paths

texts = st.text(" \t\"'\\#$|-=/asvé\u00a0", max_size=12)


@given(st.lists(texts), st.text(" \t", min_size=1))
def test_quoted_words_split_back(items, gap):
    spellings = [words.quote(item) for item in items]
    assume(None not in spellings)
    assert words.split(gap.join(["set", *spellings])) == ["set", *items]


@given(texts)
def test_words_are_located_where_they_stand(text):
    line = f"set {text}"
    located = words.locate(line)
    assert [word.text for word in located] == words.split(line)
    for text, start, end in located:
        assert line[start:end] in (text, f'"{text}"', f"'{text}'")


@given(st.permutations([["-s"], ["-v", "3"], ["--yes"], ["/a"], ["-1"]]))
def test_flags_may_stand_anywhere(groups):
    arguments = table.require("set").parse([word for group in groups for word in group])
    assert arguments.flags == {"-s": [""], "-v": ["3"], "--yes": [""]}
    assert arguments.words == [word for word, *_ in groups if word in ("/a", "-1")]


@given(texts)
def test_after_two_dashes_anything_is_data(text):
    assert table.require("set").parse(["/a", "--", text]) == (["/a", text], {})


@given(st.data(), st.lists(texts, max_size=5))
def test_any_words_parse_or_are_refused(data, items):
    command = data.draw(st.sampled_from(table.everything()))
    try:
        arguments = command.parse(items)
    except UsageError as error:
        line = zkcli_line(error) or str(error)
    else:
        assert arguments.flags.keys() <= command.flags.keys()
        assert len(arguments.words) >= sum(not p.optional for p in command.parameters)
        return
    assert line


@given(st.text("/.a\0\x7f😀", max_size=8))
def test_every_invalid_path_has_a_line_of_zkclis(path):
    try:
        paths.check(path)
    except paths.PathError as error:
        line = zkcli_line(error)
    else:
        return
    assert line.startswith(("Path ", "Invalid path string "))


@pytest.mark.parametrize("command", table.everything(), ids=lambda command: command.name)
def test_no_command_is_taken_for_a_profile(command):
    assert command.name in table.COMMANDS
