"""How far a word's score in a metric of pairs is shared with words of other lemmas.

Each function gives words x 2 shares: for the first two columns of a score's parts, and for the last two.
"""

import numpy as np

from met._util.arrays import Floats, Ints, share
from met.metrics.gold import Gold
from met.metrics.labelling import Labelling
from met.metrics.predictions import Prediction


def of_labels(gold: Gold, prediction: Prediction, *, each_label_once: bool) -> Floats:
    """Of the words that share a label with a word, those of another lemma: in the system, and then in the gold."""
    sides = prediction.labelling, gold.labelling
    return np.column_stack([_outside(side, gold.families, each_label_once) for side in sides])


def of_paice(gold: Gold, _: Prediction) -> Floats:
    """Understemming is within a lemma, and overstemming between lemmas."""
    return np.tile([0.0, 1.0], (len(gold.lexicon), 1))


def _outside(side: Labelling, families: Ints, each_label_once: bool) -> Floats:
    word, label = side.pooled.tocoo().coords
    _, cell, in_family = np.unique(families[word] << 32 | label, return_inverse=True, return_counts=True)
    carriers = np.bincount(label)[label]
    outside, links = carriers - in_family[cell], carriers - 1
    weight = share(np.ones(len(links)), links) if each_label_once else 1
    return share(np.bincount(word, outside * weight), np.bincount(word, links * weight))
