"""Views of results: tables and HTML."""
