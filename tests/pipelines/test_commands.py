import csv
import json

import pytest

RIVER = "We fished from the muddy bank of the river."


def test_tag_prints_a_table_with_no_control_characters(cli, home):
    result = cli("tag", "She gave\nup\x1b.", "--home", home.path)
    header, row = result.stdout.splitlines()
    assert header.split() == [
        "text",
        "lemma",
        "pos",
        "sense_key",
        "synset_name",
        "confidence",
        "gloss",
    ]
    assert row.split()[:4] == ["gave", "up", "give_up", "v"]


def test_context_decides_the_shared_cases(cli, home, cases):
    with (cases / "raw-text.tsv").open(encoding="utf-8") as stream:
        rows = [row for row in csv.DictReader(stream, delimiter="\t") if "%" in row["sense_key"]]
    assert any(row["kind"] == "context decides" for row in rows)
    for row in rows:
        lines = cli(
            "tag", row["text"], "--format", "jsonl", "--home", home.path
        ).stdout.splitlines()
        found = {word["text"]: word["sense_key"] for word in map(json.loads, lines)}
        assert found[row["span"]] in row["sense_key"].split(), row


def test_explain_gives_glosses_sources_and_paths(cli, home):
    arguments = ("explain", RIVER, "--word", "Bank", "--home", home.path)
    (use,) = json.loads(cli(*arguments, "--json").stdout)
    best, *others = use["candidates"]
    assert (best["sense_key"], best["chosen"], len(others)) == ("bank%1:17:01::", True, 9)
    assert best["gloss"].startswith("sloping land")
    assert best["sources"]["gloss"] != 0 < sum(best["sources"].values())
    assert best["paths"][0][0] == "bank.n.01"
    assert " -" + best["paths"][0][1] + "-> " in cli(*arguments).stdout
    assert cli(*arguments, "--method", "ssi").exit_code == 0


def test_senses_looks_up_any_form(cli, home):
    found = json.loads(cli("senses", "Cafés", "--json", "--home", home.path).stdout)
    assert [sense["sense_key"] for sense in found] == ["cafe%1:06:00::"]
    assert "give_up%2" in cli("senses", "gave up", "--home", home.path).stdout
    table = cli("senses", "saw", "--pos", "v", "--home", home.path).stdout
    assert "see.v.01" in table
    assert "saw.v.01" in table
    assert ".n." not in table


def test_info_lists_parts_and_licences(cli, home):
    printed = cli("info", "--home", home.path).stdout
    assert "117,659 synsets" in printed
    assert "Princeton SemCor licence" in printed


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["tag", "dog", "--method", "lesk"], None, "'lesk' is not one of"),
        (["tag", "dog", "--top-k", "0"], None, "--top-k is 0; it must be at least 1"),
        (
            ["tag", "dog", "--method", "ssi", "--min-confidence", "0.5"],
            None,
            "ssi gives no confidence",
        ),
        (["tag", "dog", "--carry", "1"], None, "--carry needs --method ssi"),
        (["tag"], b"dog\ncaf\xe9", "standard input, line 2: is not valid UTF-8"),
        (["explain", RIVER, "--word", "the"], None, "'the' has no sense in this text"),
        (["senses", "zorblat"], None, "WordNet 3.0 has no 'zorblat'"),
    ],
)
def test_a_mistake_gives_one_message(cli, home, arguments, stdin, message):
    result = cli(*arguments, "--home", home.path, stdin=stdin)
    assert (result.exit_code > 0, result.stdout) == (True, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    "arguments", [["tag", "dog"], ["info"], ["train-models"], ["senses", "dog"]]
)
def test_an_empty_home_names_the_command_to_run(cli, tmp_path, arguments):
    result = cli(*arguments, "--home", tmp_path)
    assert result.exit_code == 1
    assert "Run `sensebeam setup`" in result.stderr


def test_an_untrained_method_names_the_command_to_run(cli, tiny_home):
    result = cli("tag", "bank", "--home", tiny_home.path)
    assert "Run `sensebeam train-models --method hybrid`" in result.stderr
