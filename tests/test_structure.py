import pickle
import textwrap
from itertools import pairwise
from types import SimpleNamespace

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span

from spacy_segment.structure import (
    STRUCTURE_KEY,
    Block,
    find_blocks,
    get_structure,
    heading_title,
    set_structure,
)
from spacy_segment.timing import Cue, set_cues

PROSE = (
    "The mill stood where the river met the sea, and its wheel turned twice a day. "
    "The miller slept when the tide let him."
)
PARAGRAPHS = [
    f"In the year {1800 + 7 * i} the miller ground {'wheat and barley, ' * (i % 3)}oats and rye "
    f"for the {'whole ' * (i % 2)}parish. He filled {90 - 7 * i} sacks before the tide turned, and "
    f"sold them at the market for {i * i + 2} pounds."
    for i in range(12)
]


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


def texts(text, kind, name=None):
    blocks = [b for b in find_blocks(text) if b.kind == kind and name in (None, b.name)]
    return [text[block.start_char : block.end_char] for block in blocks]


def outline(text):
    headings = [block for block in find_blocks(text) if block.kind == "heading"]
    return [(h.depth, heading_title(text[h.start_char : h.end_char])) for h in headings]


def sections(*headings):
    return "".join(f"{heading}\n\n{PROSE}\n\n" for heading in headings)


