"""One file per command. Each holds the command's logic; the CLI and `met.<command>` both call it."""
