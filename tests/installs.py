"""A stand-in for an install of some packages alone: links to them, and to nothing else."""

import os
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent
TAGGING = (ROOT / "requirements-tagging.txt").read_text().splitlines()[1:]


def _link(line, folder):
    requirement = Requirement(line)
    if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
        return
    found = distribution(requirement.name)
    for name in {file.parts[0] for file in found.files} - {".."}:
        if not (folder / name).exists():
            (folder / name).symlink_to(found.locate_file(name))
    for needed in found.requires or ():
        _link(needed, folder)


def variables_with_only(requirements, folder):
    """The environment in which `python -S` can import only these packages."""
    folder.mkdir()
    for line in requirements:
        _link(line, folder)
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(folder)])}


def command_with_only(requirements, folder):
    """Gives a function that runs `sensebeam ...` where only these packages can be imported."""
    variables = variables_with_only(requirements, folder)

    def run(*arguments):
        command = [sys.executable, "-S", "-c", "from sensebeam.cli import main; main()"]
        command += map(str, arguments)
        return subprocess.run(command, env=variables, capture_output=True, text=True)

    return run
