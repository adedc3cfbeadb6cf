"""No command replaces a file that it did not write unless told to, and none replaces its input."""

import os
import shutil
from pathlib import Path

import pytest

from tests.tagged_outputs import TEXTS

UNIFIED = """<corpus><text id="d"><sentence id="d.s">
<instance id="d.s.t" lemma="bank" pos="NOUN">bank</instance></sentence></text></corpus>"""
FILES = {
    "texts/a.txt": TEXTS[0],
    "b.txt": TEXTS[1],
    "list.csv": "synset\n02084071-n\n",
    "set.data.xml": UNIFIED,
    "set.gold.key.txt": "d.s.t bank%1:17:01::\n",
    "theirs.key": "d.s.t bank%1:04:00::\n",
    "thesis.docx": "Years of work",
    "erg/proposals.tdl": 'dog := n_-_c_le & [ STEM < "dog" > ].\n',
}
COMMANDS = {
    "report": ("report out --output", ["texts/a.txt", "b.txt"]),
    "map": ("map list.csv --from 3.0 --output", ["list.csv"]),
    "evaluate": (
        "evaluate set.data.xml --compare theirs.key --answers",
        ["set.data.xml", "set.gold.key.txt", "theirs.key"],
    ),
}


@pytest.fixture(scope="module")
def prepared(cli, home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("destinations")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    inputs = [folder / "texts", folder / "b*.txt"]
    cli("tag-corpus", *inputs, "-o", folder / "out", "--workers", 1, "--home", home.path)
    return folder


@pytest.fixture
def run(cli, home, prepared, monkeypatch):
    monkeypatch.chdir(prepared)
    yield lambda line: cli(*line.split(), "--home", home.path)
    found = {name: Path(name).read_text() for name in FILES}
    for name, text in FILES.items():
        Path(name).write_text(text)
    assert found == FILES


@pytest.mark.parametrize("command", COMMANDS)
def test_an_input_is_never_replaced(run, command, tmp_path):
    line, inputs = COMMANDS[command]
    for number, name in enumerate(inputs):
        soft, hard = tmp_path / f"soft{number}", tmp_path / f"hard{number}"
        soft.symlink_to(Path(name).absolute())
        os.link(name, hard)
        for destination in (name, soft, hard):
            assert "is an input" in run(f"{line} {destination} --overwrite").stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_a_strangers_file_is_replaced_only_when_asked(run, command, tmp_path):
    line, _ = COMMANDS[command]
    refused = run(f"{line} thesis.docx")
    assert refused.exit_code == 1 and "--overwrite" in refused.stderr
    copy = Path(shutil.copy("thesis.docx", tmp_path))
    assert run(f"{line} {copy} --overwrite").exit_code == 0
    assert copy.read_text() != FILES["thesis.docx"]


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("report out -o", "report out out -o", "texts/page.html"),
        *(
            ("map list.csv --from 3.0 --output", "map dog#n#1 --from 3.0 --output", f"new.{ending}")
            for ending in ("csv", "tsv", "parquet")
        ),
    ],
)
def test_a_command_replaces_its_own_earlier_output(run, first, second, name):
    assert run(f"{first} {name}").exit_code == 0
    before = Path(name).read_bytes()
    assert run(f"{second} {name}").exit_code == 0
    assert Path(name).read_bytes() != before
    Path(name).unlink()


def test_the_same_answers_can_be_written_again(run, tmp_path):
    for _ in range(2):
        assert run(f"evaluate set.data.xml --answers {tmp_path}/new/key").exit_code == 0
    assert "--overwrite" in run("evaluate set.data.xml --answers theirs.key").stderr


def test_a_lexicon_is_not_replaced_by_its_proposals(run):
    result = run("research map-erg erg/proposals.tdl --output erg --overwrite")
    assert "is an input" in result.stderr


def test_a_models_clue_file_is_not_replaced_by_training_on_it(run, tmp_path):
    rows = [f"The bank {word} it,bank,{word}" for word in ("lent", "held") * 3]
    (tmp_path / "examples.csv").write_text("\n".join(["text,word,sense", *rows]))
    line = f"train-lexical-sample {tmp_path}/examples.csv --folds 0 --output {tmp_path}/model"
    assert run(line).exit_code == 0
    (clues := tmp_path / "model" / "clues.txt").write_text("bank lent +1 lent  # my note\n")
    assert "is an input" in run(f"{line} --clues {clues} --overwrite").stderr
    assert "my note" in clues.read_text()
