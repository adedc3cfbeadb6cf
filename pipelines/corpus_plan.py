"""Chooses the size of a corpus's splits, and plans them with the help of a runner."""

from collections.abc import Iterable, Sequence
from functools import partial

from sensebeam.options import Options
from sensebeam.pipelines.head_start import WORTH_A_WORKER
from sensebeam.pipelines.runner import Progress, Runner
from sensebeam.progress import bar, say
from sensebeam.resources import storage
from sensebeam.resources.corpus.files import Corpus
from sensebeam.resources.corpus.input_format import FilePiece
from sensebeam.resources.corpus.splits import Cutting, Split, cut_file, plan_splits, weight_of

# The least and the most, which is what a kill may lose.
_FAST_SPLITS = (WORTH_A_WORKER, 32 << 20)
_SLOW_SPLITS = (64 << 10, 2 << 20)
_SPLITS_PER_WORKER = 8
_FEWEST_SPLITS = 32  # a file that is added amid the others has one of them tagged again
_SPLITS_ON_A_CLUSTER = 1024
_CUT_BY_THE_DRIVER = 256 << 20  # bytes that take less time to cut than workers take to start


def split_size(corpus: Corpus, options: Options, runner: Runner) -> int:
    least, most = _SLOW_SPLITS if options.slow else _FAST_SPLITS
    count = (
        runner.workers * _SPLITS_PER_WORKER if runner.engine == "local" else _SPLITS_ON_A_CLUSTER
    )
    count = max(count, _FEWEST_SPLITS)
    return max(least, min(most, sum(map(weight_of, corpus.files)) // count + 1))


def _cut(beam_args: Sequence[str], cutting: Cutting) -> tuple[str, list[FilePiece]]:
    storage.use_beam_options(beam_args)
    return cut_file(cutting)


def plan_corpus(corpus: Corpus, size: int, folder: str, runner: Runner) -> list[Split]:
    """`plan_splits`, with large files cut in parallel where that pays."""

    def cut_files(cuttings: list[Cutting]) -> Iterable[tuple[str, list[FilePiece]]]:
        heavy = sum(weight_of(cutting.file) for cutting in cuttings) > _CUT_BY_THE_DRIVER
        if heavy:
            say("Finding where to cut the input, which reads its large files once.")
        if not heavy or len(cuttings) == 1:
            return map(cut_file, bar(cuttings, "Cutting", unit="file"))
        progress = Progress("Cutting", settings={"unit": "file"})
        return runner.map(partial(_cut, runner.beam_args), cuttings, progress)

    return plan_splits(corpus, size, folder, cut_files)
