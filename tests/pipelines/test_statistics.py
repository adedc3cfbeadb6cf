"""Rates, intervals, tests, collocates and plots, and the manual's study."""

import json
import math
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from lxml import etree
from scipy import stats

from sensebeam.explore.company import collocates, multiwords
from sensebeam.explore.inference import intervals, p_values
from sensebeam.explore.output import open_output
from sensebeam.explore.rates import rates
from sensebeam.resources.output.options import OutputOptions
from tests.corpora import read_rows
from tests.tagged_outputs import csv_rows, tagged

TEXTS = ["The red truck hit a bicycle.", "A red truck passed the fire truck and a goose.", "Of."]
RECORDS = [
    {"id": n % 5, "text": TEXTS[n % 3], "year": 1985 + 2 * n, "party": "<&\x1b" * (n % 2)}
    for n in range(12)
]


def bursty(random, documents, words):
    """Documents of very different lengths, each with its own rate for each word."""
    lengths = random.lognormal(7, 1, (documents, 1)).round() + np.zeros(words)
    usual = np.geomspace(5e-4, 2e-2, words)
    return random.poisson(lengths * usual * random.gamma(1, 1, lengths.shape)) * 1.0, lengths


def test_intervals_agree_with_a_bootstrap_of_documents():
    hits, lengths = bursty(np.random.default_rng(0), 400, 3)
    low, high = intervals(hits, lengths, np.array([0, 400]))
    for word in range(3):
        expected = stats.bootstrap(
            (hits[:, word], lengths[:, word]),
            lambda a, b, axis: a.sum(axis) / b.sum(axis),
            paired=True,
            method="percentile",
            n_resamples=2000,
            random_state=0,
        ).confidence_interval
        assert (low[0, word], high[0, word]) == pytest.approx(tuple(expected), rel=0.06)


@pytest.mark.parametrize("each", [0, 3, 100])
def test_documents_that_agree_give_the_exact_binomial_interval(each):
    hits, trials = np.full((6, 1), float(each)), np.full((6, 1), 100.0)
    low, high = intervals(hits, trials, np.array([0, 5, 6]))
    assert (low[0, 0], high[0, 0]) == pytest.approx(stats.binomtest(5 * each, 500).proportion_ci())
    assert np.isnan([low[1], high[1]]).all()


def test_p_agrees_with_scipys_permutation_test():
    hits, lengths = bursty(np.random.default_rng(1), 12, 4)
    for y, n, found in zip(
        hits.T, lengths.T, p_values(hits, lengths, np.array([0, 5, 12])), strict=True
    ):
        part = y.sum() / n.sum()

        def statistic(*groups, r=y - part * n, v=part * (1 - part) * n):
            rows = (group.astype(int) for group in groups)
            return sum(r[g].sum() ** 2 / max((r[g] ** 2).sum(), v[g].sum()) for g in rows)

        groups = np.arange(5), np.arange(5, 12)
        exact = stats.permutation_test(groups, statistic, alternative="greater").pvalue
        assert found == pytest.approx(exact, abs=0.05)


@pytest.mark.parametrize("offsets", [[0, 30, 60], [0, 5, 15, 35, 60]])
def test_shuffled_documents_raise_one_false_alarm_in_twenty(offsets):
    hits, lengths = bursty(np.random.default_rng(2), 60, 1000)
    order = np.random.default_rng(3).random(hits.shape).argsort(0)
    hits, lengths = (np.take_along_axis(each, order, 0) for each in (hits, lengths))
    assert 0.03 < (p_values(hits, lengths, np.array(offsets)) <= 0.05).mean() < 0.07


def test_one_long_text_makes_no_trend_and_many_short_ones_do():
    lengths, offsets = np.full((40, 2), 1000.0), np.array([0, 20, 40])
    hits = np.random.default_rng(4).poisson(2, lengths.shape) * 1.0
    hits[0, 0], lengths[0, 0] = 5000, 100_000
    hits[:20, 1] += 3
    one, many = p_values(hits, lengths, offsets)
    assert one > 0.1 and many < 0.01


@pytest.fixture(scope="module", params=["parquet", "jsonl"])
def out(home, tmp_path_factory, request):
    folder, writing = tmp_path_factory.mktemp("rates") / "[a]", OutputOptions(request.param)
    settings = {"method": "first-sense", "inventories": ("supersense",)}
    return tagged(home, folder, RECORDS, ("year", "party"), writing, **settings)


