"""The manual's examples run, its links lead somewhere, and imports point down."""

import ast
import inspect
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

from sensebeam.options import METHODS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
UNIFIED = """<corpus><text id="d"><sentence id="d.s"><wf lemma="dog" pos="NOUN">Dogs</wf>
<instance id="d.s.t" lemma="bark" pos="VERB">bark</instance></sentence></text></corpus>"""
FOLDERS = ["sensebeam", "resources", "transforms", "pipelines"]
# From the top down. Below them is the library: all the rest of the package.
LAYERS = ["cli", "server", "explore", "research", "pipelines", "transforms", "resources"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def run(command, home, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"SENSEBEAM_HOME": str(home.path), "PATH": path}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_examples_run(home, tmp_path):
    script = "\n".join(blocks(ROOT / "docs" / "guide.md", "sh"))
    assert "heron%1:05:00::" in run(["bash", "-ec", script], home, tmp_path)
    (tmp_path / "ALL.data.xml").write_text(UNIFIED)
    (tmp_path / "ALL.gold.key.txt").write_text("d.s.t bark%2:32:00::\n")
    code = "\n".join(block for page in PAGES for block in blocks(page, "python"))
    assert "bank%1:17:01::" in run([sys.executable, "-c", code], home, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_modules_exist(page):
    text = page.read_text()
    links = [page.parent / link for link in re.findall(r"\]\((?!http|#)([^)#]+)", text)]
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", text):
        headings = re.findall("(?m)^#+ (.*)", (page.parent / (name or page.name)).read_text())
        assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
    modules = re.findall(rf"`((?:{'|'.join(FOLDERS)})/[a-z_/]+(?:\.py)?)`", text)
    modules += [f"benchmarks/{name}.py" for name in re.findall(r"-m benchmarks\.(\w+)", text)]
    assert [path for path in (*links, *map(ROOT.joinpath, modules)) if not path.exists()] == []


def source_modules():
    """Each module's name within the package, and its syntax tree."""
    for top in FOLDERS:
        for folder, _, names in os.walk(ROOT / top):  # which follows no link
            for path in (Path(folder, name) for name in names if name.endswith(".py")):
                name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
                yield name.removeprefix("sensebeam."), ast.parse(path.read_text())


def test_imports_point_down():
    upward, modules = [], list(source_modules())
    for name, tree in modules:
        layer = name.split(".")[0]
        above = LAYERS[: LAYERS.index(layer)] if layer in LAYERS else LAYERS
        forbidden = [f"sensebeam.{each}." for each in above]
        forbidden += ["apache_beam."] * ("transforms" in above)
        upward += [
            (name, imported)
            for node in ast.walk(tree)
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
            if (imported := f"{getattr(node, 'module', '')}.{alias.name}.".lstrip("."))
            if imported.startswith(tuple(forbidden))
        ]
    assert len(modules) > 100
    assert upward == []


def test_nothing_outside_a_methods_folder_compares_with_its_name():
    compared = [
        (name, node.value)
        for name, tree in source_modules()
        for comparison in ast.walk(tree)
        if isinstance(comparison, ast.Compare) and not name.startswith("methods.")
        for node in ast.walk(comparison)
        if isinstance(node, ast.Constant) and node.value in METHODS
    ]
    assert compared == []


def private_uses_of_beam(tree):
    """In a module that imports Beam: any private name but its own, and what Beam calls internal."""
    nodes, imported = list(ast.walk(tree)), {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".")
                if name.startswith("apache_beam"):
                    imported[alias.asname or alias.name] = name
    stored = (n for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store))
    own = {node.attr for node in stored if ast.unparse(node.value) == "self"}
    own |= {"_asdict", *(node.name for node in nodes if isinstance(node, ast.FunctionDef))}
    used, found = set(imported.values()), set()
    for node in nodes if imported else ():
        if isinstance(node, ast.Attribute):
            first, _, rest = ast.unparse(node).partition(".")
            if re.match("_[^_]", node.attr) and node.attr not in own:
                found.add(node.attr)
            elif first in imported and re.fullmatch(r"[\w.]+", rest):
                used.add(f"{imported[first]}.{rest}")
    for name in used:
        if re.search(r"\.(_|internal\b|runners\.(worker|common)\b)", name):
            found.add(name)
        elif not inspect.ismodule(value := pkgutil.resolve_name(name)):
            found.update([name] * ("internal use only" in (value.__doc__ or "").lower()))
    return sorted(found)


def test_only_public_interfaces_of_beam_are_used():
    code = "import apache_beam as b\nb.runners.create_runner().x._inputs, b.Map"
    expected = ["_inputs", "apache_beam.runners.create_runner"]
    assert private_uses_of_beam(ast.parse(code)) == expected
    found = {name: private_uses_of_beam(tree) for name, tree in source_modules()}
    assert {name: uses for name, uses in found.items() if uses} == {}
