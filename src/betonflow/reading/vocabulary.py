"""What the words of a header may mean, by `vocabulary.yaml` and a project's additions to it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rapidfuzz.distance import OSA

from betonflow.config.settings import read_yaml
from betonflow.errors import UserError

# Chinese and Japanese have no spaces, so each character is a word.
_CHARACTERS = "\u3040-\u9fff"
_WORD = re.compile(rf"[{_CHARACTERS}]|\*?[^\W\d_{_CHARACTERS}]+\*?|\d+|[/#%+]")
# Shorter words are too often another real word with one letter changed.
_SHORTEST_CORRECTED = 6


def words_of(text: str) -> list[str]:
    """Split into lower-case words without accents: 'FlyAsh_2' gives fly, ash and 2."""
    # 'Sand 0/2' is a grading, not a ratio.
    text = re.sub(r"(?<=\d)\s*(/|to)\s*(?=\d)|(?<=[a-z]{2})(?=[A-Z][a-z]|ID)|\(s\)", " ", text)
    # 'Type II cement' and 'Grade 100 slag' are amounts, and do not give a type or a grade.
    rest = re.sub(r"(?i:type|grade) ([IV]+[A-Z]?(/[IV]+)?|\d+)\b|#\d+|(?<=CEM) ?[IV]+/", " ", text)
    text = rest if rest.strip() else text
    text = re.sub("['’′`\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.replace("´", "")))
    return _WORD.findall(text.casefold())


@dataclass(frozen=True)
class Meaning:
    """A header's `words`, and for each concept that it names, the positions of those words."""

    words: tuple[str, ...]
    found: Mapping[str, frozenset[int]]

    def says(self, *concepts: str) -> bool:
        return any(concept in self.found for concept in concepts)

    def spells_out(self, concept: str) -> bool:
        """Return whether a word names the concept, and not just a symbol such as 'S' or 'FA'."""
        text = "".join(self.words[i] for i in self.found.get(concept, ()))
        return len(text) > 2 or not text.isascii()

    def other_words(self, *concepts: str) -> list[str]:
        """Return the words that name none of these concepts, without numbers and fillers."""
        taken = {i for concept in (*concepts, "filler") for i in self.found.get(concept, ())}
        return [word for i, word in enumerate(self.words) if i not in taken and not word.isdigit()]

    def only(self, concept: str, *others: str) -> bool:
        """Return whether the header names `concept`, and nothing but that and the `others`."""
        return self.says(concept) and set(self.other_words(concept, *others)) <= {"/"}


class Vocabulary:
    """The bundled terms, with those of `config/vocabulary.yaml` in the `project` folder."""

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
        # Terms are indexed by their first letter, which is "*" if they match a word's end.
        self._terms: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
        for concept, texts in terms.items():
            for words in filter(None, (words_of(str(text)) for text in texts)):
                self._terms[words[0][0]].append((concept, words))
        self._patterns = {
            word for each in self._terms.values() for _, words in each for word in words
        }
        self._known = {word.strip("*") for word in self._patterns}
        self._starts = tuple(word[:-1] for word in self._patterns if word.endswith("*"))
        self._ends = tuple(word[1:] for word in self._patterns if word.startswith("*"))

    def read(self, name: str) -> Meaning:
        """Interpret a header. Misspelt words are corrected, and run-together words are split."""
        words = [part for word in words_of(name.replace("*", " ")) for part in self._repair(word)]
        spans = list(self._find_terms(words))
        found: dict[str, frozenset[int]] = {}
        for concept, span in spans:
            if not any(span < other for _, other in spans):
                found[concept] = found.get(concept, frozenset()) | span
        return Meaning(tuple(words), found)

    def _find_terms(self, words: Sequence[str]) -> Iterator[tuple[str, frozenset[int]]]:
        is_one_symbol = len(words) == 1 or (len(words) == 2 and re.fullmatch(r"\d", words[1]))
        has_subscript = len(words) == 2 and len(words[1]) <= 2
        for start, word in enumerate(words):
            for concept, term in (*self._terms.get(word[0], ()), *self._terms["*"]):
                candidate = words[start : start + len(term)]
                if len(candidate) < len(term) or not all(map(_word_matches, term, candidate)):
                    continue
                is_dimension = has_subscript and start == 0 and concept == "geometry"
                if is_one_symbol or is_dimension or not re.fullmatch("[a-z]", " ".join(term)):
                    yield concept, frozenset(range(start, start + len(term)))

    def _repair(self, word: str) -> list[str]:
        """Return the known words that an unknown one stands for, or else the word itself."""
        if word in self._known or word.endswith(self._ends) or not 5 <= len(word) <= 40:
            return [word]
        if parts := self._split(word):
            return parts
        if word.startswith(self._starts) or len(word) < _SHORTEST_CORRECTED:
            return [word]
        allowed = 1 if len(word) < 10 else 2
        close = [
            known
            for known in self._known
            if known[0] == word[0] and len(known) >= 5 and OSA.distance(word, known) <= allowed
        ]
        return (
            [min(sorted(close), key=lambda known: OSA.distance(word, known))] if close else [word]
        )

    def _split(self, word: str) -> list[str] | None:
        """Divide a word wholly into known words of three letters or more, or a closing unit."""
        if word in self._known and (len(word) >= 3 or word in ("kg", "mm", "id", "no")):
            return [word]
        for cut in range(len(word) - 2, 2, -1):
            if word[:cut] in self._known and (rest := self._split(word[cut:])):
                return [word[:cut], *rest]
        return None


def _word_matches(pattern: str, word: str) -> bool:
    if pattern.endswith("*"):
        return word.startswith(pattern[:-1])
    return word.endswith(pattern[1:]) if pattern.startswith("*") else word == pattern


@cache
def bundled_vocabulary() -> Vocabulary:
    return Vocabulary()


def names_strength(header: str) -> bool:
    return bundled_vocabulary().read(header).says("strength")
