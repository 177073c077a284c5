"""The constants of the default aligner.

Fitted topics record the version that they were fitted with, and go on using it. So a version is
never edited: a retuning is a new entry of `VERSIONS`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    version: int = 1
    follows_calibration: bool = False  # whether a calibrated component sets the count of segments

    # Emissions. A word is explained by its own document this often, so a repeated name is no sign
    # of a topic.
    document_share: float = 0.4
    smoothing: float = 0.35  # the collection's words added to each topic, in average topics
    # A unit's words are not independent, so its evidence grows as the root of their number. A unit
    # of this many counts in full.
    plain_length: int = 15
    least_word_score: float = -1.0  # any word can turn up in any topic
    stop_weight: float = 0.7  # stop words tell a style, such as an instruction, but little more
    place_weight: float = 0.2
    size_weight: float = 0.1  # a small topic is smoothed more, and would collect what fits none
    vector_weight: float = 2.0
    vector_centring: float = 0.5  # a document's subject shifts all of its vectors
    new_words_gain: float = 4.0  # vectors speak for the words that no other document has
    vectors_needed: int = 2  # for each dimension, to trust their correlations
    vector_prior: float = 5.0  # units at the collection's mean that are added to each topic
    label_score: float = 40.0  # for a unit that the user has labelled
    heading_score: float = 20.0  # for a topic, under its shared heading; less than a label
    other_heading_score: float = -2.0  # for that topic anywhere else
    hint_weight: float = 2.0  # of the finder's log odds for a named topic, and their bounds
    hint_range: tuple[float, float] = (-8.0, 12.0)

    # Transitions.
    transition_prior: float = 4.0  # changes of topic added after each topic, spread evenly
    length_prior: float = 5.0  # segments of average length added to each topic

    # Decoding.
    tempering: float = 0.8  # neighbouring units repeat each other's evidence
    right_unit_score: float = 30.0  # so high that order and cut scores only break near ties
    beam_width: int = 16
    # How much of a later passage's lead counts against using its topic early. The whole lead
    # overstates the loss, since the passage can also join a neighbour and save a change of topic.
    regret: float = 0.6
    foreign_overlap: float = 0.5  # a foreign passage's share of known terms, against a usual one's
    foreign_weight: float = 0.5
    foreign_switch: float = 0.002  # the odds of going into or out of one, inside a document
    foreign_end: float = 0.2  # the same at a document's ends

    # The search. All documents are updated at once; with a full step, two could swap for ever.
    step: float = 0.7
    surplus: float = 2.0  # a start has this many times the topics that are wanted
    soft_rounds: int = 8
    rounds_after_merge: int = 2
    final_rounds: int = 5
    rounds_after_vote: int = 3
    merge_trials: int = 3
    merge_share: float = 0.15  # of the topics, at one step
    border_cost: float = 2.0  # about what a change of topic costs, which a merge saves
    # The more documents, the more surely a long topic divides into parts that always follow each
    # other. So each cut has a penalty: this, times the log of the documents.
    cut_penalty: float = 3.2
    cluster_rounds: int = 10
    vector_length: float = 0.7  # when clustering, beside a length of 1 for a run's terms
    # The choice of a count starts from a topic for every few words of a document, up to a limit.
    fewest_words: int = 30
    most_chosen: int = 60
    topic_penalty: float = 0.08  # for each unit of the collection


VERSIONS = {
    1: Parameters(),
    2: Parameters(version=2, follows_calibration=True, foreign_weight=0.65),
}
LATEST = VERSIONS[max(VERSIONS)]
