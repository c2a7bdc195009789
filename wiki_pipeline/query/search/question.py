"""A question as weighted terms and a vector."""

from itertools import pairwise

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from wiki_pipeline.index.embedding import Vectors
from wiki_pipeline.index.terms import is_unspaced, joined, terms, tokens, words
from wiki_pipeline.query.search.corpus import Corpus
from wiki_pipeline.query.search.names import Names
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.vocabulary import Vocabulary

# A pasted page is searched by its beginning.
_MOST_TOKENS, _MOST_TERMS = 200, 128
# A pair or a whole identifier repeats what its words already say.
_WEIGHT_OF_A_WHOLE = 0.5
_SHORTEST_MISSPELLING, _SHORTEST_BEGINNING = 6, 2
_PAIRS_FOR_A_CHARACTER = 12


class SearchQuery:
    def __init__(self, text: str, corpus: Corpus, names: Names, vocabulary: Vocabulary) -> None:
        self._corpus = corpus
        fillers = vocabulary.load("search")["fillers"]
        self._stop_words = set(fillers["words"])
        #: All of its words in order, for finding names.
        self.words = words(text)[:_MOST_TOKENS]
        self.namings = names.said_in(self.words)
        # An alias from front matter or a decision is in no chunk, so its entity's name is searched for.
        self.stand_ins = {
            word: words(corpus.tables.get(Entity, naming.entity_id).name)
            for naming in self.namings
            for word in self.words[naming.start : naming.end]
            if naming.entity_id and not corpus.frequency(word)
        }
        # Nor is the name of a file, so its title is.
        for naming in self.namings:
            if naming.file is not None:
                said = self.words[naming.start : naming.end]
                self.stand_ins |= dict.fromkeys(said, words(corpus.titles[naming.file]))
        self.unknown: list[str] = []
        self.corrected: dict[str, str] = {}
        #: The rarity of the words that nothing holds, had they been there.
        self.missing_weight = 0.0

        bare = text
        for phrase in sorted(fillers["unspaced"], key=len, reverse=True):
            bare = bare.replace(phrase, " ")
        written = tokens(bare)[:_MOST_TOKENS]
        telling = [token for token in written if not self._is_filler(token)] or tokens(text)[:_MOST_TOKENS]
        self.is_unspaced = any(map(is_unspaced, tokens(text)))
        #: Those of its Chinese that are no filler.
        self.characters = {character for token in telling if is_unspaced(token) for character in token}
        weights: dict[str, float] = {}
        for token in dict.fromkeys(telling):
            weights |= dict.fromkeys(self._find(token, is_last=token == telling[-1]), 1.0)
            if "_" in token or (token[0].islower() and not token.islower()):  # typed as an identifier
                weights[terms(token)[-1]] = 1.0
        spaced = [token for token in telling if not is_unspaced(token)]
        for whole in [*terms(text), *(joined(first, second) for first, second in pairwise(spaced))]:
            if whole not in self.words or is_unspaced(whole):
                weights.setdefault(whole, _WEIGHT_OF_A_WHOLE)

        self.terms = corpus.known(weights)[:_MOST_TERMS]
        #: Each term with its other endings.
        self.forms = list(map(corpus.forms_of, self.terms))
        factors = np.array([weights[term] for term in self.terms], np.float32)
        self.weights = corpus.idf(self.terms) * factors
        #: The weights of the words alone: what a full answer would cover.
        self.word_weights = self.weights * (factors == 1)

        model = corpus.snapshot.model
        self.vector: Vectors | None = None
        if model and telling and model.understands(text) and model.for_questions.get():
            self.vector = model.embed_query(text)

    def _is_filler(self, token: str) -> bool:
        """The word "it" is one, and "IT" is not."""
        return token.lower() in self._stop_words and not (len(token) > 1 and token.isupper())

    def _find(self, token: str, is_last: bool) -> list[str]:
        """The token's words or, for one that nothing holds, what may have been meant."""
        corpus = self._corpus
        parts = [part for word in words(token) for part in self.stand_ins.get(word, [word])]
        parts = [corpus.endings.as_held(part) for part in parts]
        absent = [part for part in parts if not corpus.frequency(part)]
        if not absent:
            # "foo-logger" is unknown although "foo" and "logger" are not.
            is_new = len(parts) > 1 and not is_unspaced(token) and not corpus.frequency(terms(token)[-1])
            if is_new and parts == words(token) and not corpus.may_hold_phrase(parts):
                self.unknown.append(token)
                self.missing_weight += corpus.highest_idf
            return parts
        if is_unspaced(token):
            if len(token) == 1:
                return corpus.spellings(token)[:_PAIRS_FOR_A_CHARACTER] if self.words == parts else []
            # A pair that straddles two words is no word, so only characters in no known pair are missing.
            known = "".join(part for part in parts if part not in absent)
            lost = [character for character in token if character not in known]
            self.missing_weight += corpus.highest_idf * len(lost) / 2
            self.unknown += [] if known else [token]
            return parts
        if corpus.frequency(terms(token)[-1]):  # "PostgreSQL" where the text has "postgresql"
            return [*parts, terms(token)[-1]]
        self.unknown.append(token)
        # A misspelt word may have been stemmed unlike the right one.
        as_typed = self._guess(token.lower(), is_last=False) if len(parts) == 1 else None
        guesses = [guess for part in absent if (guess := as_typed or self._guess(part, is_last))]
        self.missing_weight += corpus.highest_idf * (len(absent) - len(guesses) / 2)
        if guesses:
            self.corrected[token] = " ".join(guesses)
        return parts + guesses

    def _guess(self, term: str, is_last: bool) -> str | None:
        spellings = self._corpus.spellings
        may_be_misspelt = term.isalpha() and len(term) >= _SHORTEST_MISSPELLING
        if may_be_misspelt and (
            near := process.extractOne(term, spellings(term[0]), scorer=OSA.distance, score_cutoff=1)
        ):
            return near[0]
        if is_last and len(term) >= _SHORTEST_BEGINNING:
            return next(iter(spellings(term)), None)
        return None
