"""The words of every diagnostic, by its code."""

from collections.abc import Callable

from met.errors import examples
from met.io.columns import how_to_name
from met.report.phrases import worded

type Wording = str | Callable[..., str]

NO_ONE_STEM = "overlapping terms, such as n-grams, give a word no one stem"
_SOME_WORDS = "{count:,} of the {total:# word}, such as {word:quoted}"
_NOT_HANDED_OUT = (
    "{count:,} of the {total:# test word} {count:is/are} not on the handed-out list, and {count:is/are} scored for no "
    "system: {examples:first3}"
)


def _missing_words(file: str, count: int, total: int, unneeded: int = 0, lines: int = 0) -> str:
    template = "{file} lacks {count:,} of the {total:# word}, which {count:stays/stay} unanalysed"
    if unneeded:
        template += "; {unneeded:,} of its {lines:# entry/# entries} {unneeded:is/are} not needed"
    return worded(template, file=file, count=count, total=total, unneeded=unneeded, lines=lines)


def _unread_columns(file: str, part: str | None, role: str, read: list[str], **found: list[str]) -> str:
    first, *others = found["examples"]
    remedy = how_to_name(part, role, [*read, first])
    return f"{file}: {examples([first, *others], 8)} {'are' if others else 'is'} not read. To change that, {remedy}"


def _training_topics(other_half: str | None) -> str:
    return f"Score them with --split {other_half}" if other_half else "Learn with --split dev, and score on test"


