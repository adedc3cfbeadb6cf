"""Measures a tagger on an all-words set. Reports are what `--json` prints."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.errors import SensebeamError
from sensebeam.evaluation import Key
from sensebeam.evaluation.answers import Answers, answer_rows
from sensebeam.evaluation.levels import SenseMeasures
from sensebeam.evaluation.scoring import Outcomes, Report, judge, summarise
from sensebeam.evaluation.sets import EvaluationSet, in_lexicon, prepared
from sensebeam.evaluation.statistics import calibration_error, mcnemar
from sensebeam.evaluation.synsets import as_senses, as_synsets
from sensebeam.graph.graph import Graph
from sensebeam.methods.durham.nodes import choose_nodes
from sensebeam.tagger import Tagger
from sensebeam.wordnet.counts import Frequencies
from sensebeam.wordnet.inventories import CoarseLabels
from sensebeam.wordnet.lexicon import Lexicon

_ALL_WORDS_SHARE = 0.75  # of content words that must be instances for all-words accuracy


@dataclass(frozen=True)
class Evaluation:
    report: Report
    gold: Key  # the instances that were scored
    answers: Key
    outcomes: Outcomes

    def compare(self, name: str, answers: Key) -> Report:
        """McNemar's test against another system."""
        other = judge(self.gold, answers, self.report["raw"])
        names = {"first": self.report["method"], "second": name}
        return names | mcnemar(self.outcomes.credit, other.credit)


def evaluate_set(
    tagger: Tagger,
    test: EvaluationSet,
    raw: bool = False,
    ambiguous_only: bool = False,
    answer: Callable[[Tagger, pa.Table, bool], pa.Table] = answer_rows,
) -> Evaluation:
    """With `ambiguous_only`, words of one sense count only in the levels that include them."""
    if test.language not in (None, tagger.lexicon.language):
        raise SensebeamError(f"The set is in '{test.language}'. Give --language {test.language}.")
    test = in_lexicon(tagger, test if raw and not test.of_synsets else prepared(tagger, test))
    answers = Answers(answer(tagger, test.tokens, raw))
    given, ranked, senses = answers.best, answers.ranked(), test.gold
    if test.of_synsets:
        lexicons = tagger.lexicon, Lexicon(tagger.home.root)
        given, ranked = (as_synsets(key, *lexicons) for key in (given, ranked))
        senses = as_senses(test.gold, test.tokens, *lexicons)
    measures = _measures(tagger, senses)
    scored = measures.polysemy > 1 if ambiguous_only else np.ones(len(test.gold), bool)
    gold = {
        name: item for (name, item), kept in zip(test.gold.items(), scored, strict=True) if kept
    }
    outcomes = judge(gold, given, any_right=raw)
    report = summarise(gold, outcomes) | measures.breakdowns(outcomes, scored)
    report["unmapped"] = int(np.sum(measures.polysemy[scored] == 0)) - report["unassignable"]
    if not raw:
        report["levels"] = measures.levels(answers.best, _closed_class_words(test))
    if tagger.method.calibrated:
        confidence = np.array([answers.confidence.get(instance, 0.0) for instance in gold])
        tried = outcomes.attempted
        report["calibration_error"] = calibration_error(confidence[tried], outcomes.credit[tried])
    if tagger.options.ranked:
        report["top_k_recall"] = 100 * float(judge(gold, ranked, True).credit.mean())
    for inventory in (each for each in tagger.inventories if isinstance(each, CoarseLabels)):
        labels = {
            name: item for name, item in measures.coarse_gold(inventory).items() if name in gold
        }
        scores = judge(labels, answers.labels(inventory.name), any_right=raw).scores()
        report.setdefault("by_inventory", {})[inventory.name] = scores
    best = {instance: given[instance] for instance in gold if instance in given}
    report = {"method": tagger.options.method, "raw": raw} | report
    return Evaluation(report, gold, best, outcomes)


def _closed_class_words(test: EvaluationSet) -> int | None:
    """Words, not punctuation, that get no sense. None if the set tags too few of the others."""
    tokens = test.tokens
    open_class = pc.or_(pc.is_valid(tokens["pos"]), pc.is_valid(tokens["instance"]))
    if len(test.gold) < _ALL_WORDS_SHARE * pc.sum(open_class).as_py():
        return None
    words = pc.match_substring_regex(tokens["text"], r"[\pL\pN]")
    return pc.sum(pc.and_not(words, open_class)).as_py()


def _measures(tagger: Tagger, gold: Key) -> SenseMeasures:
    home, lexicon = tagger.home, tagger.lexicon
    if home.problem("frequencies"):
        return SenseMeasures(gold, lexicon, None, None)
    counts = Frequencies.open(home).sense_count
    synset_counts = np.bincount(lexicon.sense_synset, counts, len(lexicon.synset_id))
    nodes = choose_nodes(Graph.open(home), lexicon, synset_counts)
    return SenseMeasures(gold, lexicon, counts, nodes.synset_node[lexicon.sense_synset])
