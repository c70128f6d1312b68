"""The stated limits on input. docs/formats.md lists them."""

MEGABYTE = 1 << 20

WORD_CHARACTERS = 10_000
ALTERNATIVES_PER_WORD = 10_000
PATHS_PER_CLAUSE = 1024  # through the token graph of a query, as in Lucene
RULES = 10_000  # lines of a file of rules
COLUMNS = 200  # of a table's header
RECORD_BYTES = 32 * MEGABYTE  # one line, or one document
NESTED_ELEMENTS = 10_000  # of a web page, one within another
UNCLOSED_MARKUP = 500  # brackets and tags of one page of wikitext
CHAPTER_CHARACTERS = 1_000_000  # of USFM, with its markup
WHOLE_FILE_BYTES = 1024 * MEGABYTE  # any file but documents, which are streamed
WHOLE_FILE_LINES = 50_000_000
CELLS = 50_000_000  # of a workbook's sheet, or of a Parquet file other than documents

# A compressed file may expand to the larger of these two.
EXPANSION_BYTES = 128 * MEGABYTE
EXPANSION_RATIO = 100


def megabytes(size: int) -> str:
    return f"{size // MEGABYTE:,} MB"
