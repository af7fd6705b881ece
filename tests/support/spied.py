"""Runs zkui with its children's arguments logged to $CHILDREN, and a bug where $CRASH says."""

import os
import sys
import threading
from pathlib import Path

from zkui.__main__ import main
from zkui.connections.client import Client


def log_children(event, arguments):
    if event in ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system"):
        with Path(os.environ["CHILDREN"]).open("a") as log:
            print(arguments[:2], file=log)


def crash(*_, **__):
    """With the password in a variable, in the message and in the message of the cause."""
    password = os.environ["SENTINEL"]
    raise RuntimeError(password) from ValueError(password)


def crash_in_a_thread(client):
    thread = threading.Thread(target=crash)
    thread.start()
    thread.join()


sys.addaudithook(log_children)
if os.environ.get("CRASH") == "thread":
    Client.close = crash_in_a_thread
elif os.environ.get("CRASH") == "browser":
    from zkui.screens.browser import Browser

    Browser.compose = crash
elif name := os.environ.get("CRASH"):
    setattr(Client, name, crash)
main()
