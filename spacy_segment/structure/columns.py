"""The tokens of a Doc as arrays. A pass over a Doc is slow, so most come from a table of forms."""

import re
from functools import cached_property

import numpy as np
from spacy.attrs import IDX, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..core.arrays import Bools, Ints, Keys
from ..core.text.forms import FormTable
from .speech import may_end_sound

_MARKUP_SIGNS = re.compile(r"[\n\r\f\x85\u2028\u2029\ufeff\[\]<{♪]|\d:\d\d|base64")
# The table outlives any Doc, so it keeps no long form, such as an encoded image.
_LONGEST_SPELLING = 100
_FORMS = FormTable(
    spellings=(object, 2), length=np.int32, lower=np.uint64, is_space=bool, signs=np.uint8
)
_MARKUP, _SOUND, _BRACKET = 1, 2, 4


class Columns:
    """A Doc's token attributes, each computed on first use."""

    def __init__(self, doc: Doc) -> None:
        self.doc = doc

    def clear(self) -> None:
        """Free what was read, which is large for a long Doc."""
        self.__dict__ = {"doc": self.doc}

    @cached_property
    def text(self) -> str:
        """`doc.text`, in a quarter of the time."""
        if self._column("length").max(initial=0) > _LONGEST_SPELLING:
            return self.doc.text
        rows, forms = self._forms
        is_spaced = np.append(self.starts[1:], self.n_characters)[: len(rows)] > self.ends
        return "".join(forms["spellings"].take(2 * rows + is_spaced).tolist())

    @property
    def n_characters(self) -> int:
        return self.doc[-1].idx + len(self.doc[-1].text_with_ws) if len(self.doc) else 0

    @cached_property
    def starts(self) -> Ints:
        """The first character of each token."""
        return self.doc.to_array(IDX).view(np.int64)

    @property
    def ends(self) -> Ints:
        return self.starts + self._column("length")

    @property
    def lower(self) -> Keys:
        return self._column("lower")

    @property
    def is_space(self) -> Bools:
        return self._column("is_space")

    def may_have_markup(self) -> bool:
        """Whether a token may be a line break, or part of markup, a time or a sound tag."""
        signs = self._column("signs")
        present = np.bitwise_or.reduce(signs)
        if present & _MARKUP or not present & _SOUND:
            return bool(present & _MARKUP)
        # As in "(laughs)" and "(music playing)".
        near = (signs & _SOUND).nonzero()[0][:, None] + np.arange(3)
        return bool((signs.take(near, mode="clip") & _BRACKET).any())

    def _column(self, name: str) -> np.ndarray:
        rows, forms = self._forms
        return forms[name].take(rows)

    @cached_property
    def _forms(self) -> tuple[Ints, dict[str, np.ndarray]]:
        keys = self.doc.to_array(ORTH).view(np.uint64)
        return _FORMS.look_up(keys, lambda i: _describe(self.doc[i].text))


def _describe(form: str) -> tuple[tuple[str, str], int, int, bool, int]:
    signs = _MARKUP * bool(_MARKUP_SIGNS.search(form))
    signs |= _SOUND * may_end_sound(form) | _BRACKET * (")" in form)
    kept = form[:_LONGEST_SPELLING]
    return (kept, kept + " "), len(form), get_string_id(form.lower()), form.isspace(), signs
