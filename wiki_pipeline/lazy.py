"""Imports that are put off until they are used, so that commands start quickly."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any


def exports(package: str, **modules: str) -> Callable[[str], Any]:
    """A `__getattr__` for the package. Each keyword is a name, and its value the module that defines it or is it."""

    def load(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(f"{package}.{modules[name]}")
        return module if modules[name] == name else getattr(module, name)

    return load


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


@contextmanager
def importing_less() -> Iterator[None]:
    """For a process that only builds: spares it what libraries do at import that a build has no use for."""
    finder = _Lighter()
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


class _Lighter:
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":  # PyArrow loads it if it is installed. The readers that need it have their own process.
            raise ModuleNotFoundError("A build does without pandas.", name=name)
        if name == "lancedb":
            # It declares some 200 models for remote catalogues. Each gets its validator when it is first used.
            import_module("pydantic").BaseModel.model_config["defer_build"] = True
            if sys.version_info < (3, 12) and find_spec("overrides"):
                # This disassembles each class to check its methods. From Python 3.12, LanceDB uses the plain marker.
                vars(import_module("overrides"))["override"] = import_module("typing_extensions").override
