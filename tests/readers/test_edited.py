"""Edited outputs as cuts, and marked documents as gold."""

import json
from pathlib import Path

import pytest
import spacy

from spacy_segment import read_docs, read_gold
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
def sentence_starts(nlp):
    return lambda path: [sentence.start_char for sentence in nlp(next(read_docs(nlp, path))).sents]


@pytest.fixture
def written(split, write, sentence_starts):
    """What `split` writes for files that are cut before these sentences."""

    def written(output, *paths, cuts=((0, 2, 4), (0, 1, 5)), titles=TITLES):
        lines = []
        for path, sentences in zip(paths, cuts, strict=False):
            starts = zip(map(sentence_starts(path).__getitem__, sentences), titles, strict=False)
            segments = [{"start_char": start, "title": title} for start, title in starts]
            lines.append(json.dumps({"id": str(path), "segments": segments}))
        return split(*paths, "--cuts", write("given", "\n".join(lines)), output=output)

    return written


@pytest.fixture
def segments_of(split, write):
    def segments_of(path, cuts, *flags):
        return json.loads(split(path, "--cuts", write("cuts", cuts), *flags))["segments"]

    return segments_of


@pytest.fixture
def place(segments_of, sentence_starts):
    """The sentences before which a file is cut, and the titles."""

    def place(path, cuts, *flags):
        segments, starts = segments_of(path, cuts, *flags), sentence_starts(path)
        return [starts.index(s["start_char"]) for s in segments], [s["title"] for s in segments]

    return place


@pytest.fixture
def text(write):
    return write("a.txt", TEXT)


@pytest.fixture
def talk(write):
    return write("talk.en.srt", CAPTIONS)


@pytest.mark.parametrize("output", ["json", "markdown", "chapters", "podcast"])
def test_an_unedited_output_comes_back(written, place, talk, write, output):
    assert place(talk, written(output, talk)) == ([0, 2, 4], TITLES)
    paths = talk, write("b.srt", CAPTIONS)
    both = written(output, *paths)
    assert [place(path, both) for path in paths] == [([0, 2, 4], TITLES), ([0, 1, 5], TITLES)]
    assert place(write("moved/b.srt", CAPTIONS), both)[0] == [0, 1, 5]
    with pytest.raises(ValueError, match=r"c\.srt"):
        place(write("c.srt", CAPTIONS), both)


@pytest.mark.parametrize("flags", [[], ["--max-sentences", "2"]])
def test_markdown_of_a_text_that_repeats_itself_comes_back(split, write, flags):
    essay = (Path(__file__).parents[2] / "examples/texts/lighthouses.txt").read_text("utf-8")
    path = write("twice.txt", f"{essay}\n{essay}")
    markdown = split(path, *flags, output="markdown")
    assert split(path, "--cuts", write("cuts.md", markdown), output="markdown") == markdown


def test_a_heading_that_was_no_cut_stays_none(written, place, write):
    path = write("a.md", MARKDOWN)
    output = written("markdown", path, cuts=[(0, 4)], titles=[None, None])
    assert place(path, output) == ([0, 4], ["Notes", "Trains"])
    assert place(path, output.replace("<!-- not a cut -->", ""))[0] == [0, 4, 7]
    assert place(path, output.replace("## Trains", ""))[0] == [0]


def test_a_moved_heading_goes_to_the_nearest_sentence(place, text):
    edited = TEXT.replace("queen ", "queen\n## Eggs\n").replace(" closed", "\n\nBuns\n---\nclosed")
    starts, titles = place(text, edited)
    assert (starts, titles[1:]) == ([0, 1, 4], ["Eggs", "Buns"])


def test_comments_that_name_files_are_no_documents(place, write):
    comments = "# notes.txt\n# See https://example.org/terms.html\n#\n\n"
    edited = comments + TEXT.replace("Bread", "\n\n## Buns\n\nBread")
    assert place(write("a.txt", comments + TEXT), edited)[1][-1] == "Buns"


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
@pytest.mark.filterwarnings("ignore:.*limit of 2 sentences")
def test_json_is_edited_by_its_offsets_or_its_texts(written, place, text, edit, expected):
    record = json.loads(written("json", text))
    edit(record["segments"])
    assert place(text, json.dumps(record, indent=2), "--max-sentences", 2)[0] == expected


