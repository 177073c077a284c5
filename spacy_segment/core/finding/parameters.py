"""The constants of the finder. As with the aligner's, a version is never edited."""

from dataclasses import dataclass, replace

from ..topic_hmm import parameters as aligner

# The smoothing is in the counts, and a word that a label lacks costs no more than that.
_EVIDENCE = replace(aligner.VERSIONS[1], smoothing=1, stop_weight=0.4, least_word_score=-9)


@dataclass(frozen=True)
class FinderParameters:
    version: int = 1
    evidence: aligner.Parameters = _EVIDENCE

    # A passage is a paragraph, or a window of so many words in one that is longer.
    longest_paragraph: int = 150
    window: int = 50  # in a text without paragraphs
    padding: int = 20  # words added to each passage, so that a short one is not too sure
    heading_weight: float = 2.0  # of a heading's words, in every passage under it

    # How many of the collection's words are mixed into each word of a label.
    query_smoothing: float = 10.0
    example_smoothing: float = 5.0
    learned_smoothing: float = 2.0
    name_weight: float = 0.6  # of a label's own words, beside its examples

    # Evidence is scaled to 0 for other passages and 1 for the label's. At first, 1 is the best
    # passage of the document at this quantile, but at least a share of what the seeds would score.
    quantile: float = 0.8
    query_floor: float = 0.35
    example_floor: float = 0.1
    later_floor: float = 1.2  # times those, once a label has learned from the collection
    slope: float = 10.0  # the log odds between 0 and 1
    first_midpoint: float = 0.4
    midpoint: float = 0.5
    learned_share: float = 0.85
    support: float = 2.0  # with this many documents to learn from, half of that share is reached
    context_weight: float = 0.2
    place_prior: float = 1.0
    resemblance_range: tuple[float, float] = (0.1, 1.5)  # to the seeds, of a passage that teaches
    rounds: int = 4

    # Odds. Only sure passages are learned from, so a document's first match is easier afterwards.
    training_entry: float = 0.2
    entry: float = 3.0
    reentry: float = 0.3
    overlap: float = 0.15  # of a second label for a passage
    heading_cut: float = 5.0  # against a cut between paragraphs
    training_cut: float = 0.001  # inside a paragraph
    inner_cut: float = 0.06  # the same afterwards, for a label whose matches are one passage long

    # The score. The posteriors are too sure, as the model learned from itself, and the more so the
    # longer a run is. So a match must also have the evidence in each of its passages.
    temperature: float = 2.5
    density_slack: float = 3.0  # in log odds


VERSIONS = {1: FinderParameters()}
LATEST = VERSIONS[max(VERSIONS)]
