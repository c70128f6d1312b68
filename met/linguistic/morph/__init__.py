"""Systems against gold analyses: the metrics of `met morph`, one to a file. `scoring` is the way in."""
