import os
import subprocess
import sys
from pathlib import Path

TESTS = """
import pytest

@pytest.mark.since("99.0")
def test_too_new(): pass

@pytest.mark.skipif(True, reason="no such tool")
def test_marked(): pass

def test_called(): pytest.skip("no such tool")

@pytest.mark.xfail
def test_expected(): assert False
"""


def test_with_the_switch_only_an_old_server_excuses_a_skip(tmp_path):
    (tmp_path / "test_a.py").write_text(TESTS)
    (tmp_path / "test_b.py").write_text("import pytest; pytest.importorskip('no_such_module')")
    options = "-q", "-p", "tests.conftest", "--continue-on-collection-errors"
    result = subprocess.run(
        [sys.executable, "-m", "pytest", *options],
        cwd=tmp_path,
        env={**os.environ, "ZKUI_NO_SKIPS": "1", "PYTHONPATH": str(Path(__file__).parents[1])},
        capture_output=True,
        text=True,
    )
    assert "2 failed, 1 skipped" in result.stdout
    assert "2 errors" in result.stdout
    assert "may not be skipped. Skipped: no such tool" in result.stdout