# On the input. The templates are those of `worded`.
NOTES: dict[str, Wording] = {
    # Files
    "unread-columns": _unread_columns,
    "stray-text": "{file}, line {line}: text outside any <DOC> is left out: {text:quoted}",
    "bad-bytes": "{count:# byte is/# bytes are} no text, and {count:is/are} read as a break between words, in "
    "{total:# file}: {examples:paths}",
    "not-documents": "{file}: {count:# file is/# files are} left out, as {count:it seems/they seem} to hold no "
    "documents: {examples:first6}",
    "texts-among-pages": "{file}: beside the pages, {count:# text file is a document/# text files are documents} too: "
    "{examples:first3}. --exclude leaves files out",
    "idle-pattern": "--exclude {pattern:quoted} fits no file in {file}",
    "partial-response": "{file} holds only {count:,} of the {total:# hit} of its search",
    "title-line": "{file}: {text:quoted} on line {line} is taken as a title",
    "skipped-files": "{count:# file is/# files are} not read as text, and {count:is/are} left out: {examples:first3}",
    "hostless-tokens": "{file}: {count:,} of {total:# token} {count:is a multiword token/are multiword tokens} with no "
    "one host to give {count:its/their} lemma, and {count:is/are} left out: {examples:first3}",
    "spaced-forms": "{file}: {count:,} of {total:# form} {count:holds/hold} a space, and {count:is/are} left out",
    "forms-without-lemma": "{file}: {count:,} of {total:# form} {count:has/have} no lemma, and {count:is/are} left out",
    # Collections
    "test-split": "using the test split, {file}; --qrels chooses another",
    "same-split": "the {part} are those of the split {split}, as the judgments are",
    "subset": "using the subset {name}",
    "topics-from-judgments": "{file} gives the topics: {count:# query/# queries}",
    "unrated-rows": "{file}: {count:,} of {total:# row} {count:rates/rate} no document, and {count:is/are} left out",
    "grades-from-clicks": "a document's clicks for a query are summed, and the fewest are {rule}. With fewer, "
    "{count:,} of {total:# pair} {count:stays/stay} unjudged",
    "grades-from-ratings": "a document's ratings for a query are averaged, and the least is {rule}",
    "unasked-topics": "{count:,} of {total:# topic} {count:is/are} never asked in {file}, and {count:is/are} not "
    "scored ({examples:first2})",
    "padded-topics": "topic ids are matched without leading zeros: {own:quoted} is the judgments' {judged:quoted}",
    "no-topics-in-dataset": "{dataset} has no topics. These parts of it have judgments: {examples:first6}",
    "translated-queries": "{dataset}: the queries are the {translator} translations into the documents' language",
    "empty-documents": "{count:,} of {total:# document} {count:is/are} empty: {examples:first3}",
    "repeated-documents": "{count:# document repeats/# documents repeat} an earlier one's id and text, and "
    "{count:is/are} left out: {examples:first3}",
    "unselected-pages": "--selector fits nothing in {count:,} of {total:# page}, which {count:is/are} read whole: "
    "{examples:first3}",
    "ids-as-judged": "the documents' files are named as in the judgments, which is --column docs.id={form}",
    "compound-stop-words": "{file}: {count:# entry is/# entries are} more than one word, and {count:stops/stop} "
    "nothing: {examples:first3}",
    "topics-without-text": "{file}: {count:# has/# have} a missing value for {count:its/their} text, and "
    "{count:finds/find} nothing ({examples:first3})",
    "empty-topics": "{count:# topic has/# topics have} no {fields:either} and {count:retrieves/retrieve} nothing: "
    "{examples:first3}",
    "unmatched-topics": "{count:,} of {total:# topic} {count:shares/share} no word with the documents, and "
    "{count:retrieves/retrieve} nothing without stemming. {count:It begins/They begin} with {examples:first3}",
    "judged-topics-not-given": "{count:,} of {total:# judged topic} {count:is/are} not among the given topics and "
    "{count:is/are} not scored ({examples:first2})",
    "unjudged-topics": "{count:,} of {total:# topic} {count:has/have} no judgments and {count:is/are} not scored "
    "({examples:first2})",
    "unanswerable-topics": "{count:,} of {total:# topic} {count:has/have} no relevant document here and "
    "{count:scores/score} 0 for every system ({examples:first2})",
    "absent-documents": "{count:,} of {total:# relevant document} {count:is/are} not in the collection "
    "({examples:first2})",
    "cranfield-grades": "Cranfield's grades 1 (best) to 4 are read as gains 4 to 1; -1 is not relevant",
    "topics-by-position": "the judgments number the queries by position, not by their ids, and so does met",
    "no-retrieval": "no {part}, so nothing is scored by retrieval",
    "spaced-ids": "TREC's formats cannot hold white space in an id, so the files that met writes have %20 for a space",
    "texts-without-body": "{count:# text has/# texts have} no body and {count:is/are} left out: {examples:first3}",
    "untitled-texts": "{count:# text has/# texts have} no title fit for a topic; {count:it is a document/they are "
    "documents} that no topic seeks",
    "pages-without-keywords": "{count:# page has/# pages have} no keywords of {count:its/their} own; no topic seeks "
    "{count:it/them}",
    "short-texts": "{count:# text is/# texts are} too short to give up {count:its/their} first words; no topic seeks "
    "{count:it/them}",
    "sampled-topics": "a sample of {count:# topic} is kept. --max-topics keeps more",
    "pages-without-content": "--selector fits nothing in {count:# page}, left out: {examples:first3}",
    "repeated-titles": "{count:# text begins with its/# texts begin with their} title, which is removed",
    "stop-list-kept": "{file} is kept, and will be this collection's stop list",
    # Systems
    "missing-words": _missing_words,
    "joined-words": "{file} has some of them only within longer units: {examples:first3}. Give lt-proc a list of words "
    "directly, since after apertium-destxt it joins neighbouring lines",
    "unproven-mark": "{file} gives {analysis:quoted} for {word:quoted}; {mark:quoted} is taken as part of a morpheme",
    "lines-repeat-words": "each line of {file} begins with its word, so the rest is taken as the analysis",
    "paired-by-position": "{file} is paired with the gold by position: {count:,} of its words {count:is/are} spelt "
    "differently",
    "no-affix-rules": "{file} has no affix rules, so this dictionary stems nothing",
    "morfessor-words": "morfessor trains on the {count:,} commonest of {total:# word}; morfessor(words=N) sets that",
    "baselines-without-learners": "baselines leaves out {systems:listed}, which learn from a word list. Give a "
    "corpus's words with --words FILE, as `met terms COLLECTION --counts` writes them",
    "strange-documents": "{count:,} of the {total:# document} of the run {count:is/are} not in the collection: "
    "{examples:first3}",
    "no-submissions": "no file fits {patterns:either}",
    "unmatched-files": "{count:# file is/# files are} not scored: {examples:paths}. The table `unmatched` says why",
    "identical-systems": "{systems:listed} give the same analyses, as far as they are scored",
    # Exports
    "export-unjudged": "there is no score, as the collection has no {part}",
    "export-not-held-out": "there is no score, as the rules were learnt from topics of both halves. Quote the "
    "cross-validated score of `met learn`, or learn with --split dev",
    "export-markup": "met takes HTML and entities out of the documents, and the export does not, which changes the "
    "counts of {examples:first3} ({count:,} in all). Index the text without its markup",
    "export-unnormalised": "the engine will not bring some spellings in the documents to NFC, as met does: "
    "{examples:first3} ({count:,} in all). Normalise the text before you index it",
    # Gold
    "test-words-withheld": "{file} leaves out {count:# word} that the test gold also holds",
    "unwritable-training-words": "{file} leaves out {count:# word} whose analyses a submission cannot hold: "
    "{examples:first3}",
    "training-not-handed-out": "the training gold is not handed out, as it would be refused as a submission: {reason}",
    "gold-without-analysis": "{file}: {count:# word has/# words have} no analysis, and {count:is/are} left out: "
    "{examples:first3}",
    "unsettled-words": "{file}: {count:# word is/# words are} undecided or {count:lacks its/lack their} analysis, and "
    "{count:is/are} left out",
    "set-aside": "{count:# word is/# words are} set aside, since {mapping} does not cover {examples:first3}. See "
    "--table uncovered",
    # The studies
    "different-tagsets": "{one} ({tags:first3}) and {other} ({other_tags:first3}) have different tagsets, and are not "
    "compared. Give a --mapping, such as minif",
    "not-compared": f"{{one}} and {{other}} are not compared: {NO_ONE_STEM}",
    "uncovered-as-written": "{file}: {mapping} does not cover {examples:first8}, which are compared as written",
    "words-in-no-list": "{count:,} of the {total:# word} of {file} {count:is/are} in none of the lists",
    "untagged-words": "{file}: {count:,} of {total:# word} {count:has/have} no {column}, and {count:is/are} not scored",
    "one-level": "{file} has one level, so it misses every nested entity. --level outer leaves those out",
    "strange-types": "{file} has types that the gold lacks, which count as wrong: {examples:first5}",
    "ill-formed-tags": "{file}: {count:# run} of {level} tags {count:is/are} not {scheme}, and so no "
    "{count:entity/entities}",
    "uncoded-entities": "{count:,} of the {total:# gold entity/# gold entities} {count:has/have} no code, and "
    "{count:is/are} left out of the tables of codes: {examples:first3}. Each needs a code, or a target and --analyser",
    "unused-codes": "{file}: {count:# row matches/# rows match} no entity that is scored: {examples:first3}",
    # Figures
    "no-font": "no installed font has the letters of {examples:first3}, so PDF and PNG figures lack them. Install the "
    "Noto fonts",
    # What is stored
    "entry-in-use": "{folder} is in use, and is kept",
    "stored-note": "{text}",
    "earlier-definitions": "these scores were stored under earlier definitions, and are shown as stored. Some may "
    "mislead, such as Bpref without non-relevant judgments, or the strength of n-grams. The changelog lists all; `met "
    "run` gives today's",
}

