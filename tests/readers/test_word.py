import io
import random
import re
import zipfile
from itertools import count

import pytest

SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
STYLES = """
<w:style w:styleId="Aside"><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:styleId="Draft"><w:basedOn w:val="Aside"/></w:style>
<w:style w:styleId="Clause"><w:name w:val="heading 1"/>
  <w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>"""


def tag(name, *inner, **attributes):
    name = name if ":" in name else f"w:{name}"
    settings = "".join(f' w:{key}="{value}"' for key, value in attributes.items())
    return f"<{name}{settings}>{''.join(inner)}</{name}>"


def run(text, *settings):
    return tag("r", tag("rPr", *settings), text if text.startswith("<") else tag("t", text))


def paragraph(*runs, settings=""):
    return tag("p", tag("pPr", settings), *(r if r.startswith("<") else run(r) for r in runs))


def field(instruction, result):
    begin, separate, end = (
        run(tag("fldChar", fldCharType=t)) for t in ("begin", "separate", "end")
    )
    return begin + run(tag("instrText", "IF ")) + instruction + separate + result + end


def text_box(*paragraphs):
    box = tag("txbxContent", *paragraphs)
    return run(tag("mc:AlternateContent", tag("mc:Choice", box), tag("mc:Fallback", box)))


def packed(*body, **others):
    files = {"document": tag("body", *body), "styles": STYLES, **others}
    links = "".join(f'<Relationship Type="x/{name}" Target="{name}.xml"/>' for name in others)
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("word/_rels/document.xml.rels", f"<Relationships>{links}</Relationships>")
        for name, xml in files.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {SPACES}>{xml}</w:{name}>")
    return data.getvalue()


@pytest.fixture
def word():
    return pytest.importorskip("docx").Document()


def saved(word):
    word.save(file := io.BytesIO())
    return file.getvalue()


def test_styles_give_the_blocks(read, outline, word):
    word.sections[0].header.paragraphs[0].text = "Running head"
    for name in ("toc 1", "Code", "Recipe"):
        word.styles.add_style(name, 1)
    word.styles["Recipe"].base_style = word.styles["Heading 1"]
    styles = ["toc 1", "Title", "Recipe", None, "List Bullet 2", "List Number", "Code", "Code"]
    for style, text in zip(styles, [*"ABCDEFG", "  H"], strict=True):
        word.add_paragraph(text, style)
    doc = read("a.docx", saved(word))
    assert outline(doc) == [
        *[("heading1", "B"), ("heading2", "C"), ("paragraph", "D")],
        *[("list_item2", "E"), ("list_item1", "1. F"), ("code", "G\n  H")],
    ]
    assert doc.user_data["left_out"] == [
        {"text": "A", "reason": "contents", "count": 1},
        {"text": "Running head", "reason": "page header", "count": 1},
    ]


def test_bold_lines_are_headings_where_there_are_no_others(read, outline):
    body = [paragraph(run("Hives", tag("b"))), paragraph(run("Some words", tag("b", val=0)))] * 2
    assert [kind for kind, _ in outline(read("a", packed(*body)))] == ["heading1", "paragraph"] * 2


def test_merged_cells_leave_each_value_under_its_column(read, word):
    table = word.add_table(4, 3)
    table.cell(1, 0).merge(table.cell(2, 0))
    table.cell(3, 0).merge(table.cell(3, 1))
    for place, text in zip([0, 1, 2, 3, 4, 5, 7, 8, 9, 11], "abcdefghij", strict=True):
        table.cell(*divmod(place, 3)).text = text
    assert read("a.docx", saved(word)).text == "a | b | c\nd | e | f\n| g | h\ni |  | j"


