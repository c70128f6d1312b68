"""Each metric written out slowly, straight from its definition. Analyses are {word: [alternative, ...]}."""

from collections import Counter, defaultdict, deque
from fractions import Fraction
from itertools import combinations, permutations


def mean(values):
    values = list(values)
    return sum(values) / len(values) if values else None


def perl_shuffle(items, seed):
    items, state = list(items), (seed << 16) + 0x330E
    for i in reversed(range(len(items))):
        state = (0x5DEECE66D * state + 11) % 2**48
        j = int((i + 1) * (state / 2**48))
        items[i], items[j] = items[j], items[i]
    return items


def pair_figures(source, target, samples, seed):
    """Over all labels, affixes, and the others."""
    order, queues, partners = perl_shuffle(source, seed), defaultdict(deque), defaultdict(list)
    for word in order[:samples]:
        for number, alternative in enumerate(source[word]):
            for label in alternative:
                queues[label].append((word, number))
    for word in order:
        for label in (label for alternative in source[word] for label in alternative):
            if queues[label] and queues[label][0][0] != word:
                partners[queues[label].popleft()].append(word)
    by_word = defaultdict(list)
    for (word, number), others in partners.items():
        slots = []
        for other in others:
            links = set(source[word][number]) & {label for alternative in source[other] for label in alternative}
            common = max(len(set(a) & set(b)) for a in target[word] for b in target[other])
            score, affix = min(1, Fraction(common, len(links))), Fraction(sum(x[0] == "+" for x in links), len(links))
            slots.append((score, 1, score * affix, affix, score * (1 - affix), 1 - affix))
        by_word[word].append([mean(column) for column in zip(*slots, strict=True)])
    words = [[mean(column) for column in zip(*rows, strict=True)] for rows in by_word.values()]
    sums = [sum(row[at] for row in words) for at in range(6)]
    return [float(sums[at] / sums[at + 1]) if sums[at + 1] else None for at in (0, 2, 4)]


def pairings(height, width):
    if height <= width:
        return [list(enumerate(columns)) for columns in permutations(range(width), height)]
    return [[(row, column) for column, row in pairing] for pairing in pairings(width, height)]


def strict(cells):
    """A word's precision and recall, from those of each gold alternative (rows) with each predicted one."""

    def totals(pairing):
        chosen = [cells[row][column] for row, column in pairing]
        f = sum(2 * p * r / (p + r) for p, r in chosen if p + r)
        return f, sum(p for p, _ in chosen), sum(r for _, r in chosen)

    _, precision, recall = max(map(totals, pairings(len(cells), len(cells[0]))))
    return float(precision / len(cells[0])), float(recall / len(cells))


def comma(gold, predicted, strictly, with_self):
    if not strictly:
        gold, predicted = ({w: [{x for a in side[w] for x in a}] for w in side} for side in (gold, predicted))
    gold, predicted = ({w: [Counter(a) for a in side[w]] for w in side} for side in (gold, predicted))
    precisions, recalls = [], []
    for word in gold:
        others = [other for other in gold if with_self or other != word]
        ours, theirs = (
            [[max((a & b).total() for b in side[other]) for other in others] for a in side[word]]
            for side in (gold, predicted)
        )
        hits = [[sum(map(min, g, p, strict=True)) for p in theirs] for g in ours]
        cells = [
            [(Fraction(h, sum(p) or 1), Fraction(h, sum(g) or 1)) for h, p in zip(row, theirs, strict=True)]
            for row, g in zip(hits, ours, strict=True)
        ]
        precision, recall = strict(cells)
        precisions += [precision] * any(map(any, theirs))
        recalls += [recall] * any(map(any, ours))
    return mean(precisions), mean(recalls)


def label_weights(source, target):
    weights = defaultdict(Counter)
    for word in source:
        for x in (x for alternative in source[word] for x in alternative):
            for y in (y for alternative in target[word] for y in alternative):
                weights[x][y] += Fraction(1, len(source[word]) * len(target[word]))
    return weights


def mapped_share(source, target, image):
    def best(word):
        cells = [[mean(image.get(x) in b for x in a) for b in target[word]] for a in source[word]]
        return max(sum(cells[i][j] for i, j in pairing) for pairing in pairings(len(cells), len(cells[0])))

    return mean(best(word) / len(source[word]) for word in source)


def emma_2(source, target):
    weights = label_weights(source, target)
    return mapped_share(source, target, {x: max(sorted(row), key=row.get) for x, row in weights.items()})


def emma_outcomes(gold, predicted):
    """The precision and recall of every matching of largest weight."""
    weights = label_weights(predicted, gold)
    xs, ys = list(weights), sorted({y for row in weights.values() for y in row})
    images = [{xs[i]: ys[j] for i, j in pairing} for pairing in pairings(len(xs), len(ys))]
    totals = [sum(weights[x][y] for x, y in image.items()) for image in images]
    return [
        (mapped_share(predicted, gold, image), mapped_share(gold, predicted, {y: x for x, y in image.items()}))
        for image, total in zip(images, totals, strict=True)
        if total == max(totals)
    ]


def paice_indices(lemmas, stems):
    pairs = [(lemmas[a] == lemmas[b], stems[a] == stems[b]) for a, b in combinations(lemmas, 2)]
    return mean(not merged for kin, merged in pairs if kin), mean(merged for kin, merged in pairs if not kin)
