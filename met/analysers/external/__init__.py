"""Users' own analysers: files, programs and Python code."""
