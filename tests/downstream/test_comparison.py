"""`compare` in Python: its properties on random edits, and each kind of change."""

import random
import re
import textwrap

import numpy as np
import pytest
import spacy

from spacy_segment import compare

NLP = spacy.blank("en")
BREAD = "Bread dough needs flour, water and yeast. Knead it until the flour is gone."
STARS = "A telescope shows planets and stars. Moons orbit the brightest planet."
TRAINS = "The night train leaves platform nine. Passengers sleep until the border."
EDITS = [("15", "16"), ("15", "-15"), ("1.5", "15"), ("1.5", "1,5"), ("is", "is not")]
EDITS += [("+3", "-3"), ("10²", "102"), ("<", ">"), ("$", "€"), ("resign", "re-sign")]


def pairs_of(old, new, nlp=NLP, **settings):
    texts = (text if isinstance(text, str) else "\n\n".join(text) for text in (old, new))
    return compare(*map(nlp, texts), **settings)


def fates(*versions, **settings):
    return [pair.status + " moved" * pair.moved for pair in pairs_of(*versions, **settings)]


def random_versions(rng):
    """Paragraphs with repeats, and a copy that is edited, reordered, parted and wrapped anew."""
    words = ["".join(rng.choices("abcdeilmnorstu", k=rng.randint(2, 8))) for _ in range(60)]
    words += [f"{before} x" for before, _ in EDITS]

    def paragraph():
        sentences = (rng.choices(words, k=rng.randint(1, 12)) for _ in range(rng.randint(1, 4)))
        return " ".join(f"Then {' '.join(sentence)}." for sentence in sentences)

    stock = [paragraph() for _ in range(12)]
    old = rng.choices(stock, k=rng.randint(0, 12))
    new = list(old)
    for _ in range(rng.randint(0, 6)):
        i = rng.randint(0, len(new))
        taken, (before, after) = " ".join(new[i : i + 1]), rng.choice(EDITS)
        edited, parted = taken.replace(f" {before} ", f" {after} "), taken.replace(". ", ".\n\n", 1)
        longer = f"{taken} {paragraph()}"
        new[i : i + 1] = rng.choice([[], [taken, paragraph()], [edited], [parted], [longer]])
        if new and rng.random() < 0.3:
            new.insert(rng.randrange(len(new)), new.pop())
    wrapped = (textwrap.fill(p, 60, break_on_hyphens=False) if "\n" not in p else p for p in new)
    return "\n\n".join(old), rng.choice(["\n\n", "\n\n", " "]).join(filter(None, wrapped))


@pytest.mark.filterwarnings("ignore:The text seems")
@pytest.mark.parametrize("seed", range(60))
def test_parts_tile_and_same_means_the_same_words(seed):
    old, new = random_versions(random.Random(seed))
    pairs = pairs_of(old, new)
    olds = sorted((pair.old for pair in pairs if pair.old is not None), key=lambda s: s.start)
    assert "".join(span.text_with_ws for span in olds) == old
    assert "".join(pair.new.text_with_ws for pair in pairs if pair.new is not None) == new
    for before, pair in zip([None, *pairs], pairs, strict=False):
        assert (pair.old is None, pair.new is None) == (
            pair.status == "added",
            pair.status == "removed",
        )
        if pair.status == "removed":
            assert pair.old.start == (before.old.end if before else 0)
        elif pair.status != "added":
            is_same = pair.old.text.split() == pair.new.text.split()
            assert is_same == (pair.status == "same") == (pair.similarity == 1)
            rebuilt = old[: pair.old.end_char]
            for edit in reversed(pair.edits):
                words = new[edit.new_start : edit.new_end]
                rebuilt = rebuilt[: edit.old_start] + words + rebuilt[edit.old_end :]
            assert "".join(rebuilt[pair.old.start_char :].split()) == "".join(pair.new.text.split())
    staying = [p.old.start for p in pairs if p.status in ("same", "changed") and not p.moved]
    assert staying == sorted(staying)


@pytest.mark.parametrize(("before", "after"), EDITS)
def test_the_smallest_edit_is_a_change(before, after):
    old, new = ([BREAD, f"The fee {word} applies.", STARS] for word in (before, after))
    assert fates(old, new) == ["same", "changed", "same"]


def test_layout_and_typography_are_no_change():
    old = 'The third-party office won\'t say "final" - ever... Its international staff left.'
    new = (
        "The third-\nparty ofﬁce won’t say “final” – ever…\n\nIts inter-\nnational sta\xadff left."
    )
    assert set(fates(old, new)) == {"same"}


def test_paragraphs_that_are_split_or_merged_are_the_same(essay_text):
    flat = " ".join(essay_text.split())
    assert set(fates(essay_text, flat) + fates(flat, re.sub(r"\. ", ".\n\n", flat))) == {"same"}


def test_a_paragraph_that_is_reworded_and_split_is_one_pair():
    parts = ["For dough, mix yeast with water.", "Add the flour, and knead the bread well."]
    assert fates([STARS, BREAD, TRAINS], [STARS, *parts, TRAINS]) == ["same", "changed", "same"]


def test_a_paragraph_may_be_split_inside_a_sentence():
    old = "Send the form to the Head Office of the society by May. Late forms cost ten pounds."
    new = old.replace("Head Office", "Head\n\nOffice").replace("ten", "twelve")
    assert fates(old, new) == ["same", "changed"]


