"""Imports that are put off until they are used, so that commands start quickly."""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from threading import Thread
from typing import Any


def import_meanwhile(module: str) -> None:
    Thread(target=import_module, args=[module]).start()


def defer(package: str) -> None:
    """Lets another project's package give its modules without running its `__init__`, until a name of that is used."""
    if package in sys.modules or not (spec := find_spec(package)) or not (loader := spec.loader):
        return
    module = sys.modules[package] = module_from_spec(spec)

    def load(name: str) -> Any:
        del vars(module)["__getattr__"]
        loader.exec_module(module)
        return getattr(module, name)

    vars(module)["__getattr__"] = load
