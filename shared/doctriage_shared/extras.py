"""What to install for a feature whose packages are optional."""

import shlex
import sys


def how_to_install(extra: str) -> str:
    """The command names the extra's own packages, as doctriage is on no package index."""
    from importlib.metadata import requires

    declared = (line.partition(";") for line in requires("doctriage") or ())
    packages = [package.strip() for package, _, marker in declared if extra in shlex.split(marker)]
    command = shlex.join([sys.executable, "-m", "pip", "install", *packages])
    return f"install doctriage[{extra}], with: {command}"