# On how to read a score.
FOOTNOTES: dict[str, Wording] = {
    "changes-nothing": "no word is changed, so this is the score of no stemming",
    "changes-no-query": "no query term's postings are changed, so each query finds the documents that it does without "
    "stemming",
    "own-documents": "for {count:,} of {total:# topic}, the document with the topic's own id and text is not retrieved",
    "undefined-scores": "{model} is undefined for {count:# topic-document pair}, which {count:is/are} not retrieved",
    "undefined-measure": "{measure} is undefined, as it needs documents that are judged non-relevant, and there are "
    "none",
    "pool-bias": "the judgments favour {best_judged}, with fewer unjudged documents in its top ten, so this score "
    "may be too low",
    "set-depth": "each topic retrieves at most {depth:# document}",
    "own-stop-words": "the collection's stop list is not applied, since a chain has its own stop words or none",
    "stop-list-on-terms": "the stop list is matched against its terms, as it does not tell which words they come from. "
    "A stop word that it changes stays in",
    "tokenless-topics": "{count:,} of {total:# topic} {count:is/are} left with no token, and {count:scores/score} 0: "
    "{examples:first3}",
    "topics-not-in-run": "{count:,} of {total:# topic} {count:is/are} not in the run, and {count:scores/score} 0: "
    "{examples:first3}",
    "ranks-unused": "the scores give the order, as in trec_eval, though they do not bear out the ranks of {count:,} of "
    "{total:# topic}",
    "run-cut": "the run has up to {most:# document} a topic, and only the first {depth:counts/# count}",
    "shallow-run": "the run stops at {most:# document} a topic, where others may have {depth:,}",
    "not-handed-out": _NOT_HANDED_OUT,
    "no-terms": f"{_NOT_HANDED_OUT}. A term is one word in the list's scripts, with no digit or punctuation, and no "
    "stop word",
    "words-in-both": "{count:,} of the {total:# test word} {count:is/are} also in the training gold: {examples:first3}",
    "learners-not-scored": "not scored, with no documents or words to learn from: {systems:listed}",
    "unfit-gold": "{reason}",
    "no-one-stem": f"undefined, as {NO_ONE_STEM}",
    "gold-names-no-lemmas": "the gold names no lemmas, so a word's first morpheme that is no tag stands for its lemma",
    "gold-unspelt": f"left out, as the gold's morphs do not spell them: {_SOME_WORDS}",
    "mostly-unspelt": f"undefined, as its morphs do not spell {_SOME_WORDS}",
    "some-unspelt": f"counted as wrong, as its morphs do not spell them: {_SOME_WORDS}",
    "treebank-gold": "a treebank holds only the analyses that occur in its text, so precision here is a lower bound",
    "words-await-verdicts": "{count:# word awaits/# words await} a verdict or the second stage, and {count:is/are} not "
    "gold yet",
    "unjudged-unrecognised": "recall is undefined, since {count:# unrecognised word} {count:has/have} no verdict",
    "missed-without-pos": "recall by part of speech is undefined, since {count:# missed word} {count:has/have} none",
    "words-planted": "planted words were not in the text. They stand at random places, where a reader may notice them",
    "words-not-hidden": "{count:# gold word} {count:is/are} left out, since "
    "{count:it is no single token/they are no single tokens} and would stand out: {examples:first3}",
    "training-topics": "the rules were learnt from some or all of these topics, so the score overstates them",
    "learnt-from-documents": "with no {part}, the rules are learnt from the documents alone, and have no score",
    "base-not-held-out": "{system} was itself learnt from these topics, so none can be held out, and the rules have no "
    "score",
    "nothing-held-out": "all topics seek the same documents, so none can be held out, and the rules have no score",
    "held-out-half": "only the {split} half of the topics is scored, as the rules were learnt from the other",
    "late-run": "unofficial, as it is not known to have come by the deadline",
    "standing-run": "a late file has replaced the one that came in time, whose stored scores these are. They have no "
    "test against gold",
    "stored-footnote": "{text}",
}

# What to do about a footnote. It stays out of tables for print.
ADVICE: dict[str, Wording] = {
    "late-run": "If it came earlier than it reached this folder, give its time under [received] in the config",
    "run-cut": "--depth sets how many documents count",
    "shallow-run": "--depth {most} would cut all runs alike",
    "missed-without-pos": "Fill in the analyses of the missed words",
    "words-not-hidden": "Remove them from the gold before scoring, since no participant sees them",
    "training-topics": _training_topics,
}

# The footnotes without which a score would mislead. They stand under every table that holds it, also in print.
CAVEATS = ("training-topics", "words-in-both", "pool-bias")
