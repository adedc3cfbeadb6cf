from typing import Any

import click

from sensebeam.cli.options.common import home_option, json_option, print_result


@click.command()
@click.argument("verb", nargs=-1, required=True)
@click.option("--probabilities", is_flag=True, help="Show P(sense | verb, frame), not counts.")
@json_option
@home_option
def command(verb: tuple[str, ...], probabilities: bool, as_json: bool, home: Any) -> None:
    """Show how often each sense of a verb takes each frame."""
    from sensebeam.display import aligned, shortened
    from sensebeam.frames import FRAME_NAMES
    from sensebeam.frames.model import FrameModel
    from sensebeam.frames.profile import verb_profile
    from sensebeam.wordnet.lexicon import Lexicon

    lexicon = Lexicon(home)
    senses = verb_profile(" ".join(verb), lexicon, FrameModel.open(home, lexicon))
    totals = {name: sum(sense["counts"][name] for sense in senses) for name in FRAME_NAMES}
    frames = sorted(FRAME_NAMES, key=lambda name: -totals[name])
    frames = [name for name in frames if totals[name] or probabilities]
    rows = []
    for sense in senses:
        shares, counts = sense["probabilities"], sense["counts"]
        cells = [f"{shares[name]:.2f}" if probabilities else counts[name] for name in frames]
        rows.append(
            [sense["sense_key"], *cells, sum(counts.values()), shortened(sense["gloss"], 40)]
        )
    print_result(senses, as_json, aligned(["sense", *frames, "total", "gloss"], rows))
