"""Learning a stemmer's rules from a collection, and telling what they are worth on new topics."""
