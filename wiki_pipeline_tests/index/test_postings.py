from collections import Counter

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from wiki_pipeline.index.postings import Postings, count_terms

TERMS = st.text("abé限", min_size=1, max_size=3)


@given(st.lists(st.tuples(st.lists(TERMS, min_size=1, max_size=6), st.booleans()), max_size=6), TERMS)
def test_postings_give_what_counting_each_row_would(rows, asked):
    texts = pa.array([" ".join(terms) for terms, _ in rows], pa.string())
    postings = Postings(count_terms(pa.table({"_rowid": np.arange(len(rows)), "terms": texts})))
    for term in {asked, *(term for terms, _ in rows for term in terms)}:
        expected = [(row, terms.count(term)) for row, (terms, _) in enumerate(rows) if term in terms]
        assert list(zip(*postings.holding(term), strict=True)) == expected
    chosen = np.array([is_chosen for _, is_chosen in rows], bool)
    held = Counter(term for terms, is_chosen in rows if is_chosen for term in set(terms))
    for prefix in ("", asked[0], asked):
        assert postings.frequencies(chosen, prefix) == {term: n for term, n in held.items() if term.startswith(prefix)}