def test_merged_paragraphs_are_one_part():
    assert fates([BREAD, STARS], f"{BREAD} {STARS}") == ["same"]


def test_a_short_paragraph_is_paired_by_its_neighbours():
    assert fates([STARS, "It is so.", BREAD], [STARS, "It is not so.", BREAD])[1] == "changed"


def test_of_two_like_paragraphs_the_one_with_the_same_neighbours_is_paired():
    fee, edited = "The yearly fee for members is ten pounds.", BREAD.replace("gone", "mixed in")
    old, new = [fee, STARS, TRAINS, "No.", "Yes.", fee, BREAD], [fee.replace("ten", "six"), edited]
    assert fates(old, new) == ["removed", "changed", "changed"]


def test_added_text_is_parted_at_its_headings():
    pairs = pairs_of(BREAD, [BREAD, "# Sky", STARS, "It is dark.", "# Travel", TRAINS])
    assert [(p.status, p.new_title) for p in pairs[1:]] == [("added", "Sky"), ("added", "Travel")]


def test_the_lesser_part_is_the_one_that_moved(essay_text):
    first, *others = essay_text.strip().split("\n\n")
    edited = first.replace(" the ", " a ", 1)
    assert fates([first, *others], [*others, edited]) == ["same"] * len(others) + ["changed moved"]


def test_repeated_paragraphs_keep_their_places():
    old = [BREAD, "None.", STARS, "None.", TRAINS, "None."] * 3
    new = [*old[:8], "Ferries sail daily.", *old[8:]]
    assert fates(old, new) == ["same"] * 8 + ["added"] + ["same"] * 10


@pytest.mark.parametrize("gone", range(4))
def test_the_edit_of_a_whole_sentence_is_that_sentence(gone):
    sentences = [
        "The oven is hot.",
        "The dough rises in a warm bowl overnight.",
        "The crust turns brown after an hour in the heat.",
        "The loaf cools on a rack by the open window of the kitchen.",
    ]
    whole, short = " ".join(sentences), " ".join(sentences[:gone] + sentences[gone + 1 :])
    (removal,), (addition,) = pairs_of(whole, short), pairs_of(short, whole)
    assert [whole[e.old_start : e.old_end] for e in removal.edits] == [sentences[gone]]
    assert [whole[e.new_start : e.new_end] for e in addition.edits] == [sentences[gone]]


def test_a_long_table_is_compared_in_parts():
    table = "| item | price |\n|---|---|\n" + "".join(f"| nut {i} | {i}.50 |\n" for i in range(300))
    (changed,) = [p for p in pairs_of(table, table.replace(" 150.50", " 150.05")) if p.edits]
    assert changed.new.text.count("\n") < 100


def test_unrelated_documents_are_not_paired(essay_text, leaflet_texts):
    for text in list(leaflet_texts.values())[:3]:
        assert set(fates(essay_text, text)) == {"removed", "added"}
    assert "same" not in fates([TRAINS, "# Notes", BREAD], [essay_text, "# Notes", STARS])
    assert fates(BREAD, STARS) == ["removed", "added"]


@pytest.mark.parametrize(
    ("lang", "kept", "old", "new", "edit"),
    [
        (
            "de",
            "Der Hund bleibt draußen.",
            "Die Miete ist fällig.",
            "Die Miete ist nie fällig.",
            "nie",
        ),
        (
            "zh",
            "狗必须\n留在外面。",
            "租金每月三百元，月初支付。",
            "租金每月五百元，月初支付。",
            "五",
        ),
        ("hi", "कुत्ता बाहर रहता है।", "किराया हर महीने देना है।", "किराया हर महीने लेना है।", "लेना"),
    ],
)
def test_other_languages(lang, kept, old, new, edit):
    same, changed = pairs_of([kept.replace("\n", ""), old], [kept, new], spacy.blank(lang))
    assert (same.status, changed.status) == ("same", "changed")
    assert [changed.new.doc.text[e.new_start : e.new_end] for e in changed.edits] == [edit]


def test_vectors_and_an_encoder_pair_what_shares_no_words():
    other = "Loaves require meal, liquid plus leaven; work everything thoroughly together."
    old, new = [STARS, BREAD, TRAINS], [STARS, other, TRAINS]
    nlp = spacy.blank("en")
    for words, vector in zip(["dough loaves", "telescope", "train"], np.eye(3), strict=True):
        for word in words.split():
            nlp.vocab.set_vector(word, vector.astype("f"))
    assert fates(old, new) == ["same", "removed", "added", "same"]
    assert fates(old, new, nlp=nlp) == ["same", "changed", "same"]
    found = fates(old, new, encoder=lambda texts: [nlp(text.lower()).vector for text in texts])
    assert found == ["same", "changed", "same"]


def test_titles_are_headings_or_else_phrases():
    _, changed = pairs_of(["# Baking", BREAD], ["# Baking", BREAD + " Rest it."])
    assert (changed.old_title, changed.new_title) == ("Baking", "Baking")
    assert pairs_of(BREAD, STARS)[1].new_title.split()[-1].lower() in STARS.lower()


def test_texts_are_refused():
    with pytest.raises(ValueError, match="needs two Docs"):
        compare(BREAD, STARS)
