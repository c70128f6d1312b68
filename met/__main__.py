"""`python -m met`."""

from met.cli.main import main

main()
