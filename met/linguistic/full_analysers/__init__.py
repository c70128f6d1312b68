"""Analysers that give each word a set of analyses: scoring them against gold, and comparing them with each other."""
