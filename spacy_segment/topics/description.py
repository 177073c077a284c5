"""The title, the keywords and the exemplar of each topic."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from spacy.tokens import Doc, Span

from ..core.arrays import Bools, Ints, Matrix
from ..core.text.collection import Collection
from ..core.topic_hmm.statistics import Statistics
from ..describe.titles import topic_title
from ..structure import set_structure
from .records import Record
from .table import Topic

N_KEYWORDS = 8
_LONE_DISCOUNT = 0.8  # a term that only one document uses says little about a shared topic
_SHORT_SENTENCE = 15  # sentences of fewer words gain nothing by being short
# A title is chosen from the first characters of this many passages.
_TITLED_PASSAGES = 30
_TITLED_CHARACTERS = 2_000


def describe_topics(
    records: Sequence[Record],
    collection: Collection,
    path: Ints,
    statistics: Statistics,
    names: Sequence[str | None],
) -> list[Topic]:
    """`collection`, `path` and `statistics` are those of `records`. Shares are left at 0."""
    salience = _salience(statistics)
    spellings = np.concatenate([record.spellings for record in records])
    is_spelled = spellings[:, 1] > spellings[:, 0]

    def spell(term: int) -> str:
        entries = np.flatnonzero(is_spelled & (collection.entry_terms == term))
        forms = Counter(
            records[collection.entry_documents[entry]].text[slice(*spellings[entry])]
            for entry in entries
        )
        return max(forms, key=lambda form: (forms[form], form.islower()))

    can_be_keyword = collection.sum_by_term(is_spelled.astype(np.float64)) > 0
    exemplars = _exemplars(records, np.split(path, collection.offsets[1:-1]), salience)
    topics = []
    for topic, name in enumerate(names):
        scores = salience[:, topic] * can_be_keyword
        terms = np.argsort(-scores, kind="stable")[:N_KEYWORDS]
        keywords = list(dict.fromkeys(spell(term) for term in terms if scores[term] > 0))
        topics.append(Topic(topic, name, keywords, exemplars[topic], share=0.0))
    return topics


def with_titles(
    topics: Sequence[Topic],
    records: Sequence[Record],
    paths: Sequence[Ints],
    make_doc: Callable[[str], Doc],
) -> list[Topic]:
    """A topic without a name takes its title from its passages, unless another topic has that."""
    titled: list[Topic] = []
    for topic in topics:
        having = [(r, p) for r, p in zip(records, paths, strict=True) if topic.id in p]
        passages = (_passage(r, p == topic.id, make_doc) for r, p in having[:_TITLED_PASSAGES])
        title = topic.name or topic_title(passages)
        is_taken = any(title == other.title for other in [*titled, *topics])
        titled.append(topic if is_taken else replace(topic, title=title))
    return titled


def _passage(record: Record, is_inside: Bools, make_doc: Callable[[str], Doc]) -> Span:
    """The first run of these units as a Doc, with the structure that it had in its document."""
    borders = np.flatnonzero(np.diff(is_inside[record.sentence_units], prepend=0, append=0))
    start, end = record.sentence_chars[borders[:2]].tolist()
    end = min(end, start + _TITLED_CHARACTERS)
    doc = make_doc(record.text[start:end])
    blocks = [
        b._replace(
            start_char=max(b.start_char, start) - start, end_char=min(b.end_char, end) - start
        )
        for b in record.blocks
        if b.start_char < end and b.end_char > start
    ]
    set_structure(doc, blocks)
    return doc[:]


def _salience(statistics: Statistics) -> Matrix:
    """Terms x topics: high for a content term that many documents use there and not elsewhere."""
    counts, sizes = statistics.counts, statistics.counts.sum(axis=0)
    totals = counts.sum(axis=1, keepdims=True)
    contrasts = np.log1p(counts / (totals - counts + 1) * (sizes.sum() - sizes + 1) / (sizes + 1))
    users = np.maximum(np.minimum(counts, statistics.spread[:, None]) - _LONE_DISCOUNT, 0)
    return np.sqrt(users) * statistics.is_content[:, None] * contrasts


def _exemplars(records: Sequence[Record], paths: Sequence[Ints], salience: Matrix) -> list[str]:
    """For each topic, the sentence that is densest in its salient terms."""
    documents, topics = [], []
    for record, path in zip(records, paths, strict=True):
        offsets = record.sentence_offsets
        no_cuts = np.zeros(len(offsets) - 1)
        documents.append(replace(record, offsets=offsets, cut_scores=no_cuts, embeddings=None))
        topics.append(path[record.sentence_units])
    sentences, topic_of = Collection(documents), np.concatenate(topics)
    lengths = np.maximum(np.diff(sentences.occurrences.indptr), _SHORT_SENTENCE)
    densities = sentences.counts @ salience[sentences.entry_terms] / lengths[:, None] ** 0.8
    exemplars = []
    for topic in range(salience.shape[1]):
        best = np.argmax(np.where(topic_of == topic, densities[:, topic], -1))
        document = sentences.unit_documents[best]
        record, sentence = records[document], best - sentences.offsets[document]
        text = record.text[slice(*record.sentence_chars[sentence : sentence + 2])]
        exemplars.append(" ".join(text.split()))
    return exemplars