def test_paragraphs_have_the_numbers_that_word_shows(read):
    forms = [("upperRoman", "Article %1", ""), ("decimal", "%1.%2", tag("isLgl"))]
    forms += [("lowerLetter", "(%3)", ""), ("bullet", "o", "")]
    levels = (
        tag("lvl", tag("start", val=1), tag("numFmt", val=f), tag("lvlText", val=t), legal, ilvl=i)
        for i, (f, t, legal) in enumerate(forms)
    )
    shared, restart = tag("abstractNumId", val=7), tag("startOverride", val=9)
    numbering = tag("abstractNum", *levels, abstractNumId=7) + tag("num", shared, numId=1)
    numbering += tag("num", shared, tag("lvlOverride", restart, ilvl=0), numId=2)

    def item(level, key=1, mark=""):
        settings = tag("numPr", tag("ilvl", val=level), tag("numId", val=key)) + tag("rPr", mark)
        return paragraph(*([] if mark else ["x"]), settings=settings)

    clause = paragraph("x", settings=tag("pStyle", val="Clause"))
    body = [clause, item(1), item(2), item(2, mark=tag("del")), item(2, mark=tag("vanish"))]
    body += [item(2), item(3), clause, item(1), item(2), item(0, 2), item(0, 2), item(0, 0)]
    assert read("a.docx", packed(*body, numbering=numbering)).text.replace("x\n\n", "/") == (
        "Article I /1.1 /(a) /(b) //Article II /2.1 /(a) /Article IX /Article X /x"
    )


def math(name, *children):
    texts = (c if c.startswith("<") else tag("m:r", tag("m:t", c)) for c in children)
    return tag(f"m:{name}", *texts)


HALF = math("f", math("num", "1"), math("den", "t+3"))
RAISED = tag("vertAlign", val="superscript")


@pytest.mark.parametrize(
    ("inner", "expected"),
    [
        (math("oMath", "v=2", HALF, "x"), "v=2 1/(t+3) x"),
        (
            math("oMath", math("sSup", math("e", math("d", math("e", "a"))), math("sup", "k"))),
            "(a)^k",
        ),
        (math("oMath", math("rad", math("deg"), math("e", "a+b"))), "√(a+b)"),
        (math("oMath", math("nary", math("sub", "0"), math("sup"), math("e", "x"))), "∫_0 x"),
        (run("10") + run("1", RAISED) + run("2", RAISED), "10¹²"),
        (run("Fed.") + run("1", RAISED) + run("2", RAISED), "Fed. [12]"),
        (run("1.") + run("º", RAISED), "1.º"),
        (run("5 ") + run(tag("sym", font="Symbol", char="F06D")) + run("g"), "5 μg"),
        (run("a") + run(tag("br", type="page")) + run("b") + run(tag("ptab")) + run("c"), "a\nb c"),
        (tag("ruby", tag("rt", run("mì")), tag("rubyBase", run("蜜"))), "蜜"),
    ],
    ids=lambda text: "" if text.startswith("<") else text,
)
def test_notation_is_written_on_one_line(read, inner, expected):
    assert read("a.docx", packed(paragraph(inner))).text == expected


def test_a_drop_capital_belongs_to_its_word(read):
    capital = paragraph("O", settings=tag("framePr", dropCap="drop"))
    assert read("a.docx", packed(capital, paragraph("ur bees"))).text == "Our bees"


def test_a_note_follows_the_paragraph_that_cites_it(read):
    body = paragraph("Bees dance.", run(tag("footnoteReference", id=5), RAISED)), paragraph("Tax.")
    doc = read("a.docx", packed(*body, footnotes=tag("footnote", paragraph("In May."), id=5)))
    assert doc.text == "Bees dance. [1]\n\n[1] In May.\n\nTax."


def test_a_teams_transcript_in_word_has_its_times(read, word):
    for name, time in [("Ann", "0:03"), ("Bo", "0:09"), ("Ann", "1:00")]:
        word.add_paragraph(f"{name}   {time}\nWe keep bees.")
    assert read("a.docx", saved(word))[-2:]._.start_time == 60


