"""The analysers that come with met."""
