"""`met init`: start a campaign."""

import shlex
from importlib.resources import files

from met._util.output import OutputFolder, write_file
from met.api.command import Command
from met.campaign.config import CONFIG_NAME
from met.errors import MetError
from met.io.source import PathName, user_path
from met.report.tables import Column, Result, Table


@Command
def init(folder: PathName) -> Result:
    """Write a commented campaign.toml in the folder, with an empty submissions/ beside it."""
    place = user_path(folder)
    config, submissions = place / CONFIG_NAME, place / "submissions"
    if config.exists():
        raise MetError(f"{config} exists, and is kept. `met run {config}` runs it")
    write_file(config, files("met.campaign").joinpath("starter.toml").read_bytes())
    OutputFolder(submissions).make()
    rows = [
        {"path": str(config), "purpose": "The config: name your collections and gold in it"},
        {"path": str(submissions), "purpose": "A folder for each system, with a file such as hi.tsv for each language"},
    ]
    columns = [Column("path", "Path"), Column("purpose", "Purpose")]
    steps = [
        f"The config expects a collection in {place / 'data/hi'}. Name your own in it, or fetch that one:",
        f"  met collect bible:hi --out {shlex.quote(str(place / 'data/hi'))}",
        f"Then: met run {shlex.quote(str(config))}",
    ]
    return Result([Table("files", "A new campaign", columns, rows, steps)])
