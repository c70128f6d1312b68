"""`met analyse`."""

from met.cli import options


def command(
    collection: options.Collection,
    system: options.System,
    docs: options.Docs = None,
    topics: options.Topics = None,
    qrels: options.Qrels = None,
    stopwords: options.Stopwords = None,
    lang: options.Lang = None,
    encoding: options.Encoding = None,
    out: options.OutFile = None,
    format: options.Format = options.OutputFormat.TABLE,
    table: options.TableName = None,
) -> None:
    """Print a system's analyses of the term list, as a submission.

    The system's strength goes to standard error; --table strength prints only that.

    \b
    Examples:
      met analyse data/ta snowball:tamil > snowball.tsv
      met analyse data/hi light:hi --table strength --format json
    """
    from met.api.analyse import analyse

    options.show_data(
        analyse.result(
            collection,
            system,
            docs=docs,
            topics=topics,
            qrels=qrels,
            stopwords=stopwords,
            lang=lang,
            encoding=encoding,
            table=table,
        ),
        format,
        out,
    )