LONG_TITLES = [
    "How the Wheel and the Sluice Gates Were First Built",
    "What the Parish Paid for the Grinding of Its Corn",
    "The Great Flood and the Years of Repairs After It",
]
HEADINGS = {
    "hashes": (
        sections("# A mill", "### The *big* `wheel` ##"),
        [(1, "A mill"), (3, "The big wheel")],
    ),
    "links and anchors": (sections("## [Tides](t.md) {#tides}"), [(2, "Tides")]),
    "html": (sections('<h1 align="center">Mill</h1>', "## Use"), [(1, "Mill"), (2, "Use")]),
    "html before text": (sections("<h2>Mill</h2> It turns."), [(2, "Mill")]),
    "indented code": (sections("# Mill", "    # a comment"), [(1, "Mill")]),
    "comment": (sections("# Mill", "<!--\n\n# Draft\n\n-->"), [(1, "Mill")]),
    "long fence": ("# Mill\n\n````\n```\n# no\n```\n````\n\n# End\n", [(1, "Mill"), (1, "End")]),
    "unclosed fence": (sections("# Mill", "```sh\n# no"), [(1, "Mill")]),
    "bold lines": (
        sections("# Mill", "**Tides**", "**Repairs**"),
        [(1, "Mill"), (2, "Tides"), (2, "Repairs")],
    ),
    "bold among real headings": (
        sections("## One", "**Example**", "## Two", "**Notes**"),
        [(2, "One"), (2, "Two")],
    ),
    "restructured": (
        sections("====\nMill\n====", "Use\n===", "Run::\n\n  # no\n  go", "Why\n~~~", "End\n==="),
        [(1, "Mill"), (2, "Use"), (3, "Why"), (2, "End")],
    ),
    "chapters after their contents": (
        "Contents\n\nChapter I. Ebb\nChapter II. Flow\nChapter III. Slack\n\n"
        + sections("CHAPTER I.\nEbb", "CHAPTER II.\nFlow"),
        [(1, "CHAPTER I. Ebb"), (1, "CHAPTER II. Flow")],
    ),
    "parts and chapters": (
        sections("Part One\n\nChapter 1", "Chapter 2", "Part Two\n\nChapter 3"),
        [(1, "Part One"), (2, "Chapter 1"), (2, "Chapter 2"), (1, "Part Two"), (2, "Chapter 3")],
    ),
    "numbers in order": (
        sections("1 Tides", "1.1 Ebb", "40 Sacks", "1.2\n\nFlow", "2 Mills", "References"),
        [(1, "1 Tides"), (2, "1.1 Ebb"), (2, "1.2 Flow"), (1, "2 Mills"), (1, "References")],
    ),
    "numbers apart from their titles": (
        sections("CHAPTER\n\nONE\n\nFILES", "1.1\n\ncontrol", "1.2\n\nrules", "Chapter 2: Use"),
        [(1, "CHAPTER ONE FILES"), (2, "1.1 control"), (2, "1.2 rules"), (1, "Chapter 2: Use")],
    ),
    "contents with leaders": (
        "Appendix A\n\nRepairs . . . . . . 9\n\n" + sections("Chapter 1", "Chapter 2"),
        [(1, "Chapter 1"), (1, "Chapter 2")],
    ),
    "listings between rules": (
        sections("Use\n---", "------\n# a comment\ngo\n------", "------\nStop\n------", "End\n---"),
        [(1, "Use"), (1, "End")],
    ),
    "plain titles": (
        sections("Tides", "Figure 1: The wheel", "Why did it stop?", "Repairs"),
        [(1, "Tides"), (1, "Why did it stop?"), (1, "Repairs")],
    ),
    "questions": (
        sections("Why did it stop?", "Who owns it?", "Can I visit?"),
        [(1, "Why did it stop?"), (1, "Who owns it?"), (1, "Can I visit?")],
    ),
    "names in angle brackets": (
        sections("# <config>", "# A Vec<T> <small>new</small><br/>", '# <a id="e"></a>End¶'),
        [(1, "<config>"), (1, "A Vec<T> new"), (1, "End")],
    ),
    "wiki": (
        f"{PROSE}\n\n\n== History ==\n{PROSE}\n\n\n=== Floods ===\n{PROSE}",
        [(2, "History"), (3, "Floods")],
    ),
    "asciidoc": (sections("= Mill", "== Use"), [(1, "Mill"), (2, "Use")]),
    "stars around a book": (
        sections("*** START ***", "CHAPTER I", "CHAPTER II", "*** END ***"),
        [(1, "CHAPTER I"), (1, "CHAPTER II")],
    ),
    "a manual page": (
        "".join(
            f"{title}\n{textwrap.indent(textwrap.fill(PROSE.lower(), 64), indent)}\n\n"
            for title, indent in zip(
                ["NAME", "OPTIONS", "   Exit status:", "BUGS"], [" " * 7, "\t"] * 2, strict=True
            )
        ),
        [(1, "NAME"), (1, "OPTIONS"), (2, "Exit status:"), (1, "BUGS")],
    ),
    "long titles in wrapped text": (
        "\n".join(
            line
            for i, text in enumerate(PARAGRAPHS)
            for line in [LONG_TITLES[i // 4]] * (i % 4 == 1) + textwrap.wrap(text, 64)
        ),
        [(1, title) for title in LONG_TITLES],
    ),
    "a quotation after hashes": (sections("Use\n---", "# Oil it\n# and\n# wait."), [(1, "Use")]),
    "a table's header": (sections(PROSE, "Grain   Sacks   Price\n" + "-" * 21), []),
    "a calculation": (sections(PROSE, "= 3 sacks + 4", "= 7 sacks"), []),
    "literal marks": (
        sections("# `__init__` and `a[i]()`", r"# 2 \* 3 \<b>", "# Oats &amp; rye, R&D;"),
        [(1, "__init__ and a[i]()"), (1, "2 * 3 <b>"), (1, "Oats & rye, R&D;")],
    ),
    "releases": (
        "".join(f"Changes in 2.{n}:\n\n- The wheel turns.\n- It is oiled.\n\n" for n in (9, 8, 7)),
        [(1, f"Changes in 2.{n}:") for n in (9, 8, 7)],
    ),
    "a diary": (
        sections("March 3, 1821", "March 9, 1821", "May 1, 1822"),
        [(1, "March 3, 1821"), (1, "March 9, 1821"), (1, "May 1, 1822")],
    ),
    "a contract": (
        sections("1. Grant of Rights.", "2. Limited Warranty.", "3. Term."),
        [(1, "1. Grant of Rights."), (1, "2. Limited Warranty."), (1, "3. Term.")],
    ),
    "steps": (sections("1. Open the sluice.", "2. Call the Miller back.", "3. Wait."), []),
    "figures": (sections("Figure 1", "Figure 2", "Figure 3"), []),
    "a title after the contents": (
        "Tides . . . . . . . . 1\nRepairs . . . . . . . . 2\n" + sections("1 Tides", "2 Repairs"),
        [(1, "1 Tides"), (1, "2 Repairs")],
    ),
    "a numbered title above short lines": (
        sections("1.1 Tides", "1.2 Parts" + "\n\nx = 1" * 7, "1.3 Repairs"),
        [(1, "1.1 Tides"), (1, "1.2 Parts"), (1, "1.3 Repairs")],
    ),
    "maths": (
        sections(
            "# Mill", "$$\nv_{wheel}\n=\nd\n$$", "It is\n$$ v\n-\nw^2 $$", "\\[\nm\n===\nn\n\\]"
        ),
        [(1, "Mill")],
    ),
    "maths in plain text": (sections(PROSE, "$$\nSpeed\n=====\nd\n$$"), []),
    "dollars": (
        sections("# Mill", "It costs $$ now.", "## Use", "```\necho $$\n```"),
        [(1, "Mill"), (2, "Use")],
    ),
    "replies": (sections(PROSE, "Yes", "No"), []),
    "a list": (f"{PROSE}\n\n1. Oats\n2. Rye\n3. Barley\n\n{PROSE}\n\n{PROSE}", []),
    "a verse": (sections(PROSE, "The tide is high\n\nThe wheel is slow\n\nAnd I\n\nMust go"), []),
    "a play": (sections(*["MILLER", "BAKER"] * 4), []),
    "one stray line": (sections(PROSE, "Yours ever", PROSE), []),
    "turns": (f"Ann: Tides\nBo: {PROSE}\nAnn: Repairs\nBo: {PROSE}\n", []),
    "chatter": (sections("Okay so", "and then\n\nbut we", "Right\n\nso if\n\nI mean,", "Well"), []),
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", HEADINGS)
def test_headings(name, line_end):
    text, expected = HEADINGS[name]
    assert outline("\ufeff" + text.replace("\n", line_end)) == expected


def paged(lines, between="\f"):
    pages = [lines[i : i + 7] for i in range(0, len(lines), 7)]
    return between.join(
        "\n".join(["Mill Notes", "", *page, "", f"Page {number}", ""])
        for number, page in enumerate(pages, 1)
    )


WRAPPED_LINES = [line for text in PARAGRAPHS for line in textwrap.wrap(text, 64)]
LAYOUTS = {
    "blank lines": "\n\n".join(PARAGRAPHS),
    "one a line": "\n".join(PARAGRAPHS),
    "wrapped": "\n\n".join(textwrap.fill(text, 64) for text in PARAGRAPHS),
    "only short last lines": "\n".join(WRAPPED_LINES),
    "double-spaced": "\n\n".join(WRAPPED_LINES),
    "pages": paged(WRAPPED_LINES),
    "pages without form feeds": paged(WRAPPED_LINES, between=""),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_layout_does_not_change_the_paragraphs(nlp, name):
    doc = nlp(LAYOUTS[name])
    structure = get_structure(doc)
    found = [
        [token.text for token in doc[a:b] if structure.is_content[token.i] and not token.is_space]
        for a, b in structure.paragraphs
    ]
    assert found == [[token.text for token in nlp(text)] for text in PARAGRAPHS]
    assert not len(structure.headings)


def test_an_indent_shows_a_paragraph_after_a_full_line():
    full = "The mill stood where the river met the sea, and its\n"
    full += "wheel turned twice in every day that the tide rose."
    assert texts(f"    {full}\n" * 5, "paragraph") == [full] * 5


def test_pages_are_numbered_and_tile_the_text(nlp):
    structure = get_structure(doc := nlp(LAYOUTS["pages"]))
    assert structure.page_names[:3] == ["1", "2", "3"]
    assert [0, *structure.pages[:, 1]] == [*structure.pages[:, 0], len(doc)]


def test_running_heads_change_with_the_chapter():
    heads = ["Chapter 1: Ebb", "Chapter 1: Ebb", *["Chapter 3: Flow"] * 2]
    text = "\f".join(f"{head}\n\n{7 + i}\n\n{PARAGRAPHS[i]}\n" for i, head in enumerate(heads))
    assert texts(text, "paragraph") == PARAGRAPHS[:4]


@pytest.mark.parametrize(
    "form",
    [
        "{}: {}\n",
        "**{}:** {}\n\n",
        "{}  1:05\n{}\n\n",
        "[0:07] {}: {}\n",
        "{} (0:07):\n{}\n",
        "0:0:1.5 --> 0:0:3.0\n{}\n{}\n",
        "[{}]: {}\n",
    ],
)
def test_turns(nlp, form):
    speakers = ["José Álvarez", "Jan de Vries", "Speaker 2"] * 2
    doc = nlp("".join(form.format(name, "so we left") for name in speakers))
    structure = get_structure(doc)
    assert structure.speakers == speakers
    content = [token.text for token in doc if structure.is_content[token.i] and not token.is_space]
    assert content == ["so", "we", "left"] * 6


@pytest.mark.parametrize(
    "text",
    [
        "Title: Tides\nAuthor: A miller\nLanguage: English\n\n" + PROSE,
        f"{PROSE}\n\nNote: Oil it.\n\nWarning: It turns.\n\n" * 4,
        "Fixes:\n- a wheel\n\nAdded:\n- a sluice\n\n" * 4,
        "Take a[1:10], then [2:30], [0:15] and [1:10] (in music theory).",
        "Apollo (music) heard a hiss (white noise) [1](see above).",
        "Open it with <!-- and write.\n\nThen close it with --> again.",
        "If a<b and c>d, stop.",
    ],
)
def test_what_only_looks_like_furniture_is_content(text):
    assert texts(text, "furniture") == texts(text, "turn") == []


@pytest.mark.parametrize(
    ("name", "markup"),
    [
        ("image", "![A wheel](data:image/png;base64,AAAA+bbb/cc==)"),
        ("image", "[![Build](https://example.org/b.svg)](https://example.org)"),
        ("link", "[tides]: https://example.org/tides"),
        ("markup", "import Tabs from '@theme/Tabs';"),
        ("markup", '<TabItem value="a" label={first}>'),
        ("markup", "<!-- A draft.\n\nNot yet. -->"),
        ("markup", "<style>\np { margin: 0 }\n</style>"),
        ("sound", "[Applause]"),
    ],
)
def test_furniture_is_no_paragraph(name, markup):
    text = f"---\ntitle: Mill\n---\n# Mill\n\n{PROSE}\n\n{markup}\n\n{PROSE}\n"
    assert texts(text, "furniture", name)[0] == markup
    assert texts(text, "furniture", "front_matter") == ["---\ntitle: Mill\n---"]
    assert texts(text, "paragraph") == [PROSE, PROSE]


def test_markup_in_code_is_content():
    assert texts("# Mill\n\nWrite `<b>` or `[a](b)`.\n\n```\n<b>[Music]\n```\n", "furniture") == []


def test_markdown_blocks():
    text = (
        "# Mill\n\n- oats\n  - rolled\n- rye\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n    go()\n\nEnd."
    )
    assert [(b.kind, b.depth, text[b.start_char : b.end_char]) for b in find_blocks(text)] == [
        ("heading", 1, "# Mill"),
        ("list_item", 1, "- oats"),
        ("list_item", 2, "- rolled"),
        ("list_item", 1, "- rye"),
        ("table", 0, "| a | b |\n|---|---|\n| 1 | 2 |"),
        ("code", 0, "go()"),
        ("paragraph", 0, "End."),
    ]


def test_a_long_number_keeps_the_children_of_its_item():
    text = "# Mill\n\n99. oats\n100. rye\n\n    - rolled\n\n    Fine.\n101. bran"
    assert [(b.kind, b.depth) for b in find_blocks(text)][1:] == [
        ("list_item", depth) for depth in (1, 1, 2, 1, 1)
    ]


def test_a_numbered_line_that_opens_each_page_is_a_heading():
    text = "\f".join(f"Schedule {n}\n\n{PARAGRAPHS[n]}\n\nBy-laws, page {n}\n" for n in (1, 2, 3))
    assert outline(text) == [(1, f"Schedule {n}") for n in (1, 2, 3)]
    assert texts(text, "furniture") == [f"By-laws, page {n}" for n in (1, 2, 3)]


TEXT = "Tides\n\nAnn: The North Sea rises."
BLOCKS = [
    Block("page", 0, 32, name="iv"),
    Block("heading", 0, 5, depth=2),
    Block("turn", 7, 32, name="Ann"),
    Block("paragraph", 7, 32),
    Block("furniture", 7, 11, name="label"),
]


@pytest.fixture
def doc(nlp):
    doc = nlp(TEXT)
    set_structure(doc, reversed(BLOCKS))
    return doc


def test_set_structure_is_read_as_tokens(doc):
    structure = get_structure(doc)
    assert structure.blocks == BLOCKS
    assert (structure.headings.tolist(), structure.depths.tolist()) == ([[0, 1]], [2])
    assert (structure.turns.tolist(), structure.speakers) == ([[2, 9]], ["Ann"])
    assert [token.text for token in doc if not structure.is_content[token.i]] == ["Ann", ":"]


def test_structure_survives_spacys_formats(doc):
    vocab = spacy.blank("en").vocab
    for copy in (
        doc.copy(),
        pickle.loads(pickle.dumps(doc)),
        Doc(vocab).from_bytes(doc.to_bytes()),
        Doc(vocab).from_json(doc.to_json()),
        next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(vocab)),
    ):
        assert get_structure(copy).blocks == BLOCKS


@pytest.mark.parametrize("splits", [False, True])
def test_structure_follows_retokenizing(doc, splits):
    get_structure(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[5:7])
        if splits:
            retokenizer.split(doc[0], ["Ti", "des"], heads=[(doc[0], 0)] * 2)
    assert get_structure(doc).blocks == BLOCKS
    assert [span.text for span in doc.spans[STRUCTURE_KEY]][1:3] == ["Tides", TEXT[7:]]


def test_an_edited_group_is_read_again(doc):
    get_structure(doc)
    doc.spans[STRUCTURE_KEY].append(Span(doc, 4, 7, "heading", kb_id="3"))
    assert get_structure(doc).depths.tolist() == [2, 3]


@pytest.mark.parametrize(
    ("block", "message"), [(Block("title", 0, 5), "Choose from"), (Block("code", 0, 33), "outside")]
)
def test_bad_blocks_are_refused(doc, block, message):
    with pytest.raises(ValueError, match=message):
        set_structure(doc, [block])
    assert get_structure(doc).blocks == BLOCKS


def test_cues_give_the_turns(nlp):
    doc = nlp("We left. It rained. Did it?")
    set_cues(doc, [Cue(0, 8, 0, 1, "Ann"), Cue(9, 19, 1, 2, "Ann"), Cue(20, 27, 2, 3, "Bo")])
    structure = get_structure(doc)
    assert (structure.turns.tolist(), structure.speakers) == ([[0, 6], [6, 9]], ["Ann", "Bo"])


def test_spacy_layout_labels_are_understood(nlp):
    doc = nlp("Mill notes\n\nTides\n\nebb and flow\n\nThey rise.\n\n7")
    labels = ["title", "section_header", "list_item", "text", "page_footer"]
    bounds = [(0, 2), (3, 4), (5, 8), (9, 12), (13, 14)]
    doc.spans["layout"] = [
        Span(doc, *pair, label) for pair, label in zip(bounds, labels, strict=True)
    ]
    Span.set_extension("layout", default=None)
    for span, page in zip(doc.spans["layout"], [1, 1, 1, 2, 2], strict=True):
        span._.layout = SimpleNamespace(page_no=page)
    Span.remove_extension("layout")
    structure = get_structure(doc)
    assert (structure.pages.tolist(), structure.page_names) == ([[0, 9], [9, 14]], ["1", "2"])
    assert [(block.kind, block.depth) for block in structure.blocks if block.kind != "page"] == [
        ("heading", 1),
        ("heading", 2),
        ("list_item", 1),
        ("paragraph", 0),
        ("furniture", 0),
    ]
    assert [span.label_ for span in doc.spans["layout"]] == labels


PIECES = [
    *"\n\n\n\r\f\t .|>-#=*1\ufeff\x00",
    *[
        "\n\n",
        "```",
        "---",
        "\n# ",
        "\n1. ",
        "\n2.1 ",
        "\nAnn: ",
        "\nBo  0:05\n",
        "\n0:07 ",
        "\n- ",
    ],
    *["\n== ", " ==\n", "\n*** ", " ***\n", "\n       ", "\nNAME\n", "?\n\n"],
    *["[Music]", "![a](b)", "](c)", "<b>", "</b>", "<!--", "-->", "\n<h2>", "</h2>", "::\n\n  "],
    *[
        "\nChapter 1",
        "\nPage 2\n",
        "Word",
        "divi-\n",
        "word ",
        "$$\n",
        PROSE,
        WRAPPED_LINES[0] + "\n",
    ],
]
ANY_TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=50).map("".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(ANY_TEXT)
def test_the_blocks_of_any_text_are_in_order_and_hold_all_its_words(text):
    blocks = find_blocks(text)
    assert all(0 <= block.start_char < block.end_char <= len(text) for block in blocks)
    leaves = [block for block in blocks if block.kind not in ("page", "turn", "furniture")]
    assert all(a.end_char <= b.start_char for a, b in pairwise(leaves))
    held = {i for b in blocks if b.kind not in ("page", "turn") for i in range(*b[1:3])}
    assert all(i in held for i, character in enumerate(text) if character.isalnum())


@pytest.fixture(scope="module", params=["sentencizer", "layout_sentencizer"])
def pipeline(request):
    nlp = spacy.blank("xx")
    nlp.add_pipe(request.param)
    nlp.add_pipe("ap_segmenter")
    return nlp


@settings(derandomize=True, deadline=None, max_examples=100)
@given(text=ANY_TEXT)
def test_segments_cover_any_text(pipeline, text):
    doc = pipeline(text)
    assert "".join(segment.text_with_ws for segment in doc._.segments) == text


@settings(derandomize=True, deadline=None, max_examples=100)
@given(text=ANY_TEXT)
def test_any_structure_is_saved_whole_and_keeps_its_blocks_in_one_sentence(nlp, text):
    doc = nlp.create_pipe("layout_sentencizer")(nlp(text))
    structure = get_structure(doc)
    assert get_structure(Doc(nlp.vocab).from_bytes(doc.to_bytes())).blocks == structure.blocks
    for start, end in [*structure.headings, *structure.code, *structure.tables]:
        content = [t for t in doc[start:end] if structure.is_content[t.i] and not t.is_space]
        assert not any(token.is_sent_start for token in content[1:])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(ANY_TEXT)
def test_line_ends_change_no_block(text):
    def blocks(saved):
        return [
            (b.kind, b.depth, saved[b.start_char : b.end_char].split()) for b in find_blocks(saved)
        ]

    text = text.replace("\r", "")
    assert blocks(text.replace("\n", "\r\n")) == blocks(text)


ASIDES = ["(laughs)", "(Upbeat music)", "(music playing)", "[Applause]", "(born 1821)", "at 9:30,"]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.sampled_from([*ASIDES, *PIECES, PROSE]), max_size=4))
def test_one_line_has_the_structure_of_its_text(nlp, pieces):
    text = " ".join([PROSE, *pieces, PROSE])
    other = nlp(text)
    set_structure(other, find_blocks(text))
    assert get_structure(nlp(text)).blocks == get_structure(other).blocks


LITERAL = "    mill --grind\n    mill --stop"
FULL = "The mill stood where the river met the sea, and the wheel turned"


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        (f"Run it::\n\n{LITERAL}\n\n{PROSE}", "code", [LITERAL]),
        (f"{PROSE}\n\n>>> 1 + 1\n2\n\n{PROSE}", "code", [">>> 1 + 1\n2"]),
        ("It costs $$5\nor $$6.", "code", []),
        (f"{PROSE}\n- Oats\n- Rye", "list_item", ["- Oats", "- Rye"]),
        (f"{PROSE}\n1. Oats are fed\n2. Rye", "list_item", ["1. Oats are fed", "2. Rye"]),
        (f"{FULL}\ntwice a day.", "paragraph", [f"{FULL}\ntwice a day."]),
        (f"{FULL}\nLondon's own.", "paragraph", [f"{FULL}\nLondon's own."]),
        (f"Tides\n{FULL}.", "heading", ["Tides"]),
        (f"{PROSE}\n\nA sentence ends.\n-----\n\n{PROSE}", "heading", []),
        (f"{PROSE}\n\nA much longer title\n~~~\n\n{PROSE}", "heading", []),
        (f"=====\nTides\n=====\n\n{PROSE}", "heading", ["=====\nTides\n====="]),
        (f".. _mill:\n\n{PROSE}", "furniture", [".. _mill:"]),
        (f"{PROSE} <b>So</b>", "furniture", ["<b>", "</b>"]),
        ("Use Vec<T>, as <https://example.org> says.", "furniture", ["<https://example.org>"]),
        ("See data:image/png;base64,AAAA here.", "furniture", ["data:image/png;base64,AAAA"]),
        ("Open with `<!--` here, and close with `-->`.", "furniture", []),
        ("> Ann: Is it wet?\n> Bo: Yes, it is.\n" * 2, "furniture", ["Ann:", "Bo:"] * 2),
    ],
)
def test_the_blocks_of_plain_text(text, kind, expected):
    assert texts(text, kind) == expected


