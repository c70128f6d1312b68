"""Document files: SGML, JSON Lines, delimited text and SMART, streamed in batches."""
