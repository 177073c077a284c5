"""Edited outputs as cuts, and marked documents as gold."""

import json
import warnings

import pytest
import spacy

from spacy_segment import read_docs, read_gold
from spacy_segment.describe.editing import set_levels, set_segments
from spacy_segment.output.chapters import to_chapters, to_podcast
from spacy_segment.output.markdown import to_markdown
from spacy_segment.output.records import to_json
from spacy_segment.readers.cuts import read_cuts
from spacy_segment.structure import get_structure

SENTENCES = [
    "Bees fill the <hive> & *comb*.",
    "The queen lays eggs.",
    "Trains leave at nine.",
    "The platform is closed.",
    "Bread needs flour.",
    "The oven is hot.",
]
TEXT = " ".join(SENTENCES)
CAPTIONS = "".join(
    f"{i + 1}\n00:0{i}:00,500 --> 00:0{i}:50,000\n{'Ann' if i % 3 else 'Bo'}: {sentence}\n\n"
    for i, sentence in enumerate(SENTENCES)
)
MARKDOWN = "# Notes\n\n## Bees\n\n{} {}\n\n## Trains\n\n{} {}\n\n### Bread\n\n{} {}\n".format(
    *SENTENCES
)
TITLES = ["Bees", "Trains & *more*", "Bread"]


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("layout_sentencizer")
    return nlp


@pytest.fixture
def segmented(nlp, read):
    def segmented(name="a.txt", content=TEXT, sentences=(0, 2, 4), titles=TITLES):
        doc = nlp(read(name, content))
        starts = [sentence.start for sentence in doc.sents]
        set_segments(doc, [starts[i] for i in sentences], titles)
        return doc

    return segmented


@pytest.fixture
def place(write):
    def place(doc, content, name="cuts"):
        starts, titles = read_cuts(write(name, content)).place_levels(doc)[0]
        sentences = [sentence.start for sentence in doc.sents]
        return list(map(sentences.index, starts)), titles

    return place


@pytest.mark.parametrize("writer", [to_json, to_markdown, to_chapters, to_podcast])
@pytest.mark.parametrize("is_segmented", [True, False])
def test_an_unedited_output_comes_back(segmented, place, writer, is_segmented):
    doc = segmented("a.srt", CAPTIONS)
    output = writer(doc, "segments")
    if not is_segmented:
        del doc.spans["segments"]
    assert place(doc, output) == ([0, 2, 4], TITLES)


@pytest.mark.parametrize("writer", [to_markdown, to_chapters, to_podcast])
def test_each_document_gets_its_own_cuts(segmented, place, writer):
    docs = [segmented("a.srt", CAPTIONS), segmented("b.srt", CAPTIONS, (0, 1, 5))]
    output = "\n".join(writer(doc, "segments", titled=True) for doc in docs)
    assert [place(doc, output) for doc in docs] == [([0, 2, 4], TITLES), ([0, 1, 5], TITLES)]
    with pytest.raises(ValueError, match=r"c\.srt"):
        place(segmented("c.srt", CAPTIONS), output)


def test_a_heading_that_was_no_cut_stays_none(segmented, place):
    doc = segmented("a.md", MARKDOWN, (0, 4), None)
    output = to_markdown(doc, "segments")
    assert place(doc, output) == ([0, 4], ["Notes", "Trains"])
    assert place(doc, output.replace("<!-- not a cut -->", ""))[0] == [0, 4, 7]
    assert place(doc, output.replace("## Trains", ""))[0] == [0]


def test_a_moved_heading_goes_to_the_nearest_sentence(segmented, place):
    edited = TEXT.replace("queen ", "queen\n## Eggs\n").replace(
        " closed", "\n\nLoaves\n---\nclosed"
    )
    assert place(segmented(), edited, "cuts.md") == ([0, 1, 4], [None, "Eggs", "Loaves"])


def move_text(segments):
    segments[0]["text"] += SENTENCES[2] + " "
    segments[1]["text"] = SENTENCES[3] + " "


def divide(segments):
    segments.append(segments[2] | {"text": SENTENCES[5]})
    segments[2]["text"] = SENTENCES[4]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda segments: segments[1].update(start_char=TEXT.index("platform")), [0, 3, 4]),
        (lambda segments: segments.pop(1), [0, 4]),
        (lambda segments: segments.append({"start_char": TEXT.index("The queen")}), [0, 1, 2, 4]),
        (move_text, [0, 3, 4]),
        (divide, [0, 2, 4, 5]),
    ],
)
def test_json_is_edited_by_its_offsets_or_its_texts(segmented, place, edit, expected):
    doc = segmented()
    record = json.loads(to_json(doc, "segments"))
    edit(record["segments"])
    assert place(doc, json.dumps(record, indent=2))[0] == expected


