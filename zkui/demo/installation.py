"""Where this machine keeps Java and ZooKeeper."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

from zkui.errors import ZkuiError

DEBIAN_JARS = Path("/usr/share/java")
HOMEBREW_PREFIXES = (Path("/opt/homebrew"), Path("/usr/local"))

_HOW_TO_INSTALL = (
    "Install it with `apt-get install zookeeper` on Debian or `brew install zookeeper` on macOS"
)


class NotInstalled(ZkuiError):
    """Java or ZooKeeper is missing. Only local servers need them; connecting never does."""


def find_classpath() -> str:
    if chosen := os.environ.get("ZKUI_ZOOKEEPER_CLASSPATH"):
        return chosen
    if (DEBIAN_JARS / "zookeeper.jar").exists():
        # The manifest of zookeeper.jar names the rest, but neither TLS's codec nor a logger.
        names = ("zookeeper.jar", "netty-codec.jar", "slf4j-simple.jar")
        return os.pathsep.join(str(DEBIAN_JARS / name) for name in names)
    for prefix in HOMEBREW_PREFIXES:
        if jars := sorted(prefix.glob("opt/zookeeper/libexec/**/*.jar")):
            return os.pathsep.join(map(str, jars))
    raise NotInstalled(
        f"A local server needs ZooKeeper, which was not found. {_HOW_TO_INSTALL}, "
        "or set ZKUI_ZOOKEEPER_CLASSPATH to the jars of a release, as in 'zookeeper/lib/*'."
    )


@functools.cache
def release_of(classpath: str) -> tuple[int, int]:
    """The major and minor version of the ZooKeeper in a class path, as in (3, 8)."""
    command = [find_java(), "-XX:-UsePerfData", "-cp", classpath, "org.apache.zookeeper.Version"]
    printed = subprocess.run(command, capture_output=True, check=False).stdout
    if not (match := re.search(rb"^(\d+)\.(\d+)\.", printed, re.MULTILINE)):
        raise NotInstalled(f"Java finds no ZooKeeper in the class path {classpath}.")
    return int(match[1]), int(match[2])


def find_java() -> str:
    # Homebrew keeps its Java off the PATH, where macOS has a stub that only prints advice.
    homes = [os.environ.get("JAVA_HOME"), *(prefix / "opt/openjdk" for prefix in HOMEBREW_PREFIXES)]
    for candidate in [*(f"{home}/bin/java" for home in homes if home), "java"]:
        if java := shutil.which(candidate):
            return java
    raise NotInstalled(
        "A local server needs Java, which was not found. It comes with ZooKeeper's package. "
        f"{_HOW_TO_INSTALL}, or set JAVA_HOME."
    )
