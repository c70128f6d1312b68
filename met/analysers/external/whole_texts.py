"""`text:py:…` and `text:cmd:…`: a user's function or program, given whole texts."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import orjson
import polars as pl

from met._util.digest import Recipe
from met._util.parallel import cores
from met.analysers.external import programs, python_code
from met.analysers.external.given_tokens import given_tokens, plain_tokens
from met.analysers.external.text_functions import TextFunction, Version, check_options
from met.analysers.spec import is_spec, parse_spec, real_number
from met.analysers.text_analyser import TOKENS, TextAnalyser
from met.errors import MetError, one_of, quote, unknown
from met.io.source import read_lines

_FORMATS, _PROGRAM_PARAMETERS = ("terms", "json"), ("timeout", "format")
_ENDS_A_LINE = r"[\x00\n\v\f\r\x1c-\x1e\x85\u2028\u2029]"  # for some program or other
_LIKE_A_LIST = r"""^\s*(?:\[\s*(?:[\[\]{"']|\(['"]|\d+,)|\{\s*["'])(?:.*[\]}])?\s*$"""  # as JSON or Python writes one
_LEAST_PART_BYTES = 1 << 18


def text(argument: str, base: Path, *, version: Version = None, parallel: bool = True) -> TextAnalyser:
    """`version` is the user's promise that the output is fixed. Nothing else tells what their code reads."""
    check_options(version, parallel)
    spec = parse_spec(argument) if is_spec(argument) else None
    if not spec or not spec.argument or spec.name.lower() not in ("py", "cmd"):
        raise MetError(
            f"{quote(argument)} is neither a function nor a program. Write text:py:FILE.py:FUNCTION or text:cmd:COMMAND"
        )
    kind = spec.name.lower()
    written = str(replace(spec, name=kind))

    def recipe(files: Sequence[Path]) -> Recipe | None:
        return None if version is None else Recipe(["text", written, version, str(base.absolute())], files)

    if kind == "py":
        target = python_code.locate(spec.argument, base)
        target = replace(target, name=f"text:{target.name}")
        function = python_code.UsersFunction(target, spec.parameters)
        return TextFunction(target.name, function.loaded, recipe(target.files()), parallel)
    for key in spec.parameters:
        if key not in _PROGRAM_PARAMETERS:
            raise unknown("parameter of text:cmd", key, _PROGRAM_PARAMETERS)
    command = programs.locate(spec.argument, base)
    return TextProgram(command, recipe(command.files()), parallel, **spec.parameters)


class TextProgram(TextAnalyser):
    """It reads texts, one a line, and writes a line for each. Blank texts are not sent, as many programs skip them."""

    part_bytes = 1 << 22

    def __init__(
        self,
        command: programs.CommandLine,
        recipe: Recipe | None,
        parallel: bool,
        timeout: float = programs.USUAL_TIMEOUT,
        format: str | None = None,
    ) -> None:
        self._command, self._recipe, self.is_parallel = command, recipe, parallel
        self._name = f"text:cmd:{command.text}"
        self._seconds = real_number(timeout, "cmd's timeout", 0.001)
        self._format = None if format is None else one_of("format of text:cmd", str(format), _FORMATS)

    @property
    def recipe(self) -> Recipe | None:
        return self._recipe

    def part_bytes_for(self, total: int) -> int:
        """Each part pays for a start, so there are as few as keep all cores equally busy."""
        at_once = cores() if self.is_parallel else 1
        rounds = max(1, math.ceil(total / (at_once * self.part_bytes)))
        return max(_LEAST_PART_BYTES, math.ceil(total / (at_once * rounds)))

    def tokens_of(self, texts: pl.Series, *, is_query: bool, with_words: bool) -> pl.DataFrame:
        texts = texts.str.replace_all(_ENDS_A_LINE, " ")
        numbers = texts.str.contains(r"\S").arg_true()
        if numbers.is_empty():
            return TOKENS.to_frame()
        sent = texts.gather(numbers)
        with programs.output_of(self._command, sent, self._seconds, alone=not self.is_parallel) as output:
            tokens = self._tokens_in(read_lines(output)["text"], sent)
        return tokens.with_columns(text=numbers.gather(tokens["text"]))

    def _tokens_in(self, lines: pl.Series, texts: pl.Series) -> pl.DataFrame:
        if len(lines) != len(texts):
            raise MetError(
                f"{self._name} wrote {len(lines):,} lines for {len(texts):,} texts. Write one line for each text, "
                "however long, and empty if it has no terms. Write messages to standard error"
            )
        if self._format == "json":
            return given_tokens(texts.to_list(), self._lists(lines, texts), self._name)
        if self._format is None:
            self._refuse_lists(lines, texts)
        return plain_tokens(lines.str.extract_all(r"\S+"))

    def _lists(self, lines: pl.Series, texts: pl.Series) -> Iterator[object]:
        for at, line in enumerate(lines.to_list()):
            try:
                tokens = orjson.loads(line.strip() or "[]")
            except orjson.JSONDecodeError as error:
                raise self._fault(texts[at], line, f"which is no JSON: {error.msg}") from error
            if not isinstance(tokens, list):
                raise self._fault(texts[at], line, "where a JSON list of tokens is needed")
            yield tokens

    def _refuse_lists(self, lines: pl.Series, texts: pl.Series) -> None:
        """Each line is judged by itself, so that the parts make no difference. A text may itself look like a list."""
        for at in (lines.str.contains(_LIKE_A_LIST) & ~texts.str.contains(_LIKE_A_LIST)).arg_true().head(1):
            raise self._fault(
                texts[at],
                lines[at],
                "which looks like a list. Write text:cmd(format=json):… for JSON lists of tokens, "
                "or text:cmd(format=terms):… for terms between white space, brackets and all",
            )

    def _fault(self, text: str, line: str, problem: str) -> MetError:
        return MetError(f"for the text {quote(text)}, {self._name} wrote {quote(line)}, {problem}")
