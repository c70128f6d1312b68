"""Shared tasks: the config, the runner and stored results."""
