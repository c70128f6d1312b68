"""The code for the way from a canonical target to an entity as found."""

import re
from dataclasses import dataclass

_CODE = re.compile(r"c([0-9]{1,2})d([0-9]{1,2})([cmf]{0,3})")


@dataclass(frozen=True, order=True)
class Code:
    compoundings: int = 0
    derivations: int = 0
    class_change: bool = False
    stem_change: bool = False
    inflection: bool = False

    @classmethod
    def parse(cls, text: str) -> "Code | None":
        """`C1D0f`, in any letter case and with any spaces; None if the text is no code."""
        match = _CODE.fullmatch(re.sub(r"\s", "", text).lower())
        return match and cls(int(match[1]), int(match[2]), *(letter in match[3] for letter in "cmf"))

    def __str__(self) -> str:
        letters = "c" * self.class_change + "m" * self.stem_change + "f" * self.inflection
        return f"C{self.compoundings}D{self.derivations}{letters}"

    def __add__(self, other: "Code") -> "Code":
        """The code of two words of one name."""
        return Code(
            self.compoundings + other.compoundings,
            self.derivations + other.derivations,
            self.class_change or other.class_change,
            self.stem_change or other.stem_change,
            self.inflection or other.inflection,
        )

    @property
    def steps(self) -> int:
        return self.compoundings + self.derivations

    @property
    def is_relevant(self) -> bool:
        return self != Code()

    @property
    def is_complex(self) -> bool:
        return self.steps > 0
