"""A system in a form that can be deployed: as settings of a search engine, or as a Python module."""