def test_an_offset_and_a_text_that_disagree_are_reported(written, place, text):
    record = json.loads(written("json", text))
    move_text(record["segments"])
    with pytest.warns(UserWarning, match="To cut at the text instead"):
        assert place(text, json.dumps(record), "--segments", 1)[0] == [0, 2, 4]


@pytest.mark.parametrize(
    "listed",
    [
        "My talk\n\n(1:50) - Trains\n00:04:05 Bread\nThanks for watching!",
        "Trains - 2:00\nBread: 4:00",
        "2:00 Trains\n4:00 Bread\n6:00 Closing music",
        '{"chapters":[{"start_time":120,"title":"Trains"},{"start_time":240,"title":"Bread"}]}',
    ],
)
def test_chapters_as_people_type_them(place, talk, listed):
    starts, titles = place(talk, listed)
    assert (starts, titles[1:]) == ([0, 2, 4], ["Trains", "Bread"])


@pytest.mark.parametrize("output", ["json", "markdown"])
@pytest.mark.parametrize(
    ("other", "message"),
    [
        (TEXT.replace("platform", "station"), "has 'station is.*have 'platform is"),
        (TEXT.removesuffix(" The oven is hot."), r"has (nothing more|'flour\.').*have '.*The oven"),
        ("A preface. " + TEXT, "line 1 .*has 'A preface"),
    ],
)
def test_cuts_of_another_text_say_where_it_differs(
    written, place, text, write, output, other, message
):
    with pytest.raises(ValueError, match=f"cuts: it does not belong to .*b.txt: .*{message}"):
        place(write("b.txt", other), written(output, text))


@pytest.mark.parametrize(
    ("name", "content", "cuts", "message"),
    [
        ("a.txt", TEXT, "0:00 Bees", "no times"),
        ("a.srt", CAPTIONS, "0:00 Bees\n59:00 Late", "'Late' is at 59:00"),
        ("a.srt", CAPTIONS, "0:00 Bees\n2:5 Trains", "is no chapter"),
        ("a.srt", CAPTIONS, '{"chapters": [{"startTime": -1}]}', "in seconds"),
        ("a.srt", CAPTIONS, '{"segments": [{"start": 0, "text": "So."}]}', "a transcript"),
        ("a.txt", TEXT, '{"segments": [{"start_char": "7"}]}', "whole number"),
        ("a.txt", TEXT, '{"segments": [{"start_char": -7}]}', "whole number"),
        ("a.txt", TEXT, '{"segments": [{"start_char": 7000}]}', "lies past"),
        ("a.txt", TEXT, '{"segments": [{"title": "Bees"}]}', "must be an object"),
        ("a.txt", TEXT, '{"text": "So."}', 'no list of "segments"'),
        ("a.txt", TEXT, '{"id": 1, "segments": []}\n' * 2, "two documents"),
        ("a.txt", TEXT, "", "holds no cuts"),
    ],
)
def test_bad_cuts_are_named(place, write, name, content, cuts, message):
    with pytest.raises(ValueError, match=f"cuts: .*{message}"):
        place(write(name, content), cuts)


def test_inner_levels_come_back_and_follow_a_moved_cut(segments_of, text):
    def at(sentence, title, *parts):
        return {"start_char": TEXT.index(SENTENCES[sentence]), "title": title, "subsegments": parts}

    def bare(segments):
        keys = "start_char", "title"
        return tuple(
            {key: s[key] for key in keys} | {"subsegments": bare(s.get("subsegments", ()))}
            for s in segments
        )

    given = at(0, "A", at(0, "a"), at(1, "b")), at(3, "B", at(3, "c"), at(5, "d"))
    segments = segments_of(text, json.dumps({"segments": given}))
    assert bare(segments_of(text, json.dumps({"segments": segments}))) == given
    segments[1]["start_char"] = TEXT.index(SENTENCES[2])
    moved = segments_of(text, json.dumps({"segments": segments}))
    assert bare(moved) == (given[0], at(2, "B", at(2, "c"), at(5, "d")))


