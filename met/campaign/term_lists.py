"""The first step for a language: count its collection, write its term list and note its statistics."""

from met._util.output import OutputFolder, file_name
from met.campaign.languages import Language, is_unchanged
from met.campaign.loading import Loaded, left_out_notes, load
from met.campaign.plan import Prepared, Run
from met.campaign.stored import LanguageResult, Topic
from met.io.ir.writing import qrels_lines

TERMS, TREC = "terms", "trec"


def prepare(run: Run, language: Language, earlier: Prepared | None) -> Prepared:
    """The collection is loaded even if `earlier` holds, so that workers find it counted."""
    loaded, config = load(run.campaign, language, run.id), run.campaign.config
    if earlier:
        return earlier
    folder, files = OutputFolder(run.campaign.out), [f"{TERMS}/{file_name(language.name)}.txt"]
    # No counts, as they would tell the test words from the others.
    folder.write(files[0], loaded.lexicon.words.to_frame().write_csv(include_header=False, quote_style="never"))
    if loaded.judged and config.trec_runs:
        files.append(f"{runs_prefix(language)}qrels.txt")
        folder.write(files[1], qrels_lines(loaded.judged.judged.qrels))
    facts = _facts(run, language, loaded)
    if is_unchanged(language.watched):
        run.language_record(language).remember(facts, files)
    return facts, files


def runs_prefix(language: Language) -> str:
    return f"{TREC}/{file_name(language.name)}/"


def _facts(run: Run, language: Language, loaded: Loaded) -> LanguageResult:
    collection, gold, training = loaded.collection, loaded.gold, loaded.training_words
    notes, topics, in_both = list(loaded.notes), [], []
    if loaded.judged:
        titles = dict(loaded.judged.topics.select("id", "title").iter_rows())
        topics = [Topic(id=topic, title=titles.get(topic)) for topic in loaded.judged.judged.topics]
    elif collection:
        notes.append(f"no {'qrels' if collection.topics.height else 'topics'}, so nothing is scored by retrieval")
    if gold:
        notes += left_out_notes(gold)
    if gold and training is not None:
        in_both = gold.lexicon.words.filter(gold.lexicon.words.is_in(training.implode())).to_list()
    return LanguageResult(
        name=language.name,
        language=loaded.lexicon.language or (gold.lexicon.language if gold else None),
        notes=[run.campaign.relative(line) for line in notes],
        terms=len(loaded.lexicon),
        bytes=collection.counts.bytes if collection else None,
        documents=len(collection.docnos) if collection else None,
        stop_list=str(collection.stop_list) if collection else "none",
        topics=topics,
        test_words=len(gold.lexicon) if gold else None,
        training_words=None if training is None else len(training),
        words_in_both=in_both,
    )
