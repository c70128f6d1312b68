from met.collection.queries import topics_from
from met.io.ir import qrels
from met.io.ir.grades import Grading, graded


def read_qrels(source, clicks=(), ratings=()):
    """A file's judgments, as a collection without topics has them."""
    rows = topics_from(qrels.read_qrels(source, are_clicks=bool(clicks)), None, source)[1]
    return graded(rows, Grading(clicks, ratings), source)
