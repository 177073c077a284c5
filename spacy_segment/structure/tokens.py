"""The text of a Doc, without a Python loop over its tokens."""

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc


def doc_text(doc: Doc) -> str:
    """`doc.text`, which visits every token in Python, from a visit to every distinct one."""
    orths, spaces = doc.to_array([ORTH, SPACY]).T
    distinct, inverse = np.unique(orths, return_inverse=True)
    words = np.array([doc.vocab.strings[orth] for orth in distinct.tolist()], dtype=object)
    return "".join(np.stack([words, words + " "])[spaces, inverse].tolist())
