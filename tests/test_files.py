import os

import pytest

from zkui.errors import InputError, ZkuiError
from zkui.files import atomic_write, decode_text


def test_an_interrupted_write_leaves_the_old_file_and_no_draft(tmp_path):
    file = tmp_path / "a"
    file.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(file) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert file.read_text() == "old"
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(("name", "cause"), [("absent/a", "No such file"), (".", "directory")])
def test_a_failure_names_its_cause(tmp_path, name, cause):
    with pytest.raises(ZkuiError, match=f"Cannot write .*{cause}"), atomic_write(tmp_path / name):
        pass


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with atomic_write(pipe) as stream:
            stream.write(b"data")
        assert reader.read() == b"data"
    assert pipe.is_fifo()


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"], ids=["plain", "bom"])
def test_a_byte_that_is_not_utf8_is_blamed_on_its_own_line(mark):
    with pytest.raises(InputError, match="line 2: not UTF-8"):
        decode_text(mark + b"a: 1\n\xe9: 2\n", "file")
