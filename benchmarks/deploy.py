"""A pack's size, and the way from an empty venv to a first tag, as docs/deploy.md gives it."""

import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from benchmarks.measure import print_table
from sensebeam.cli.options.common import home_option
from sensebeam.home import Home
from sensebeam.methods import DEFAULT_METHOD
from sensebeam.pipelines.make_pack import make_pack

ROOT = Path(__file__).parent.parent


def megabytes(folder: Path) -> float:
    """On disk, in millions of bytes."""
    return sum(path.lstat().st_blocks for path in folder.rglob("*")) * 512 / 1e6


def copy_checkout(folder: Path) -> None:
    """Tracked files alone, so that no kernel is compiled already."""
    for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name, follow_symlinks=False)


def seconds(script: str, folder: Path, variables: dict[str, str]) -> tuple[float, float]:
    """Wall and CPU."""

    def clocks() -> tuple[float, float]:
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    wall, cpu = clocks()
    subprocess.check_call(["sh", "-ec", script], cwd=folder, env=variables, stdout=sys.stderr)
    return clocks()[0] - wall, clocks()[1] - cpu


@click.command(help=__doc__)
@home_option
def main(home: Home) -> None:
    manual = (ROOT / "docs" / "deploy.md").read_text()
    [install] = re.findall(r"```\n(pip install .*?requirements-tagging.*?)```", manual, re.DOTALL)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        venv, installed, pack = folder / "venv", folder / "home", folder / "default.pack"
        make_pack(home, str(pack), [DEFAULT_METHOD])
        copy_checkout(folder / "checkout")
        variables = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "NUMBA"))}
        variables |= {"PATH": f"{venv}/bin:{os.environ['PATH']}", "SENSEBEAM_HOME": str(installed)}
        variables["PIP_NO_CACHE_DIR"] = "1"
        subprocess.check_call([sys.executable, "-m", "venv", venv])
        empty = megabytes(venv)
        steps = (
            f"cd checkout\n{install}",
            "sensebeam setup --from default.pack",
            "sensebeam tag 'We fished from the muddy bank.' | grep bank%",
        )
        walls, cpus = zip(*(seconds(step, folder, variables) for step in steps), strict=True)
        sizes = [pack.stat().st_size / 1e6, megabytes(installed), megabytes(venv) - empty, empty]
    print_table(("MB: pack", "Unpacked", "Packages and kernels", "Empty venv"), [sizes])
    print_table(("Seconds: pip", "setup", "tag", "All", "CPU"), [(*walls, sum(walls), sum(cpus))])


if __name__ == "__main__":
    main()
