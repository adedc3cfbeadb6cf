"""`hybrid`'s kernels written plainly, for one document of one passage."""

import math
from collections import Counter, defaultdict
from functools import partial

import numpy as np

from sensebeam.hashing import find_row
from sensebeam.methods.hybrid import clues, discourse, relatedness, vectors, window
from sensebeam.methods.hybrid.neighbours import AUXILIARY
from sensebeam.wordnet.lexicon import NOUN, VERB
from tests.compiled import compiled


def senses_of(text, token):
    return text.candidates[text.token_candidates[token] : text.token_candidates[token + 1]].tolist()


def sentence_of(text, token):
    return range(*text.sentence_tokens[text.token_sentence[token] :][:2])


def evidence(text, token, among):
    """The words among these, less the unsettled uses of the token's own entry."""
    return [
        other
        for other in among
        if text.entry[other] >= 0
        and (text.entry[other] != text.entry[token] or len(senses_of(text, other)) == 1)
    ]


def neighbours(text, token, reach):
    return [
        other
        for other in sentence_of(text, token)
        if abs(other - token) <= reach and text.entry[other] not in (-1, text.entry[token])
    ]


def meaning(text, token, tables, salience):
    senses, entry = senses_of(text, token), text.entry[token]
    if len(senses) == 1 and text.entry_senses[entry + 1] - text.entry_senses[entry] > 1:
        return tables.gloss[tables.synset_row[text.sense_synset[senses[0]]]] * salience[entry]
    return tables.entry[entry] * salience[entry]


def cosines(text, token, tables, salience):
    vector = partial(meaning, text, tables=tables, salience=salience)
    zero = np.zeros(tables.entry.shape[1])
    near = neighbours(text, token, vectors.NEAR_REACH)
    sums = [
        sum(map(vector, evidence(text, token, range(len(text.entry)))), zero),
        sum(map(vector, evidence(text, token, sentence_of(text, token))), zero),
        sum((0.6 ** abs(other - token) * vector(other) for other in near), zero),
    ]
    most = vectors.MOST * vectors.STEP
    scopes = [np.clip(s / math.sqrt(1 + s @ s), -most, most) * vectors.STEP for s in sums]
    rows = [tables.synset_row[text.sense_synset[sense]] for sense in senses_of(text, token)]
    return [
        [scope @ tables.gloss[row] for scope in scopes]
        + [scope @ usage for scope, usage in zip(scopes, tables.usage[row], strict=True)]
        for row in rows
    ]


def window_scores(text, token, known):
    network, salience, sentence = known.window, known.priors.salience, sentence_of(text, token)
    form_step, neighbour_step, synset_step = network.steps

    def topic(tokens):
        words = [at for at in tokens if text.entry[at] >= 0]
        total = sum(meaning(text, at, known.vectors, salience) for at in words)[: window.WIDTH]
        return np.rint(total / math.sqrt(1 + total @ total) / vectors.STEP).clip(-127, 127)

    layer = vectors.STEP * topic(sentence) @ network.topic[0]
    layer += vectors.STEP * topic(range(len(text.entry))) @ network.topic[1]
    for place, at in enumerate(range(token - 2, token + 4)):
        if at not in sentence:
            row = 0
        elif frequent := compiled(find_row)(network.form_table, text.form[at]):
            row = window.RARE_FORMS + frequent
        else:
            row = 1 + 2 * text.pos[at] + text.capitalised[at]
        layer += form_step * network.form[row, place]
    content = [
        at
        for at in sentence
        if text.entry[at] >= 0 and known.clues.entry_class[text.entry[at]] != AUXILIARY
    ]
    nouns = [at for at in sentence if token < at <= token + 5 and text.pos[at] == NOUN]
    left, right = [at for at in content if at < token], [at for at in content if at > token]
    for role, found in enumerate([left[::-1][:2], right[:2], nouns[:1]]):
        for entry, weight in zip(text.entry[found], (1, 0.5), strict=False):
            term = network.neighbour[network.entry_row[entry], role]
            layer += weight * neighbour_step * term * (entry >= 0)
    rows = known.vectors.synset_row[text.sense_synset[senses_of(text, token)]]
    return synset_step * network.synset[rows] @ np.maximum(layer, 0)[:, None]


def likely_senses(text, token, probability):
    senses = senses_of(text, token)
    return [(text.sense_synset[s], probability[s] if len(senses) > 1 else 1) for s in senses]


def pagerank(text, token, tables, synset_row, priors):
    mass = Counter()
    for other in evidence(text, token, range(len(text.entry))):
        for synset, chance in likely_senses(text, other, priors.probability):
            share = chance * priors.salience[text.entry[other]]
            mass[synset] += int(share * relatedness.WHOLE) / relatedness.WHOLE
    found = []
    for synset in text.sense_synset[senses_of(text, token)]:
        ties = np.divmod(tables.ties[synset_row[synset]], 4096)
        total = sum(rank / 4095 * mass[other] for other, rank in zip(*ties, strict=True))
        found.append([math.log(total * 1000 / (len(text.entry) + 100) + relatedness.FLOOR)])
    return found


def links(text, token, tables, probability, kinds):
    near = Counter()
    for other in neighbours(text, token, relatedness.LINK_REACH):
        for synset, chance in likely_senses(text, other, probability):
            near[synset] += 0.75 ** (abs(other - token) - 1) * math.sqrt(chance)
    found = []
    for synset in text.sense_synset[senses_of(text, token)]:
        totals = [0] * kinds
        for at in range(*tables.offsets[synset : synset + 2]):
            totals[tables.kind[at]] += near[tables.synset[at]]
        found.append(np.sqrt(totals))
    return found


def clue_ratios(text, token, hashes, counts, probability):
    """`counts` has a Counter of senses for each hash."""
    senses, columns = senses_of(text, token), []
    for count in (counts[each] for each in hashes):
        seen = np.array([count[sense] for sense in senses]) + clues.SMOOTHING * probability[senses]
        columns.append(np.log(seen / (count.total() + clues.SMOOTHING) / probability[senses]))
    return np.transpose(columns)


def with_discourse(text, scores):
    """From each token's scores, its probabilities."""
    logs, uses = {}, defaultdict(list)
    for token, own in scores.items():
        logs[token] = dict(zip(senses_of(text, token), own - np.logaddexp.reduce(own), strict=True))
        uses[text.entry[token]].append(token)
    result = {}
    for token in scores:
        others = [other for other in uses[text.entry[token]] if other != token]
        most = discourse.VERB_AGREEMENT if text.pos[token] == VERB else discourse.AGREEMENT
        weight = most / (len(others) + discourse.HALF_WEIGHT_USES)
        mixed = np.exp(
            [
                own + sum(weight * (logs[o].get(sense, discourse.RULED_OUT) - own) for o in others)
                for sense, own in logs[token].items()
            ]
        )
        result[token] = mixed / mixed.sum()
    return result