def test_a_written_cut_stays_where_no_sentence_starts_any_more(segments_of, text):
    bounds = [(0, 10), (10, len(TEXT))]
    segments = [{"start_char": a, "end_char": b, "text": TEXT[a:b]} for a, b in bounds]
    assert [s["start_char"] for s in segments_of(text, json.dumps({"segments": segments}))] == [
        0,
        10,
    ]


@pytest.mark.parametrize("output", ["json", "markdown"])
def test_cuts_outlast_a_reader_that_reads_the_file_a_little_differently(
    written, place, talk, write, output
):
    cuts = written(output, talk)
    with pytest.warns(UserWarning, match="placed by the words around it"):
        found = place(write("a.srt", CAPTIONS.replace("Trains leave", "Most trains leave")), cuts)
    assert found == ([0, 2, 4], TITLES)
    with pytest.raises(ValueError, match="does not belong"):
        place(write("a.srt", CAPTIONS.replace("e", "a")), cuts)


@pytest.mark.parametrize("output", ["json", "markdown"])
def test_cuts_outlast_a_reader_that_learned_to_decode_the_file(written, place, write, output):
    body = TEXT.replace("platform", "plat=\nform").replace("needs", "ne=65ds")
    mail = f"Subject: Notes\nContent-Transfer-Encoding: quoted-printable\n\n{body}"
    cuts = written(output, write("a.txt", body))
    with pytest.warns(UserWarning, match="placed by the words around it"):
        assert place(write("a.eml", mail), cuts) == ([0, 2, 4], TITLES)


def test_an_edited_offset_outlasts_a_new_reading(written, place, talk, write, sentence_starts):
    record = json.loads(written("json", talk))
    record["segments"][1]["start_char"] = sentence_starts(talk)[3]
    longer = write("a.srt", CAPTIONS.replace("The queen", "Every summer the old queen bee"))
    with pytest.warns(UserWarning, match="placed by the words around it"):
        assert place(longer, json.dumps(record)) == ([0, 3, 4], TITLES)


@pytest.mark.filterwarnings("error:.*placed by the words")
def test_markdown_that_rewrites_plain_text_comes_back(written, place, write):
    path = write("a.txt", TEXT.replace("platform", "plat-\nform") + "\n\n```sh\nbake --hot\n```\n")
    assert place(path, written("markdown", path)) == ([0, 2, 4], TITLES)


@pytest.mark.filterwarnings("ignore:.*placed by the words")
def test_a_heading_that_the_markdown_lacks_is_no_cut(place, write):
    pytest.importorskip("turbohtml")
    page = "<p>{} {}<h2>Trains</h2><p>{} {}<h2>Bread</h2><h3>Flour</h3><p>{} {}".format(*SENTENCES)
    old = "## Bees\n\n{} {}\n\nTrains\n\n{} {}\n\n## Bread\n\n### Flour\n\n{} {}"
    assert place(write("a.html", page), old.format(*SENTENCES)) == ([0, 5], ["Bees", "Bread"])


@pytest.mark.filterwarnings("ignore:.*placed by the words")
def test_a_cut_after_a_section_of_links_stays_at_its_heading(segments_of, write):
    pytest.importorskip("turbohtml")
    links = "<li><a href=a>Home</a><li><a href=b>Shop</a><li><a href=c>Blog</a>"
    page = f"<p>{TEXT}<h2>See also:</h2><ul>{links}</ul><h2>Buns</h2><p>They rise."
    old = f"## Bees\n\n{TEXT}\n\n## See also:\n\n- Home\n- Shop\n- Blog\n\n## Buns\n\nThey rise."
    segments = segments_of(write("a.html", page), old)
    assert [segment["text"].split()[0] for segment in segments] == ["Bees", "See", "Buns"]


