"""A real Dask cluster and an S3 server, both on loopback."""

import gzip
import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import distributed
import pyarrow.parquet as pq
import pytest

from sensebeam.errors import SensebeamError
from sensebeam.options import Options
from sensebeam.pipelines import corpus_plan
from sensebeam.pipelines.runner import Runner
from sensebeam.pipelines.tag_corpus import tag_corpus
from sensebeam.resources import storage
from sensebeam.resources.output import folder
from sensebeam.transforms import TagSenses
from tests.corpora import TEXTS, many_texts, read_rows, wait_for, write_jsonl

CHEAP = Options("first-sense")


@pytest.fixture(scope="module")
def cluster(loopback_only, tmp_path_factory):
    """A scheduler and two worker processes, which are not restarted when they die."""
    scratch = tmp_path_factory.mktemp("dask")
    with distributed.LocalCluster(0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as local:
        command = [sys.executable, "-m", "dask", "worker", local.scheduler_address, "--no-nanny"]
        command += ["--nthreads=1", "--host=127.0.0.1", "--dashboard-address=127.0.0.1:0"]
        command += ["--no-dashboard", f"--local-directory={scratch}"]
        with (scratch / "log").open("w") as log:
            workers = [subprocess.Popen(command, stderr=log, cwd=scratch) for _ in range(2)]
        try:
            wait_for(lambda: len(local.scheduler.workers) == 2)
            flags = ("--runner=DaskRunner", f"--dask_client_address={local.scheduler_address}")
            yield flags, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_dask_with_input_output_and_home_on_s3(home, cluster, s3, tmp_path, monkeypatch):
    client, flags = s3
    for part in ("lexicon", "graph", "corpus", "frequencies", "front-end"):
        for path in home.folder(part).glob("*.*" if part in ("lexicon", "front-end") else "*.json"):
            client.upload_file(path, "data", f"home/{path.relative_to(home.path)}")
    (local := tmp_path / "in").mkdir()
    content = write_jsonl(local / "a.jsonl", TEXTS).read_bytes()
    (local / "b[1].jsonl.gz").write_bytes(gzip.compress(content))
    for path in local.iterdir():
        client.upload_file(path, "data", f"in/{path.name}")
    monkeypatch.setattr(corpus_plan, "_CUT_BY_THE_DRIVER", 0)
    job = {"home": "s3://data/home", "runner": Runner(1, cluster[0] + flags), "split_bytes": 250}
    shards = tag_corpus(["s3://data/in"], "s3://data/out", options=CHEAP, **job).manifest["shards"]
    tag_corpus([str(local)], str(tmp_path / "out"), home=str(home.path), options=CHEAP)

    def remote_rows():
        bodies = (client.get_object(Bucket="data", Key=f"out/{s['name']}")["Body"] for s in shards)
        return [
            row for body in bodies for row in pq.read_table(io.BytesIO(body.read())).to_pylist()
        ]

    assert len(shards) > 2 and remote_rows() == read_rows(tmp_path / "out")
    client.delete_object(Bucket="data", Key=f"out/{shards[-1]['name']}")
    job["runner"] = Runner(1, flags)
    assert (
        len(tag_corpus(["s3://data/in/*.jsonl*"], "s3://data/out/", options=CHEAP, **job).written)
        == 1
    )
    assert remote_rows() == read_rows(tmp_path / "out")
    with pytest.raises(SensebeamError, match="other options"):
        tag_corpus(["s3://data/in"], "s3://data/out", options=Options("random"), **job)
    with pytest.raises(SensebeamError, match="does not exist"):
        tag_corpus(["s3://data/i"], "s3://data/out", options=CHEAP, **job)


def test_a_run_that_is_overwritten_on_s3_takes_its_late_shard_back(s3):
    storage.use_beam_options(s3[1])
    output, same = "s3://data/rivals", {"options": {}, "reading": {}, "writing": {}, "models": {}}
    first = folder.claim(output, same | {"input": 1}, "", 10, overwrite=False)
    with pytest.raises(SensebeamError, match="from other input"):
        folder.claim(output, same | {"input": 2}, "", 10, overwrite=False)
    second = folder.claim(output, same | {"input": 2}, "", 10, overwrite=True)
    storage.write_bytes(f"{output}/{(name := first.shard_name(0, 'jsonl'))}", b"{}")
    with pytest.raises(SensebeamError, match="another run has overwritten"):
        first.commit(folder.Receipt(0, 1, name, 2, 1, 0, 1, 1))
    assert [file.path for file in storage.files_under(output)] == [second.record]


def test_the_other_pipelines_and_tag_senses_run_on_dask(cli, home, tiny_home, cluster):
    def fingerprints():
        return {name: tiny_home.manifest(name)["fingerprint"] for name in tiny_home.names()}

    training = ["train-models", "--method", "ssi", "--home", tiny_home.path]
    assert cli(*training, "--workers", 1).exit_code == 0
    expected = fingerprints()
    for name in expected:
        storage.delete_folder(str(tiny_home.folder(name)))
    for command in ["build-graph", "--home", tiny_home.path], training:
        assert (result := cli(*command, *cluster[0])).exit_code == 0, result.output
    assert fingerprints() == expected

    def tagged(runner):
        rows = runner.apply(TagSenses("first-sense", home=home.path), TEXTS, "Tagging")
        return sorted(map(json.dumps, rows))

    assert tagged(Runner(1, cluster[0])) == tagged(Runner()) != []


def test_a_domain_model_is_used_on_dask(cli, home, cluster, tmp_path):
    def tagged(name, *options):
        assert cli("tag-corpus", corpus, "-o", tmp_path / name, *given, *options).exit_code == 0
        return read_rows(tmp_path / name)

    corpus = write_jsonl(tmp_path / "x.jsonl", [f"The union won {n} seats." for n in range(30)])
    given, domain, key = ["--home", home.path], f"--domain={tmp_path / 'd'}", "union%1:26:02::"
    rows = (f"union,n,{key},The ,union, won {number} seats.\n" for number in range(5))
    (fixed := tmp_path / "c.csv").write_text(
        "lemma,pos,sense_key,left,text,right\n" + "".join(rows)
    )
    assert cli("adapt", "--corrections", fixed, "-o", tmp_path / "d", *given).exit_code == 0
    remote = tagged("remote", domain, "--split-size=400", *cluster[0])
    assert remote == tagged("local", domain, "--workers=1")
    assert [row["sense_key"] for row in remote if row["lemma"] == "union"] == [key] * 30


def test_a_bad_record_on_dask_gives_one_message(cli, home, cluster, tmp_path):
    (path := tmp_path / "x.jsonl").write_text("{\n")
    options = ["--home", home.path, "--method", "first-sense", *cluster[0]]
    result = cli("tag-corpus", path, "--output", tmp_path / "out", *options)
    assert (result.exit_code, f"Error: {path}, line 1: is not" in result.stderr) == (1, True)


def test_a_dask_worker_killed_midway_changes_no_row(home, cluster, tmp_path):
    flags, workers = cluster
    inputs, out = [str(write_jsonl(tmp_path / "x.jsonl", many_texts(4000)))], tmp_path / "out"
    job = {"home": str(home.path), "options": CHEAP}
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(
            tag_corpus, inputs, str(out), runner=Runner(1, flags), split_bytes=10_000, **job
        )
        wait_for(lambda: len(list(out.glob("part-*"))) > 4 or running.done())
        workers[0].kill()
        shards_at_the_kill = len(list(out.glob("part-*")))
        manifest = running.result().manifest
    assert shards_at_the_kill < len(manifest["shards"])
    assert manifest["counts"]["tagged"] == 4000
    tag_corpus(inputs, str(tmp_path / "local"), **job)
    assert read_rows(out) == read_rows(tmp_path / "local")
