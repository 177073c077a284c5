"""A target length, and a document's own headings."""

import numpy as np
import pytest
from topics import BREAD, CATS, FACTORIES, STOCKS, VOLCANOES, masses, pipeline, planted, run

from spacy_segment.timing import Cue, set_cues

pytestmark = pytest.mark.parametrize("factory", FACTORIES)

SIZES = [9, 14, 6, 11, 8, 12, 10, 7, 13, 10, 9, 11]
OUTLINE = f"# Home\n\n## Pets\n\n{CATS}\n\n## Food\n\n{BREAD}\n\n# News\n\n{STOCKS}\n\n## Earth\n\n"


@pytest.mark.parametrize("target", [30, 90, 200, 360])
def test_segments_average_the_target_and_end_with_a_topic(factory, target):
    doc = run(pipeline(factory), planted(SIZES), target_tokens=target)
    assert len(doc) / len(doc._.segments) == pytest.approx(target, rel=0.2)
    fewer, more = sorted((set(np.cumsum(sizes)) for sizes in (masses(doc), SIZES)), key=len)
    assert fewer <= more


def test_a_limit_gives_up_no_change_of_topic_to_save_a_segment(factory):
    found = masses(pipeline(factory, max_sentences=4)(f"{CATS} {STOCKS} {BREAD}"))
    assert {6, 12} <= set(np.cumsum(found))


def test_a_loose_limit_leaves_a_table_to_the_target(factory):
    table = "| a | b |\n|---|---|\n" + "".join(f"| row {i} | {i} |\n" for i in range(40))
    nlp = pipeline(factory, target_tokens=40, max_tokens=400)
    nlp.replace_pipe("sentencizer", "layout_sentencizer")
    doc = nlp(f"Here it is.\n\n{table}\nThat is all.")
    assert max(map(len, doc._.segments)) < 80
    units, _ = nlp.get_pipe("segmenter").similarity_band(doc, 1)
    assert {span.start for span in doc._.segments} <= {unit.start for unit in units}


def test_a_target_in_seconds_follows_the_clock(factory):
    nlp = pipeline(factory, target_seconds=120.0)
    doc = nlp(planted([10] * 8), disable=["segmenter"])
    times = np.cumsum([0] + [12] * 40 + [3] * 40).tolist()
    cues = zip(doc.sents, times, times[1:], strict=False)
    set_cues(doc, [Cue(s.start_char, s.end_char, start, end) for s, start, end in cues])
    found = masses(nlp(doc))
    assert len(found) == 5
    assert sum(found[:3]) <= 40


def test_a_target_in_seconds_needs_times(factory):
    with pytest.raises(ValueError, match=r"has no times\. Give it in tokens"):
        pipeline(factory, target_seconds=120.0)(CATS)


def headed(factory, **config):
    nlp = pipeline(factory, **config)
    nlp.replace_pipe("sentencizer", "layout_sentencizer")
    return nlp


def openings(segments):
    return [segment.text.strip().splitlines()[0] for segment in segments]


def test_each_heading_starts_a_segment_and_the_deepest_go_first(factory):
    nlp, text = headed(factory), OUTLINE + VOLCANOES
    assert openings(nlp(text)._.segments) == ["# Home", "## Food", "# News", "## Earth"]
    for fewer in {"n_segments": 2}, {"granularity": 0.5}:
        assert openings(run(nlp, text, **fewer)._.segments) == ["# Home", "# News"]


def test_a_wish_for_finer_cuts_parts_no_heading_from_its_text(factory):
    nlp = pipeline(factory, granularity=3.0)
    nlp.replace_pipe("sentencizer", "layout_sentencizer")
    doc = nlp("# Pets\n\nCats sleep all day.\n\n# Food\n\nBread needs flour.\n")
    assert [segment._.title for segment in doc._.segments] == ["Pets", "Food"]


def test_levels_follow_the_depth_of_headings(factory):
    segments = headed(factory, levels=2)(OUTLINE + VOLCANOES)._.segments
    found = [openings(segment._.subsegments) for segment in segments]
    assert found == [["# Home", "## Food"], ["# News", "## Earth"]]


def test_a_chapter_of_any_length_stays_whole_above_its_sections(factory):
    sections = "".join(f"## Part {i}\n\n{planted([50, 50], i)}\n\n" for i in range(4))
    doc = headed(factory, levels=2)(f"# One\n\n{CATS}\n\n{sections}# Two\n\n{BREAD}")
    assert openings(doc._.segments) == ["# One", "# Two"]


def test_a_long_section_is_still_cut_by_topic(factory):
    text = f"# Pets\n\n{CATS}\n\n# Long\n\n{planted([40, 45, 35])}\n\n# Food\n\n{BREAD}"
    assert len(headed(factory)(text)._.segments) == 5