def test_a_bold_line_in_markdown_stays_a_cut(written, place, write):
    path = write("a.md", "**Bees**\n\n{} {}\n\n**Trains**\n\n{} {} {} {}\n".format(*SENTENCES))
    assert place(path, written("markdown", path, cuts=[(0, 3)], titles=[None, None]))[0] == [0, 3]


def test_chapters_make_clock_times_a_timeline(nlp, place, write):
    path = write("a.txt", "".join(f"{9 + i}:30 {s}\n" for i, s in enumerate(SENTENCES)))
    assert next(read_docs(nlp, path))[:1]._.start_time is None
    assert place(path, "0:00 Bees\n11:30 Trains") == ([0, 2], ["Bees", "Trains"])


@pytest.mark.filterwarnings("ignore:.*--lang")
@pytest.mark.parametrize(("more", "lang"), [({"left_out": []}, "xx"), ({}, "en")])
def test_only_an_output_s_own_language_is_used(split, write, text, more, lang):
    cuts = write("cuts", json.dumps({"id": "talks/a.txt", "lang": "xx", "segments": []} | more))
    assert json.loads(split(text, "--cuts", cuts))["lang"] == lang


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


@pytest.mark.filterwarnings("ignore:.*README.md was skipped")
@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("talk.chapters.txt", "chapters"),
        ("talk.txt", "chapters"),
        ("chapters.txt", "chapters"),
        ("talk.chapters.json", "podcast"),
        ("talk.json", "json"),
    ],
)
def test_captions_with_their_cuts_beside_them(nlp, written, write, talk, name, output):
    cuts = write(name, written(output, talk))
    talk.with_name("given").unlink()
    write("README.md", "# Talks\n\nOurs.\n\n## Licence\n\nFree.")
    for paths in (talk.parent, cuts, talk):
        (doc,) = read_gold(nlp, paths)
        found = [(span.label_, span._.start_time) for span in doc.spans["segments"]]
        assert found == list(zip(TITLES, [0.5, 120.5, 240.5], strict=True))


def test_json_output_alone_is_gold(nlp, written, write, text):
    record = json.loads(written("json", text))
    record["segments"][1]["start_char"] = TEXT.index("platform")
    (doc,) = read_gold(nlp, write("fixed.jsonl", json.dumps(record)))
    assert doc.text == TEXT
    assert [last for _, last in gold_of(doc)] == ["nine.", "closed.", "hot."]


def test_captions_alone_are_no_gold(nlp, write):
    path = write("a.srt", CAPTIONS)
    assert next(read_docs(nlp, path)).text
    with pytest.raises(ValueError, match="no list of chapters"):
        list(read_gold(nlp, path))


def test_json_output_that_lost_a_segment_is_gold(nlp, written, write, text):
    record = json.loads(written("json", text))
    del record["segments"][0]
    (doc,) = read_gold(nlp, write("fixed.jsonl", json.dumps(record)))
    assert gold_of(doc) == [(TITLES[1], "closed."), ("Bread", "hot.")]


@pytest.mark.filterwarnings("error:.*was skipped")
def test_a_recording_in_several_formats_is_gold_once(nlp, write, talk):
    write("talk.txt", "".join(f"{i}:00\n{sentence}\n" for i, sentence in enumerate(SENTENCES)))
    write("talk.json", json.dumps({"segments": [{"start": 0.5, "end": 9, "text": TEXT}]}))
    write("talk.description", "Our talk\n\n0:00 Bees\n2:00 Trains")
    (doc,) = read_gold(nlp, talk.parent)
    assert doc.user_data["id"] == str(talk)
    assert gold_of(doc) == [("Bees", "eggs."), ("Trains", "hot.")]


@pytest.mark.parametrize("name", ["a.md", "a.rst"])
def test_an_underline_is_no_separator_of_chois(nlp, write, name):
    content = "Bees\n==========\n\nThey fly.\n\nTrains\n==========\n\nThey run.\n"
    (doc,) = read_gold(nlp, write(name, content))
    assert gold_of(doc) == [("Bees", "fly."), ("Trains", "run.")]