def test_chapters_as_people_type_them(segmented, place):
    listed = "My talk\n\n(1:50) - Trains\n00:04:05 Bread\nThanks for watching!"
    assert place(segmented("a.srt", CAPTIONS), listed) == ([0, 2, 4], [None, "Trains", "Bread"])


@pytest.mark.parametrize("writer", [to_json, to_markdown])
@pytest.mark.parametrize(
    ("other", "message"),
    [
        (TEXT.replace("platform", "station"), "has 'station is.*have 'platform is"),
        (TEXT.removesuffix(" The oven is hot."), r"has (nothing more|'flour\.').*have '.*The oven"),
        ("A preface. " + TEXT, "line 1 .*has 'A preface"),
    ],
)
def test_cuts_of_another_text_say_where_it_differs(segmented, place, writer, other, message):
    with pytest.raises(ValueError, match=f"cuts: it does not belong to .*b.txt: .*{message}"):
        place(segmented("b.txt", other), writer(segmented(), "segments"))


@pytest.mark.parametrize(
    ("name", "content", "cuts", "message"),
    [
        ("a.txt", TEXT, "0:00 Bees", "no times"),
        ("a.srt", CAPTIONS, "0:00 Bees\n59:00 Late", "'Late' is at 59:00"),
        ("a.srt", CAPTIONS, "0:00 Bees\n2:5 Trains", "is no chapter"),
        ("a.txt", TEXT, '{"segments": [{"start_char": "7"}]}', "whole number"),
        ("a.txt", TEXT, '{"segments": [{"start_char": 7000}]}', "lies past"),
        ("a.txt", TEXT, "", "holds no cuts"),
    ],
)
def test_bad_cuts_are_named(segmented, place, name, content, cuts, message):
    with pytest.raises(ValueError, match=f"cuts: .*{message}"):
        place(segmented(name, content), cuts)


def test_inner_levels_come_back_and_follow_a_moved_cut(segmented, write):
    doc = segmented()
    starts = [sentence.start for sentence in doc.sents]
    levels = [(starts[::3], ["A", "B"]), ([*starts[:2], *starts[3::2]], ["a", "b", "c", "d"])]
    set_levels(doc, levels, "segments")
    record = json.loads(to_json(doc, "segments"))
    assert read_cuts(write("cuts", json.dumps(record))).place_levels(doc) == levels
    record["segments"][1]["start_char"] = TEXT.index(SENTENCES[2])
    outer, inner = read_cuts(write("cuts", json.dumps(record))).place_levels(doc)
    assert (outer[0], inner) == (starts[:3:2], ([*starts[:3], starts[5]], levels[1][1]))


def test_a_written_cut_stays_where_no_sentence_starts_any_more(segmented, write):
    doc = segmented()
    set_segments(doc, [0, 2])
    assert read_cuts(write("cuts", to_json(doc, "segments"))).place_levels(segmented())[0][0] == [
        0,
        2,
    ]


@pytest.mark.parametrize("writer", [to_json, to_markdown])
def test_cuts_outlast_a_reader_that_reads_the_file_a_little_differently(segmented, place, writer):
    def captions(text):
        return segmented("a.srt", text)

    output = writer(captions(CAPTIONS), "segments")
    with pytest.warns(UserWarning, match="placed by the words around it"):
        found = place(captions(CAPTIONS.replace("Trains leave", "Most trains leave")), output)
    assert found == ([0, 2, 4], TITLES)
    with pytest.raises(ValueError, match="does not belong"):
        place(captions(CAPTIONS.replace("e", "a")), output)


@pytest.mark.parametrize("writer", [to_json, to_markdown])
def test_cuts_outlast_a_reader_that_learned_to_decode_the_file(segmented, place, writer):
    body = TEXT.replace("platform", "plat=\nform").replace("needs", "ne=65ds")
    mail = f"Subject: Notes\nContent-Transfer-Encoding: quoted-printable\n\n{body}"
    output = writer(segmented("a.txt", body), "segments")
    with pytest.warns(UserWarning, match="placed by the words around it"):
        assert place(segmented("a.eml", mail), output) == ([0, 2, 4], TITLES)


def test_an_edited_offset_outlasts_a_new_reading(segmented, place):
    doc = segmented("a.srt", CAPTIONS)
    record = json.loads(to_json(doc, "segments"))
    record["segments"][1]["start_char"] = doc.text.index("Bo: The platform")
    longer = segmented("a.srt", CAPTIONS.replace("The queen", "Every summer the old queen bee"))
    with pytest.warns(UserWarning, match="placed by the words around it"):
        assert place(longer, json.dumps(record)) == ([0, 3, 4], TITLES)


def test_markdown_that_rewrites_plain_text_comes_back(segmented, place):
    text = TEXT.replace("platform", "plat-\nform") + "\n\n```sh\nbake --hot\n```\n"
    doc = segmented("a.txt", text)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert place(doc, to_markdown(doc, "segments")) == ([0, 2, 4], TITLES)


