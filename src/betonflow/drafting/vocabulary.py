"""What a header's words may mean, by `vocabulary.yaml` and a project's additions to it."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from betonflow.config.settings import read_yaml
from betonflow.errors import UserError

# Chinese and Japanese have no spaces, so each character is a word.
_CHARACTERS = "\u3040-\u9fff"
_WORD = re.compile(rf"[{_CHARACTERS}]|\*?[^\W\d_{_CHARACTERS}]+\*?|\d+|[/#%+]")


def words_of(text: str) -> list[str]:
    """Lower-case words without accents: 'FlyAsh_2' gives fly, ash and 2, and "f'c" gives fc."""
    # 'Sand 0/2' is a grading, not a ratio.
    text = re.sub(r"(?<=\d)\s*(/|to)\s*(?=\d)|(?<=[a-z]{2})(?=[A-Z][a-z]|ID)|\(s\)", " ", text)
    # Nor does 'Type II cement' or 'Grade 100 slag' tell a type or a grade.
    text = re.sub(r"(?i:type|grade) ([IV]+[A-Z]?(/[IV]+)?|\d+)\b|#\d+|(?<=CEM) ?[IV]+/", " ", text)
    text = re.sub("['’′`\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.replace("´", "")))
    return _WORD.findall(text.casefold())


@dataclass(frozen=True)
class Meaning:
    """`found` has, for each concept that a header names, the positions of its words."""

    words: tuple[str, ...]
    found: Mapping[str, frozenset[int]]

    def says(self, *concepts: str) -> bool:
        return any(concept in self.found for concept in concepts)

    def without(self, *concepts: str) -> str:
        """The words that are neither of these concepts nor numbers."""
        taken = {i for concept in concepts for i in self.found.get(concept, ())}
        return " ".join(w for i, w in enumerate(self.words) if i not in taken and not w.isdigit())

    def only(self, concept: str, *others: str) -> bool:
        """Whether it names `concept`, and nothing but that and the others."""
        return self.says(concept) and not self.without(concept, *others).strip("/ ")


class Vocabulary:
    def __init__(self, project: Path | None = None) -> None:
        terms = read_yaml(Path(__file__).with_suffix(".yaml"))
        if project and (own := project / "config" / "vocabulary.yaml").exists():
            for concept, more in read_yaml(own).items():
                if concept not in terms or not isinstance(more, list):
                    raise UserError(
                        f"{own}: expected lines such as `cement: [sement]`, not `{concept}`. The "
                        f"meanings are: {', '.join(terms)}."
                    )
                terms[concept] += more
        self._patterns = {concept: _pattern(each) for concept, each in terms.items()}

    def read(self, name: str) -> Meaning:
        words = words_of(name.replace("*", " "))
        text = " ".join(words)
        spans = [
            (concept, frozenset(range(start, start + match[1].count(" ") + 1)))
            for concept, pattern in self._patterns.items()
            for match in pattern.finditer(text)
            for start in [text.count(" ", 0, match.start())]
        ]
        found: dict[str, frozenset[int]] = {}
        for concept, span in spans:
            if not any(span < other for _, other in spans):
                found[concept] = found.get(concept, frozenset()) | span
        return Meaning(tuple(words), found)


def _pattern(terms: Sequence[object]) -> re.Pattern[str]:
    """Finds the longest term that starts at each word."""
    texts = sorted(filter(None, (" ".join(words_of(str(t))) for t in terms)), key=len, reverse=True)
    choices = [
        rf"^{text}(?=( \d)?$)"
        if re.fullmatch("[a-z]", text)
        else re.escape(text).replace(r"\*", r"\S*")
        for text in texts
    ]
    return re.compile(rf"(?<!\S)(?=({'|'.join(choices)})(?!\S))")


@cache
def names_strength(header: str) -> bool:
    return Vocabulary().read(header).says("strength")