def test_a_bad_word_file_says_what_is_wrong(read):
    with zipfile.ZipFile(large := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(51_000_000), compresslevel=1)
    old = b"\xd0\xcf\x11\xe0"
    for data, message in [
        (packed(paragraph("Bees"))[:-50], "damaged"),
        (packed(tag("altChunk")), "imported text"),
        (old, r"old \.doc"),
        (old + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (large.getvalue(), "unpacks to 51 MB"),
    ]:
        with pytest.raises(ValueError, match=f"a.docx: .*{message}"):
            read("a.docx", data)


class RandomWriter:
    """Numbers the visible words in reading order. Whatever Word does not show is "secret"."""

    def __init__(self, seed):
        self.rng, self.numbers, self.notes = random.Random(seed), count(), []

    def word(self, *settings):
        return run(f" w{next(self.numbers)} ", *settings)

    def inline(self):
        secret = run("secret")
        wrappers = ["hyperlink", "ins", "moveTo", "fldSimple", "smartTag", "dir", "customXml"]
        return self.rng.choice(
            [
                self.word,
                lambda: self.word(tag("rStyle", val="Draft"), tag("vanish", val=0)),
                lambda: tag(self.rng.choice(wrappers), self.inline(), self.inline()),
                lambda: tag("sdt", tag("sdtContent", self.inline())),
                lambda: field(field("", secret), self.inline()),
                lambda: tag(self.rng.choice(["del", "moveFrom"]), secret),
                lambda: run("secret", self.rng.choice([tag("vanish"), tag("rStyle", val="Draft")])),
            ]
        )()

    def note(self):
        self.notes.append(tag("footnote", paragraph(self.word()), id=len(self.notes)))
        return run(tag("footnoteReference", id=len(self.notes) - 1))

    def block(self, depth=0):
        def cell():
            return tag("tc", tag("tcPr", tag("gridSpan", val=self.rng.randint(1, 2))), inner())

        def inner():
            return self.block(depth + 1)

        style = tag("pStyle", val=self.rng.choice(["Normal", "Clause", "Code", "TOC1"]))
        mark = tag("rPr", self.rng.choice(["", "", tag("vanish")]))
        choices = [
            lambda: paragraph(self.inline(), self.inline(), settings=style + mark),
            lambda: paragraph(self.word(), self.note()),
            lambda: paragraph("secret", settings=tag("pStyle", val="Draft")),
            lambda: paragraph(self.word(), text_box(inner())),
            lambda: tag("sdt", tag("sdtContent", inner(), inner())),
            lambda: tag("tbl", *(tag("tr", cell(), cell()) for _ in range(2))),
        ]
        return self.rng.choice(choices[: 3 if depth > 1 else None])()


def test_every_word_of_a_random_file_is_kept_in_order_or_listed(read):
    for seed in range(100):
        writer = RandomWriter(seed)
        body = [writer.block() for _ in range(6)]
        beside = {
            name: paragraph(writer.word(), writer.inline()) for name in ("footer", "comments")
        }
        doc = read("a.docx", packed(*body, footnotes="".join(writer.notes), **beside))
        left_out = " ".join(entry["text"] for entry in doc.user_data["left_out"])
        kept, listed = (list(map(int, re.findall(r"w(\d+)", t))) for t in (doc.text, left_out))
        assert kept == sorted(kept), seed
        assert sorted(kept + listed) == list(range(next(writer.numbers))), seed
        assert "secret" not in doc.text + left_out, seed


def test_symbol_fonts_form_fields_and_struck_text(read):
    def form(*settings):
        begin = tag("fldChar", tag("ffData", *settings), fldCharType="begin")
        return run(begin) + run(tag("fldChar", fldCharType="end"))

    menu = tag("ddList", tag("result", val=1), *(tag("listEntry", val=x) for x in ("Law", "Tax")))
    body = [
        paragraph("5 ", run("m", tag("rFonts", ascii="Symbol")), "g"),
        paragraph("A", run(tag("sym", font="Wingdings", char="F0E0")), "B"),
        paragraph(form(tag("checkBox", tag("checked"))), form(tag("checkBox")), form(menu)),
        paragraph("Pay ", run("100", tag("strike")), run("120", tag("strike", val=0))),
    ]
    doc = read("a.docx", packed(*body))
    assert doc.text.split("\n\n") == ["5 μg", "A→B", "☒☐Tax", "Pay 120"]
    assert doc.user_data["left_out"] == [{"text": "100", "reason": "struck text", "count": 1}]


def row(*cells, settings=""):
    return tag("tr", tag("trPr", settings), *(tag("tc", paragraph(cell)) for cell in cells))


def numbered(text, list_id=1):
    return paragraph(text, settings=tag("numPr", tag("numId", val=list_id)))


ROWS = (
    row("A", "B"),
    row("C", "D", settings=tag("del")),
    row("E", settings=tag("gridBefore", val=1)),
)
CHECK_BOX = tag("ffData", tag("checkBox", tag("default", val=1)))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (tag("tbl", *ROWS), "A | B\n| E"),
        (tag("tbl", row("Only", "layout")), "Only\n\nlayout"),
        (paragraph("Above", text_box(paragraph("Boxed")), " it"), "Above it\n\nBoxed"),
        (paragraph("Due ", field(field("", run("secret")), run("today"))), "Due today"),
        (paragraph("Pay", run(" never", tag("dstrike")), run(" secret", tag("vanish"))), "Pay"),
        (paragraph(run("Shown", tag("vanish", val="0"))), "Shown"),
        (paragraph(run("\uf061", tag("rFonts", ascii="Symbol"))), "α"),
        (paragraph("A", run(tag("sym", font="Unknown", char="F061"))), "A□"),
        (paragraph(run(tag("fldChar", CHECK_BOX, fldCharType="begin"))), "☒"),
        (paragraph(run(tag("ruby", tag("rt", run("はち")), tag("rubyBase", run("蜂"))))), "蜂"),
        (numbered("Of no list", 9), "Of no list"),
    ],
)
def test_the_text_is_what_word_shows(read, body, expected):
    assert read("a.docx", packed(body)).text == expected


