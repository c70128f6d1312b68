"""The first step for a dataset: loading it, noting its sizes, and writing what is handed out."""

from dataclasses import dataclass, replace

from met._util.output import OutputFolder, file_name
from met.diagnostics import about, diagnose
from met.experiment.steps import Outcome, Step, asked_of_systems
from met.results import DatasetFacts
from met.statistics.paired import refuse_weighted_ranks

TERMS, TRAINING = "terms", "training"  # the folders of what is handed out


def term_list_name(collection: str) -> str:
    return f"{TERMS}/{file_name(collection)}.txt"


@dataclass(frozen=True)
class Prepare(Step):
    @property
    def name(self) -> tuple[str, ...]:
        return ("dataset",)

    @property
    def inputs(self) -> object:
        data, experiment = self.context.data, self.context.experiment
        return [data.collection_state, data.gold_state, asked_of_systems(self.context), experiment.fields, self.files]

    @property
    def files(self) -> list[str]:
        runs = self.context.run_files
        return list(filter(None, (self._term_list, self._training, runs.qrels if runs else None)))

    def work(self) -> Outcome:
        data, job = self.context.data, self.context.job
        try:
            handout, files = data.hand_out(), []
            facts = DatasetFacts(data.name, data.language)
            facts = self._with_gold(facts) if data.has_gold else facts
            facts = self._with_collection(facts) if data.has_collection else facts
        finally:
            data.repeat_diagnostics()
        if handout is not None and job.out and self._term_list:
            # No counts, as they would tell the test words from the others.
            lines = handout.to_frame().write_csv(include_header=False, quote_style="never")
            OutputFolder(job.out).write(self._term_list, lines)
            facts, files = replace(facts, terms=len(handout)), [self._term_list]
        if job.out and self._training:
            from met.experiment.training import training_text

            if text := training_text(data, self._training):
                OutputFolder(job.out).write(self._training, text)
                files.append(self._training)
        if facts.topics and (runs := self.context.run_files):
            runs.write_qrels(data.collection())
            files.append(runs.qrels)
        return Outcome(dataset=facts, left_out=data.left_out, files=files)

    @property
    def _term_list(self) -> str | None:
        data = self.context.data
        return term_list_name(data.name) if self.context.job.out and data.options.handout is True else None

    @property
    def _training(self) -> str | None:
        data = self.context.data
        is_wanted = self.context.job.is_campaign and data.options.gold_train is not None and data.options.handout
        return f"{TRAINING}/{file_name(data.name)}.tsv" if is_wanted else None

    def _with_collection(self, facts: DatasetFacts) -> DatasetFacts:
        data, topics = self.context.data, {}
        collection = data.collection()
        if not collection.judgments and (data.has_gold or self.context.job.is_campaign):
            diagnose("no-retrieval", part="qrels" if collection.topics.height else "topics")
        else:
            if collection.judged.weights is not None:
                refuse_weighted_ranks(self.context.experiment.test)
            titles = dict(collection.scored_topics.select("id", "title").iter_rows())
            topics = {topic: titles[topic] for topic in collection.judged.topics}
        if not collection.documents:
            return replace(facts, topics=topics)
        if topics:
            with about(scoring="retrieval"):
                collection.diagnose_topics(collection.fields(self.context.experiment.fields))
        return replace(
            facts,
            language=collection.language or facts.language,
            terms=len(collection.lexicon) if collection.has_term_list else None,
            bytes=collection.counts.bytes,
            documents=len(collection.docnos),
            stop_list=str(collection.stop_list),
            topics=topics,
        )

    def _with_gold(self, facts: DatasetFacts) -> DatasetFacts:
        data = self.context.data
        gold, training = data.gold(), data.training_words()
        words = gold.words
        in_both = [] if training is None else words.filter(words.is_in(training.implode())).to_list()
        if data.options.words is not None:
            data.words()
        with about(scoring="gold"):
            if data.left_out:
                diagnose(
                    "no-terms" if data.options.handout is True else "not-handed-out",
                    count=len(data.left_out),
                    total=len(data.gold_file().words),
                    examples=data.left_out,
                )
            if in_both:
                diagnose("words-in-both", count=len(in_both), total=len(words), examples=in_both)
        return replace(
            facts,
            language=gold.lexicons[0].language,
            test_words=len(words),
            training_words=None if training is None else len(training),
            words_in_both=in_both,
        )
