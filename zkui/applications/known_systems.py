"""Every system in `systems/`, so that a new one needs only its file."""

import importlib
import pkgutil

from zkui.applications import systems
from zkui.applications.system import System

SYSTEMS: list[System] = [
    importlib.import_module(module.name).SYSTEM
    for module in pkgutil.iter_modules(systems.__path__, f"{systems.__name__}.")
]