@pytest.mark.parametrize(
    ("style", "label"),
    [
        ("lowerRoman", "xii."),
        ("upperLetter", "L."),
        ("chineseCounting", "十二."),
        ("decimalZero", "12."),
        ("none", "."),
    ],
)
def test_the_styles_of_numbers(read, style, label):
    level = tag("start", val=12) + tag("numFmt", val=style) + tag("lvlText", val="%1.")
    lists = tag("abstractNum", tag("lvl", level, ilvl=0), abstractNumId=0)
    lists += tag("num", tag("abstractNumId", val=0), numId=1)
    assert read("a.docx", packed(numbered("Bees"), numbering=lists)).text == f"{label} Bees"


def test_a_whole_clause_in_a_headings_style_is_no_heading(read, outline, word):
    word.add_heading("Rent", 2)
    word.add_heading("The tenant pays. " * 20, 3)
    assert [kind for kind, _ in outline(read("a.docx", saved(word)))] == ["heading1", "paragraph"]


def test_a_word_file_of_images_alone_is_refused(read):
    with zipfile.ZipFile(data := io.BytesIO(packed(paragraph())), "a") as archive:
        archive.writestr("word/media/scan.png", b"")
    with pytest.raises(ValueError, match="only images"):
        read("a.docx", data.getvalue())


def test_a_transcript_keeps_its_times_below_several_headings(read, outline, word):
    above = [("heading1", "Audio file"), ("paragraph", "bees.m4a"), ("heading1", "Transcript")]
    for kind, text in above:
        word.add_paragraph(text, "Heading 1" if kind == "heading1" else None)
    for i in range(4):
        word.add_paragraph(f"00:00:{10 * i:02} Speaker {i % 2 + 1}")
        word.add_paragraph("We keep bees in the orchard.")
    doc = read("a.docx", saved(word))
    assert outline(doc)[:3] == above
    assert doc[-2:]._.start_time == 30


def test_contents_without_their_styles_are_left_out(read):
    gallery = tag("sdtPr", tag("docPartObj", tag("docPartGallery", val="Table of Contents")))
    entry = paragraph(tag("hyperlink", run("Hives\t2"), anchor="_h1"))
    doc = read("a.docx", packed(tag("sdt", gallery, tag("sdtContent", entry, paragraph("Bees")))))
    assert doc.text == "Bees"
    assert doc.user_data["left_out"] == [{"text": "Hives 2", "reason": "contents", "count": 1}]
