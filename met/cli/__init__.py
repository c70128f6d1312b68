"""The command line, which follows from the commands."""
