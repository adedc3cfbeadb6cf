"""A report as text."""

from collections.abc import Iterator, Sequence

from sensebeam.display import aligned
from sensebeam.evaluation.scoring import Report

_BREAKDOWNS = {
    "by_set": "Set",
    "by_pos": "Part of speech",
    "by_document": "Document",
    "by_polysemy": "Senses of the word",
    "by_entropy": "Entropy in bits",
    "by_rarity": "Gold sense",
}
_LABELS = {
    "not_first": "not the first",
    "unseen": "unseen in training",
    "lexfile": "lexicographer file",
    "open_class": "open class",
    "all_words": "all words",
}
_COUNTS = {
    "unassignable": "Keyed U or P, and kept in the total: {:,}",
    "unmapped": "With no gold sense in the wordnet, and kept in the total: {:,}",
    "not_in_key": "Answers to instances that the key lacks, ignored: {:,}",
}


def format_report(name: str, report: Report, details: bool) -> str:
    """The headline and the main breakdowns; with `details`, every measure."""
    return "\n\n".join(filter(None, _sections(name, report, details)))


def format_systems(reports: Sequence[Report]) -> str:
    return _scores("Answers", {report["answers"]: report for report in reports})


def format_tests(tests: Sequence[Report]) -> str:
    header = ["McNemar's test", "only first right", "only second right", "chi-squared", "p"]
    rows = [
        [
            f"{test['first']} / {test['second']}",
            f"{test['only_first']:,}",
            f"{test['only_second']:,}",
            f"{test['chi_squared']:.2f}",
            f"{test['p']:.2g}",
        ]
        for test in tests
    ]
    return aligned(header, rows)


def _sections(name: str, report: Report, details: bool) -> Iterator[str]:
    yield _scores("", {name: report})
    lines = [text.format(report[key]) for key, text in _COUNTS.items() if report.get(key)]
    if "calibration_error" in report:
        lines.append(f"Expected calibration error: {report['calibration_error']:.3f}")
    if "top_k_recall" in report:
        lines.append(f"A gold sense is among the ranked ones: {report['top_k_recall']:.2f}")
    yield "\n".join(lines)
    for key, title in _BREAKDOWNS.items():
        rows = report.get(key, {})
        brief = key in ("by_set", "by_pos") or (key == "by_document" and len(rows) <= 10)
        if len(rows) > 1 and (brief or details):
            yield _scores(title, rows)
    if "by_inventory" in report:
        yield _scores("Coarse labels", report["by_inventory"])
    if details and "levels" in report:
        yield _levels(report["levels"])
    if "mcnemar" in report:
        yield format_tests(report["mcnemar"])


def _scores(title: str, reports: dict[str, Report]) -> str:
    header = [title, "precision", "recall", "F1", "F1's 95% interval", "attempted", "total"]
    rows = [
        [
            _LABELS.get(name, name),
            *(f"{report[key]:.2f}" for key in ("precision", "recall", "f1")),
            "{:.1f} to {:.1f}".format(*report["intervals"]["f1"]),
            f"{report['attempted']:,}",
            f"{report['total']:,}",
        ]
        for name, report in reports.items()
        if report["total"]
    ]
    return aligned(header, rows)


def _levels(levels: Report) -> str:
    accuracy = levels["accuracy"]
    header = ["Accuracy", *(_LABELS.get(name, name) for name in accuracy["system"])]
    rows = [[name, *(f"{value:.2f}" for value in row.values())] for name, row in accuracy.items()]
    names = {"kappa": "Kappa", "uba_kappa": "UBAKappa"}
    kappas = [
        f"{name} {levels[key]:.3f}" for key, name in names.items() if levels.get(key) is not None
    ]
    return (
        aligned(header, rows)
        + "\n"
        + "; ".join([f"{levels['ambiguous']:,} ambiguous words", *kappas])
    )
