"""The one route to a score: an experiment, its datasets and systems, its steps, and the campaign that repeats it."""
