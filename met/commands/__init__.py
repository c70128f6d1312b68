"""One function a command. Its command line and its Python function both follow from its parameters.

`met --help` imports these files, so each command imports the code for its work when it runs.
"""
