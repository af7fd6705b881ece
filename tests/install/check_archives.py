"""What the sdist and the wheel in $ZKUI_DIST hold. scripts/check-install runs this."""

import os
import tarfile
import zipfile
from pathlib import Path

PROJECT = Path(__file__).parents[2]
DIST = Path(os.environ["ZKUI_DIST"])


def test_the_wheel_holds_the_whole_package_and_its_licence():
    (wheel,) = DIST.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    metadata = {name for name in names if ".dist-info/" in name}
    assert names - metadata == {
        file.relative_to(PROJECT).as_posix()
        for file in (PROJECT / "zkui").rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert any(name.endswith("/licenses/LICENSE") for name in metadata)


def test_the_sdist_holds_the_project_and_nothing_of_this_machine():
    (sdist,) = DIST.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        paths = [Path(name).parts[1:] for name in archive.getnames()]
    assert {parts[0] for parts in paths} == {
        *("zkui", "docs", "tests", "benchmarks", "scripts"),
        *("README.md", "CHANGELOG.md", "LICENSE"),
        *("pyproject.toml", "constraints.txt", "PKG-INFO", ".gitignore"),
    }
    assert not [parts for parts in paths if any(p.startswith((".", "__pyc")) for p in parts[1:])]