def test_rates_by_range_equal_a_plain_count(cli, home, out):
    tokens = Counter()
    for record in RECORDS:
        length = len(re.findall(r"\w+|\.", record["text"].replace("fire truck", "engine")))
        tokens[str(record["year"] // 10 * 10)] += length
    lines = [line for shard in out.glob("*.jsonl") for line in shard.read_text().splitlines()]
    rows = list(map(json.loads, lines)) or read_rows(out)
    with open_output(out, home.path) as output:
        for of, key in ("sense", "sense_key"), ("supersense", "supersense"):
            counts = Counter((str(row["year"] // 10 * 10), row[key]) for row in rows)
            found = rates(output, of, "year:10").to_pylist()
            assert len(found) == 3 * len({row[key] for row in rows})
            for row in found:
                assert row["count"] == counts[row["year"], row[key]]
                rate = 1e6 * row["count"] / tokens[row["year"]]
                assert row["per_million"] == pytest.approx(rate, abs=0.01)
                assert row["low"] <= row["per_million"] <= row["high"]
        (whole,) = rates(output, words="goose").to_pylist()
        assert (whole["count"], whole["share"], whole["p"]) == (4, 1, None)
    lines = csv_rows(
        cli(
            "counts",
            out,
            "--by",
            "year:10",
            "--word",
            "bicycle",
            "--format",
            "csv",
            "--home",
            home.path,
        )
    )
    assert [(line["year"], line["count"]) for line in lines] == [
        ("1980", "1"),
        ("1990", "2"),
        ("2000", "1"),
    ]


def test_kinds_collocates_and_multiwords(cli, home, out):
    def view(*arguments):
        return cli(*arguments, "--format", "csv", "--home", home.path)

    under = out, "--under", "vehicle.n.01"
    expected = {"truck": 8, "bicycle": 4, "fire_truck": 4}
    assert {
        line["lemma"]: int(line["count"]) for line in csv_rows(view("counts", *under))
    } == expected
    assert Counter(line["lemma"] for line in csv_rows(view("concordance", *under))) == expected
    assert csv_rows(view("counts", *under, "--of", "under", "--rates"))[0]["count"] == "16"
    assert (
        "multiwords are not included: 4 (fire_truck 4)"
        in view("counts", out, "--word", "truck").stderr
    )
    with open_output(out, home.path) as output:
        assert multiwords(output, "trucks")["lemma"].to_pylist() == ["fire_truck"]
        near = collocates(output, "truck").to_pylist()
    assert (near[0]["collocate"], near[0]["count"], near[0]["log_dice"]) == ("red", 8, 14)
    bicycle = next(row for row in near if row["collocate"] == "bicycle")
    assert bicycle["log_dice"] == round(14 + math.log2(2 * 4 / (8 + 4)), 2)


def test_plots_and_mistakes(cli, home, out, tmp_path):
    def counts(*arguments, folder=out):
        return cli("counts", folder, *arguments, "--home", home.path)

    plot = tmp_path / "plot.svg"
    for by, label in ("party", "<& "), ("year:10", "1990"):
        assert counts("--by", by, "--plot", plot).exit_code == 0
        assert label in etree.parse(plot).xpath("//text()")
    plot.write_text("<svg/>")
    for arguments, message in [
        (("--by", "year", "--plot", plot), "--overwrite"),
        (("--plot", plot), "needs one column"),
        (("--by", "year", "--plot", tmp_path / "a.png"), "draws SVG"),
        (("--by", "party:10"), "is no number or date"),
        (("--by", "year:0"), "a range's width"),
        (("--by", "supersense", "--rates"), "a field of documents"),
        (("--under", "vehicle"), "give a synset"),
        (("--collocates",), "Give --word"),
    ]:
        assert message in counts(*arguments).stderr
    old = shutil.copytree(out, tmp_path / "old", ignore=shutil.ignore_patterns("_documents"))
    assert counts("--by", "year:10", folder=old).exit_code == 0
    assert "lacks the documents' lengths" in counts("--rates", folder=old).stderr


def test_the_manuals_study(cli, home, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "exploring.md").read_text()
    commands = manual.split("```")[1].strip().splitlines()
    shutil.copytree(home.path / "sources/nltk_data/corpora/state_union", tmp_path / "state_union")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SENSEBEAM_HOME", str(home.path))
    assert len(commands) <= 5
    for command in commands:
        arguments = shlex.split(command)[1:]
        result = cli(*arguments, *["--workers", 1] * (arguments[0] == "tag-corpus"))
        assert result.exit_code == 0, result.output
    texts = etree.parse(tmp_path / "program.svg").xpath("//text()")
    assert {"1940", "2000"} < set(texts)
    assert any(re.match(r"program \S+ \(p = 0\.00\d\)", text) for text in texts)
    assert 'id="union.n"' in (tmp_path / "sensebeam-report.html").read_text()
