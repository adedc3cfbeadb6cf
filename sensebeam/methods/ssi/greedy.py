"""Roberts's Algorithms 2 and 3. Each pending candidate keeps a running sum of its distances.

A context is a list of candidates.
Choices are written to `score`: 0 for a word's chosen candidate, and less for worse ones.
A word that gets no sense keeps -inf throughout.
"""

import numpy as np

from sensebeam.arrays import Array, kernel
from sensebeam.graph.index import UNREACHABLE, Index, Scratch
from sensebeam.methods.ssi.words import WordSenses, alike, measure, targets_of

_INFINITE = 2**63 - 1


@kernel
def _first_uses(words: WordSenses, pending: list[int]) -> tuple[list[int], Array]:
    """The candidates of each word's first use; and by place in `pending`, the next use's, or 0."""
    offsets, following = words.word_candidates, np.zeros(len(pending), np.int64)
    candidates = pending[:0]
    for place, word in enumerate(pending):
        count, earlier = offsets[word + 1] - offsets[word], place - 1
        while earlier >= 0:
            other = pending[earlier]
            same = offsets[other + 1] - offsets[other] == count
            if same and alike(words, offsets[other], offsets[word], count):
                following[earlier] = place
                break
            earlier -= 1
        for candidate in range(offsets[word], offsets[word] + count * (earlier < 0)):
            candidates.append(candidate)
    return candidates, following


@kernel
def _grow(
    index: Index,
    scratch: Scratch,
    words: WordSenses,
    pending: list[int],
    context: list[int],
    score: Array,
) -> None:
    """Algorithm 3: moves the closest sense to the context, until none is at a finite distance.

    A word's uses have the same sums, so they share their rows, which pass from each to the next.
    """
    offsets = words.word_candidates
    candidates, following = _first_uses(words, pending)
    targets = targets_of(words, candidates)
    candidate, synset, surcharge, _, distance = targets
    rows = len(candidate)
    total = np.zeros(rows, np.int64)
    summed = 0
    while rows:
        if summed == 0 or not alike(words, context[summed - 1], context[summed], 1):
            measure(index, scratch, words, context[summed], targets, rows)
        summed += 1
        least, winner = _INFINITE, -1
        for row in range(rows):
            total[row] += distance[row]
            if (total[row], candidate[row]) < (least, winner) and distance[row] < UNREACHABLE:
                least, winner = total[row], candidate[row]
        placed, step = range(0), 0  # from the word's candidates to those of its next use
        if winner >= 0 and summed == len(context):
            context.append(winner)
            place = 0
            while offsets[pending[place] + 1] <= winner:
                place += 1
            placed = range(offsets[pending[place]], offsets[pending[place] + 1])
            step = offsets[pending[following[place]]] - placed.start if following[place] else 0
        # Drop the rows of a word's last use, and those whose sum is now infinite for good.
        kept = 0
        for row in range(rows):
            if distance[row] >= UNREACHABLE:
                continue
            if placed.start <= candidate[row] < placed.stop:
                score[candidate[row]] = least - total[row]
                if not step:
                    continue
                candidate[row] += step
            candidate[kept], synset[kept] = candidate[row], synset[row]
            surcharge[kept], total[kept], distance[kept] = surcharge[row], total[row], distance[row]
            kept += 1
        rows = kept


@kernel
def _spread(index: Index, scratch: Scratch, words: WordSenses, context: list[int]) -> int:
    """The sum of the distances over all ordered pairs."""
    distinct, uses = context[:0], context[:0]  # a word's uses mostly follow each other
    for candidate in context:
        if not len(distinct) or not alike(words, distinct[-1], candidate, 1):
            distinct.append(candidate)
            uses.append(0)
        uses[-1] += 1
    targets = targets_of(words, distinct)
    spread = 0
    for one, source in enumerate(distinct):
        measure(index, scratch, words, source, targets, len(targets.candidate))
        other = 0
        for row, distance in enumerate(targets.distance):
            if distance >= UNREACHABLE:
                return _INFINITE
            if row == 0 or targets.candidate[row] != targets.candidate[row - 1]:
                spread += uses[one] * uses[other] * distance
                other += 1
    return spread


@kernel
def choose_greedily(
    index: Index,
    scratch: Scratch,
    words: WordSenses,
    pending: list[int],
    context: list[int],
    score: Array,
) -> None:
    """Algorithm 2, once monosemous words are in the context. Appends its choices to that."""
    if len(context):
        _grow(index, scratch, words, pending, context, score)
        return
    offsets = words.word_candidates
    seed = pending[0]
    for word in pending:
        if offsets[word + 1] - offsets[word] < offsets[seed + 1] - offsets[seed]:
            seed = word
    others = [word for word in pending if word != seed]
    span = score[offsets[pending[0]] : offsets[pending[-1] + 1]]
    spreads = np.empty(offsets[seed + 1] - offsets[seed], np.int64)
    least, best, best_span = _INFINITE, context.copy(), span.copy()
    for sense in range(len(spreads)):
        run = [offsets[seed] + sense]
        _grow(index, scratch, words, others, run, score)
        spreads[sense] = _spread(index, scratch, words, run)
        if spreads[sense] < least:
            least, best, best_span = spreads[sense], run, span.copy()
        span.fill(-np.inf)
    for candidate in best:
        context.append(candidate)
    for position, value in enumerate(best_span):  # a slice assignment takes seconds to compile
        span[position] = value
    for sense, spread in enumerate(spreads):
        if spread < _INFINITE:
            score[offsets[seed] + sense] = least - spread
