"""Servers whose `mntr` is written as the Prometheus provider writes it."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.servers import Server
from zkui.demo.installation import find_classpath

SOURCE = Path(__file__).parents[1] / "fixtures" / "DoublesProvider.java"


def server_with_doubles(folder):
    """Compile the provider into this folder. Returns a function with the arguments of `Server`."""
    if not shutil.which("javac"):
        pytest.skip("It needs javac.")
    subprocess.run(["javac", "-cp", find_classpath(), "-d", folder, SOURCE], check=True)

    def make_server(settings=None, *arguments, **options):
        settings = {**(settings or {}), "metricsProvider.className": SOURCE.stem}
        return Server(settings, *arguments, classpath=f"{find_classpath()}:{folder}", **options)

    return make_server