def test_a_turn_lasts_over_paragraphs_until_a_heading():
    talk = "Ann: Is it wet?\n\nBo: Yes, it is.\n\n" * 3
    turns = texts(f"{talk}And cold.\n\n## Notes\n\n{PROSE}", "turn")
    assert turns[-1] == "Bo: Yes, it is.\n\nAnd cold."


def test_roman_numbers_count_in_order():
    titles = [f"{number}. The Mill" for number in ("III", "IV", "V", "VI")]
    assert [title for _, title in outline(sections("I. Oats", "II. Rye", *titles))][2:] == titles


def wrap(text, **settings):
    return "\n".join(textwrap.wrap(text, 64, **settings))


def first_words(text):
    kinds = "heading", "paragraph", "list_item"
    return [text[b.start_char :].split()[0] for b in find_blocks(text) if b.kind in kinds]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([f"{FULL} round", "- or so they say - twice a day."], ["The"]),
        ([f"{FULL}.", "- Oats are fed."], ["The", "-"]),
        ([FULL, "* Oats are fed."], ["The", "*"]),
        ([f"- {FULL}", "- Oats are fed."], ["-", "-"]),
        ([FULL, "12. That was all."], ["The"]),
        ([f"{FULL}.", "12. That was all."], ["The", "12."]),
        ([f"(a) {FULL}", "(b) Oats are fed."], ["(a)", "(b)"]),
        ([f"{FULL}.", "2.1 The Wheel", f"{FULL}", "twice."], ["The", "2.1", "The"]),
        ([f"{FULL}.", "The Wheel", f"{FULL}", "twice."], ["The", "The", "The"]),
        ([f"{FULL}.", f"{FULL}", "London's way."], ["The"]),
        (["It stood at the", "Tide Mill."], ["It"]),
        (["Oats and Rye", FULL, "twice."], ["Oats", "The"]),
        (["Wheels ........ 12", "and gates ........ 14"], ["Wheels", "and"]),
    ],
)
def test_where_paragraphs_open_in_wrapped_text_without_blank_lines(lines, expected):
    around = "\n".join(wrap(f"{FULL} {FULL.lower()} {FULL.lower()} twice.") for _ in range(3))
    found = first_words("\n".join([around, *lines, around]))
    assert found == ["The"] * 3 + expected + ["The"] * 3


