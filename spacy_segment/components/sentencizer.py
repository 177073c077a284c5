"""The `layout_sentencizer` component."""

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..structure.sentences import set_sentence_starts


@Language.factory("layout_sentencizer", assigns=["token.is_sent_start", "doc.sents"])
def make_layout_sentencizer(nlp: Language, name: str) -> "LayoutSentencizer":
    return LayoutSentencizer(name)


class LayoutSentencizer(Pipe):
    """Set sentence starts from punctuation, layout and cues, where none are set yet."""

    def __init__(self, name: str = "layout_sentencizer") -> None:
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        return set_sentence_starts(doc)
