"""The command line: one thin file per command. Heavy imports stay inside functions, so that help is instant."""