@pytest.mark.parametrize(
    "lines",
    [
        ["the old wheel", "the new gate", "the low tide"],
        ["Was it wet?", "Is it dry?", "Will it hold?"],
        [" ".join([word] * 17) for word in ("Oat", "Rye", "Hay")],
    ],
    ids=["small letters", "questions in talk", "many words"],
)
def test_short_lines_that_are_no_headings(lines):
    remarks = "Yes.\n\nIt was.\n\n" * 2
    assert outline(remarks + sections(*lines)) == []


def test_a_printed_page_with_comments_is_no_markdown():
    text = "\f".join(f"{paragraph}\n\n# grind {i}\n" for i, paragraph in enumerate(PARAGRAPHS[:4]))
    assert len(texts(text, "page")) == 4


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "We met. (cross-talk) It passed."),
        ("en", "We met. (Soft music playing) It passed."),
        ("en", "We met. (laughs)It passed."),
        ("zh", "我们见面了。(拍手)然后走了。"),
        ("en", f"We met [at] {'A' * 300}. (laughs) It passed."),
    ],
)
def test_a_sound_in_one_line_of_text_is_furniture(lang, text):
    blocks = get_structure(spacy.blank(lang)(text)).blocks
    found = [text[b.start_char : b.end_char] for b in blocks if b.name == "sound"]
    assert len(found) == 1 and found[0].startswith("(")