def test_a_heading_that_the_markdown_lacks_is_no_cut(segmented, place):
    pytest.importorskip("turbohtml")
    page = "<p>{} {}<h2>Trains</h2><p>{} {}<h2>Bread</h2><h3>Flour</h3><p>{} {}".format(*SENTENCES)
    old = "## Bees\n\n{} {}\n\nTrains\n\n{} {}\n\n## Bread\n\n### Flour\n\n{} {}"
    assert place(segmented("a.html", page), old.format(*SENTENCES)) == ([0, 5], ["Bees", "Bread"])


def test_a_bold_line_in_markdown_stays_a_cut(segmented, place):
    text = "**Bees**\n\n{} {}\n\n**Trains**\n\n{} {} {} {}\n".format(*SENTENCES)
    doc = segmented("a.md", text, (0, 3), None)
    assert place(doc, to_markdown(doc, "segments"))[0] == [0, 3]


def test_chapters_make_clock_times_a_timeline(segmented, place):
    doc = segmented("a.txt", "".join(f"{9 + i}:30 {s}\n" for i, s in enumerate(SENTENCES)))
    assert doc[:1]._.start_time is None
    assert place(doc, "0:00 Bees\n11:30 Trains") == ([0, 2], ["Bees", "Trains"])


def test_only_an_output_s_own_language_is_used(segmented, write):
    record = {"id": "talks/a.txt", "lang": "ja", "segments": []}
    assert read_cuts(write("cuts", json.dumps(record | {"left_out": []}))).language("a.txt") == "ja"
    assert read_cuts(write("cuts", json.dumps(record))).language("a.txt") is None


def gold_of(doc):
    return [(span.label_, span.text.split()[-1]) for span in doc.spans["segments"]]


@pytest.mark.parametrize("name", ["a.md", "a.html"])
def test_headings_are_the_cuts_and_are_hidden(nlp, write, name):
    content = MARKDOWN
    if name == "a.html":
        pytest.importorskip("turbohtml")
        content = (
            pytest.importorskip("markdown_it").MarkdownIt("zero").enable("heading").render(content)
        )
    (doc,) = read_gold(nlp, write(name, content))
    assert doc.text.strip() == "{} {}\n\n{} {}\n\n{} {}".format(*SENTENCES)
    assert gold_of(doc) == [("Notes", "eggs."), ("Trains", "closed."), ("Bread", "hot.")]
    assert (len(get_structure(doc).headings), len(get_structure(doc).paragraphs)) == (0, 3)
    assert [sentence.text.strip() for sentence in doc.sents] == SENTENCES


def test_a_heading_in_html_is_a_label_as_it_stands(nlp, write):
    pytest.importorskip("turbohtml")
    page = "<h2>__init__</h2><p>It starts.<h2>The &lt;b&gt; tag</h2><p>It is bold."
    (doc,) = read_gold(nlp, write("a.html", page))
    assert [span.label_ for span in doc.spans["segments"]] == ["__init__", "The <b> tag"]


def test_a_heading_marked_as_no_cut_is_only_hidden(nlp, write):
    (doc,) = read_gold(nlp, write("a.md", MARKDOWN.replace("###", "<!-- not a cut -->\n###")))
    assert gold_of(doc) == [("Notes", "eggs."), ("Trains", "hot.")]
    assert "cut" not in doc.text


@pytest.mark.parametrize(
    ("name", "writer"),
    [
        ("talk.chapters.txt", to_chapters),
        ("talk.txt", to_chapters),
        ("chapters.txt", to_chapters),
        ("talk.chapters.json", to_podcast),
        ("talk.json", to_json),
    ],
)
def test_captions_with_their_cuts_beside_them(nlp, segmented, write, tmp_path, name, writer):
    cuts = write(name, writer(segmented("talk.en.srt", CAPTIONS), "segments"))
    write("README.md", "# Talks\n\nOurs.\n\n## Licence\n\nFree.")
    for paths in (tmp_path, cuts, tmp_path / "talk.en.srt"):
        (doc,) = read_gold(nlp, paths)
        found = [(span.label_, span._.start_time) for span in doc.spans["segments"]]
        assert found == list(zip(TITLES, [0.5, 120.5, 240.5], strict=True))


def test_json_output_alone_is_gold(nlp, segmented, write):
    record = json.loads(to_json(segmented(), "segments"))
    record["segments"][1]["start_char"] = TEXT.index("platform")
    (doc,) = read_gold(nlp, write("fixed.jsonl", json.dumps(record)))
    assert doc.text == TEXT
    assert [last for _, last in gold_of(doc)] == ["nine.", "closed.", "hot."]


def test_captions_alone_are_no_gold(nlp, write):
    path = write("a.srt", CAPTIONS)
    assert next(read_docs(nlp, path)).text
    with pytest.raises(ValueError, match="no list of chapters"):
        list(read_gold(nlp, path))
