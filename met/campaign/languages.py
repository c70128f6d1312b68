"""A campaign's languages: where their files are, and whether they have changed. Nothing here counts them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from met._util.digest import digest
from met.analysers.analyser import fingerprint
from met.campaign.config import Campaign, LanguageConfig
from met.campaign.kept_notes import kept_notes
from met.collection.parts import Parts, find_parts
from met.collection.providers import IRDS, Dataset, dataset_of
from met.errors import MetError
from met.io.archives import File, files_under
from met.io.ir.topics import declared_language
from met.io.source import Source
from met.languages import language_code, language_named_by


@dataclass(frozen=True)
class Language:
    name: str
    code: str | None
    config: LanguageConfig
    parts: Parts | None  # None without a collection, and for one of ir_datasets
    test_gold: Source | None
    training_gold: Source | None
    state: str  # changes whenever a file or a setting of the language does
    watched: list[File]  # the files whose content went into the state, as they were then

    @property
    def dataset(self) -> str | None:
        return _dataset(self.config)


def find_languages(campaign: Campaign) -> list[Language]:
    """Stops with one message for all the files that are missing."""
    problems, languages = [], []
    for name, config in campaign.config.languages.items():
        named = _named_paths(campaign, config)
        missing = [f"  {name}, {key}: {campaign.relative(path)}" for key, path in named.items() if not path.exists()]
        if not missing:
            try:
                languages.append(_language(campaign, name, config))
            except MetError as error:
                missing = [f"  {name}: {campaign.relative(error)}"]
        problems += missing
    if problems:
        heading = f"{campaign.file.name} names files that are missing. Paths start from {campaign.base}:"
        remedy = "Put them there, change the paths, or remove the languages that you do not need."
        raise MetError("\n".join([heading, *problems, *filter(None, [remedy, campaign.config.where_to_ask])]))
    return languages


def is_unchanged(files: list[File]) -> bool:
    return all(Path(file.path).is_file() and files_under(Path(file.path)) == [file] for file in files)


def _dataset(config: LanguageConfig) -> str | None:
    return config.collection if (config.collection or "").lower().startswith(IRDS) else None


def _dataset_state(dataset: Dataset, config: LanguageConfig) -> str:
    """A digest of the parts that the config does not override. A fault in them fails the language later, alone."""
    try:
        with kept_notes():
            return digest(
                None if config.docs else dataset.docs().key(),
                None if config.topics else dataset.topics(),
                None if config.qrels else dataset.qrels(),
            )
    except MetError as error:
        return digest(str(error))


def _named_paths(campaign: Campaign, config: LanguageConfig) -> dict[str, Path]:
    parts = {part: path for part, path in config.paths(campaign.base).items() if isinstance(path, Path)}
    others = {
        "collection": None if _dataset(config) else config.collection,
        "gold_test": config.gold_test,
        "gold_train": config.gold_train,
    }
    return parts | {key: campaign.path(given) for key, given in others.items() if given}


def _language(campaign: Campaign, name: str, config: LanguageConfig) -> Language:
    named = _named_paths(campaign, config)
    code = language_code(config.lang) if config.lang else language_named_by(name)
    test, training = (
        Source.of(named[key], "gold", config.encoding, config.column) if key in named else None
        for key in ("gold_test", "gold_train")
    )
    parts, documents = None, b""
    files = list(named.values())
    if dataset := dataset_of(_dataset(config)):
        code = code or (dataset.language and language_code(dataset.language))
        documents = _dataset_state(dataset, config).encode()
    elif config.collection or config.docs:
        given = config.paths(campaign.base)
        parts = find_parts(
            named.get("collection"),
            **given,
            lang=config.lang,
            scripts=config.scripts,
            column=config.column,
            encoding=config.encoding,
        )
        code = parts.language or code
        if code is None and parts.topics:
            with suppress(MetError):  # a fault in the topics fails the language later, alone
                code = declared_language(parts.topics.data())
        parts = replace(parts, name=name, language=code)
        listing = (f"{file.path} {file.size} {file.stamp}" for file in files_under(parts.docs.path))
        documents = "\n".join(listing).encode(errors="replace")
        sources = (parts.topics, parts.qrels, parts.stopwords, test, training)
        files = [source.path for source in sources if isinstance(source, Source)]
    watched = [file for path in files for file in files_under(path)]
    settings = [config.model_dump(exclude={"systems"}), repr(parts), code]
    content = fingerprint(settings, "stopwordsiso", [Path(file.path) for file in watched])
    if content is None:
        raise MetError("topics, qrels, stop lists and gold must be plain files, as a campaign reads them again")
    return Language(name, code, config, parts, test, training, digest(content, documents), watched)
