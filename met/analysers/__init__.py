"""Everything that maps words to analyses: files, programs and built-ins."""
