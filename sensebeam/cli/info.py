import json
from typing import Any

import click

from sensebeam.cli.options.common import home_option, json_option, lexicon_options

_UNREADABLE: dict[str, Any] = {"fingerprint": None, "counts": {}, "sources": []}


@click.command()
@json_option
@lexicon_options
@home_option
def command(as_json: bool, home: Any) -> None:
    """Show what is built, from which sources, under which licences."""
    from sensebeam.display import aligned

    problems = {name: home.problem(name) for name in home.names()}
    parts: dict[str, dict[str, Any]] = {
        name: (home.manifest(name) or _UNREADABLE) | {"problem": problem and str(problem)}
        for name, problem in problems.items()
    }
    if as_json:
        click.echo(json.dumps({"home": str(home.path), "parts": parts}, indent=2))
        return
    if not parts:
        home.open("lexicon")  # says that nothing is built, and what to run
    rows = [
        (name, _state(name, problems[name], home), part["fingerprint"], _counts(part))
        for name, part in parts.items()
    ]
    users: dict[tuple[str, str], list[str]] = {}
    for name, part in parts.items():
        for source in part["sources"]:
            users.setdefault((source["name"], source["licence"]), []).append(name)
    click.echo(f"Home: {home.path}\n")
    if others := home.lexicons():
        click.echo(f"Further lexicons, for --lexicon: {', '.join(others)}\n")
    click.echo(aligned(("part", "state", "fingerprint", "counts"), rows) + "\n")
    sources = [(*source, ", ".join(dict.fromkeys(names))) for source, names in users.items()]
    click.echo(aligned(("source", "licence", "read by"), sources))
    if found := dict.fromkeys(filter(None, problems.values())):
        click.echo("".join(f"\nThe home {problem}." for problem in found))
        packed = any(home.is_packed(name) for name in problems if problems[name])
        click.echo(f"Run `sensebeam setup{' --from PACK' * packed}`.")


def _state(name: str, problem: Any, home: Any) -> str:
    if problem is None:
        return "from a pack" if home.is_packed(name) else "current"
    return problem.state if problem.part == name else "stale"


def _counts(manifest: dict[str, Any]) -> str:
    counts = manifest["counts"].items()
    return ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in counts if isinstance(n, int))
