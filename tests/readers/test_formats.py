import gzip
import io
import json
import sys
import zipfile
from pathlib import Path

import catalogue
import pytest

from spacy_segment import read_docs
from spacy_segment.readers import Document, register_format
from spacy_segment.readers.formats import html
from spacy_segment.structure import Block

PAGE = """<!DOCTYPE html><title>Site</title><style>p {}</style>
<header><a href="/">Logo</a> The best site</header><nav>Home</nav>
<div class="cookie-banner">We use cookies.</div>
<div id="content"><h1>Bees<a class="headerlink" href="#b">¶</a></h1>
<h2>Contents</h2><ul><li><a href="#h">Hives</a><li><a href="#c">Cookies</a></ul>
<h2><a href="#h">Hives</a></h2>
<p>A hive holds <i>one</i>
   queen<sup><a href="#n">[1]</a></sup> &amp; many workers, who gather pollen all summer.
<p hidden>Unseen.</p><script>alert(1)</script>
<ul><li><p>Frames</p><ul><li>Wax</ul></li></ul>
<pre>if warm:
    <b>fly</b>()</pre>
<table><tr><th>Month<th>Jars<tr><td>May<td><p>Two</p><p>or three</p></table>
<div id="cookies"><h2>Cookies</h2>Bake with honey.<br><br>Serve them warm.</div>
</div><footer>All rights reserved.</footer>"""
OUTLINE = [
    ("heading1", "Bees"),
    ("heading2", "Hives"),
    ("paragraph", "A hive holds one queen & many workers, who gather pollen all summer."),
    ("list_item1", "Frames"),
    ("list_item2", "Wax"),
    ("code", "if warm:\n    fly()"),
    ("table", "Month | Jars\nMay | Two or three"),
    ("heading2", "Cookies"),
    ("paragraph", "Bake with honey."),
    ("paragraph", "Serve them warm."),
]


@pytest.fixture
def word():
    pytest.importorskip("mammoth")
    return pytest.importorskip("docx").Document()


def saved(word):
    word.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("name", ["a.html", "a"])
def test_a_page_gives_its_main_text(read, outline, name):
    pytest.importorskip("lxml")
    assert outline(read(name, PAGE)) == OUTLINE


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<h1>Café</h1><div>Ads</div><main><p>We open at nine.</main>", "Café\n\nWe open at nine."),
        (
            "<article>First post.</article><article>Next post.</article>",
            "First post.\n\nNext post.",
        ),
        ("<form><table><tr><td>Laid out.</table></form></html>More.", "Laid out.\n\nMore."),
        ("<p>蜜蜂\n采<ruby>蜜<rt>mì</rt></ruby>", "蜜蜂采蜜"),
        ("<!doctype html><title>Site</title><main><h1>Bees</h1><p>Fly.</main>", "Bees\n\nFly."),
        (
            "<main><header><h1>Bees</h1><a href=d>Bienen, auf Deutsch</a><a href=f>Abeilles</a>"
            "</header><p>They gather pollen.</main>",
            "Bees\n\nThey gather pollen.",
        ),
        (
            "<p>New<h1>Bees</h1><h2>Food</h2>They gather pollen all summer.",
            "Bees\n\nFood\n\nThey gather pollen all summer.",
        ),
        ("<p>A preface.<h1>Bees</h1><h2>Food</h2>Pollen.", "A preface.\n\nBees\n\nFood\n\nPollen."),
        (
            "<p>Next: <a href=t rel=next>Tea</a>, Up: <a href=i rel=up>Top</a>"
            "<p>Bees gather pollen all summer.",
            "Bees gather pollen all summer.",
        ),
        ("<h1>Bees<main>The heading was never closed.</main>", "The heading was never closed."),
        ("", ""),
    ],
)
def test_pages_of_other_shapes(read, page, expected):
    pytest.importorskip("lxml")
    assert read("a.html", page).text == expected


def test_bold_questions_are_headings_whatever_their_end(read, outline):
    pytest.importorskip("lxml")
    questions = ["(1) Do bees sleep?", "(2) My bees have left!", "Is it " + "very " * 25 + "cold?"]
    page = "".join(f"<p><b>{question}</b><p>Yes." for question in questions) + "<p><b>Beware!</b>"
    found = outline(read("a.html", page + "<p>They sting."))
    assert [text for kind, text in found if kind == "heading1"] == questions


def test_a_page_names_its_own_encoding(read):
    pytest.importorskip("lxml")
    page = '<meta http-equiv=Content-Type content="text/html; charset=ISO-8859-1">“Café”'
    assert read("a.html", page.encode("cp1252")).text == "“Café”"
    assert read("a.html", page.encode("utf-16"), encoding="utf-16").text == "“Café”"


def test_a_page_that_scripts_write_is_refused(read):
    pytest.importorskip("lxml")
    with pytest.raises(ValueError, match="scripts"):
        read("a.html", '<div id="app"></div><script src="app.js"></script>')


def test_the_limit_counts_unpacked_bytes(read, monkeypatch):
    pytest.importorskip("lxml")
    monkeypatch.setattr(html, "MAX_MEGABYTES", 1)
    with pytest.raises(ValueError, match="limit of 1 MB"):
        read("a.html.gz", gzip.compress(b" " * 1_000_001))


def test_word_gives_the_same_blocks(read, outline, word):
    word.sections[0].header.paragraphs[0].text = "Running head"
    for name in ("toc 1", "Code", "Recipe"):
        word.styles.add_style(name, 1)
    word.styles["Recipe"].base_style = word.styles["Heading 1"]
    styles = ["Title", "Heading 1", None, "List Bullet", "List Bullet 2", "Code"]
    word.add_paragraph("Hives\t1", "toc 1")
    for style, (_, text) in zip(styles, OUTLINE, strict=False):
        word.add_paragraph(text, style)
    table = word.add_table(2, 2)
    for i, text in enumerate(["Month", "Jars", "May", "Two or three"]):
        table.cell(*divmod(i, 2)).text = text
    for style, (_, text) in zip(["Recipe", None, None], OUTLINE[-3:], strict=True):
        word.add_paragraph(text, style)
    assert outline(read("a.docx", saved(word))) == OUTLINE


def test_bold_lines_are_headings_where_there_are_no_others(read, outline, word):
    for text in ("Hives", "Honey"):
        word.add_paragraph().add_run(text).bold = True
        word.add_paragraph("Some words.")
    assert [kind for kind, _ in outline(read("a", saved(word)))] == ["heading1", "paragraph"] * 2


def test_a_teams_transcript_in_word_has_its_times(read, word):
    for name, time in [("Ann", "0:03"), ("Bo", "0:09"), ("Ann", "1:00")]:
        word.add_paragraph(f"{name}   {time}\nWe keep bees.")
    assert read("a.docx", saved(word))[-2:]._.start_time == 60


def test_a_bad_word_file_says_what_is_wrong(read, word):
    with zipfile.ZipFile(large := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(51_000_000), compresslevel=1)
    old = b"\xd0\xcf\x11\xe0"
    for data, message in [
        (saved(word)[:-500], "damaged"),
        (old, r"old \.doc"),
        (old + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (large.getvalue(), "unpacks to 51 MB"),
    ]:
        with pytest.raises(ValueError, match=f"a.docx: .*{message}"):
            read("a.docx", data)


@pytest.mark.parametrize(
    ("name", "module"), [("a.pdf", "pypdfium2"), ("a.docx", "mammoth"), ("a.html", "lxml")]
)
def test_without_the_extra_the_error_gives_its_command(read, monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ValueError, match=f"pip install {module}"):
        read(name, "")


@pytest.mark.parametrize(
    "table",
    [
        'id,text,year\na,"One, ""two""\nthree",1999\n',
        'sep=;\r\nid;text;year\r\n;;\r\na;"One, ""two""\r\nthree";1999\r\n',
        'Notes\n\nID\t Text \tyear\t\na\t"One, ""two""\nthree"\t1999\t\n',
    ],
)
def test_a_row_is_a_record(read, table):
    doc = read("a.csv", table)
    assert doc.text == 'One, "two"\nthree'
    assert doc.user_data == {"id": "a", "fields": {"id": "a", "year": "1999"}}


def test_a_bad_row_loses_only_itself(nlp, write):
    path = write(
        "a.csv", b'n,text\n1,"A\nB"\n2,caf\xe9\n3,x,y\n4,' + b"C" * 200_000 + b'\n5,"open\n'
    )
    errors = []
    assert [doc.text[:3] for doc in read_docs(nlp, path, on_error=errors.append)] == ["A\nB", "CCC"]
    assert [str(error).split(": ")[0] for error in errors] == [f"{path}:{n}" for n in (4, 5, 7)]
    with pytest.raises(ValueError, match=r"\['n', 'text'\] with --text-field"):
        list(read_docs(nlp, path, text_field="body"))


def test_a_folders_settings_and_results_are_passed_over(nlp, write, tmp_path):
    write("a.csv", "text\nA")
    write("b.json", json.dumps([{"text": "B"}]))
    write("labels.csv", "file,label\na,1")
    write("settings.json", "{}")
    write("out.json", json.dumps({"id": "a", "segments": [{"start_char": 0, "text": "A"}]}))
    write("out.csv", "\ufeffid,segment,level,title,text\na,1,1,A,A")
    write("out.html", '<meta name="generator" content="spacy-segment">')
    write("out_files/frame.txt", "An advertisement")
    write("notes.xlsx", "")
    (tmp_path / "link").symlink_to(tmp_path / "out_files")
    with pytest.warns(UserWarning) as warned:
        assert [doc.text for doc in read_docs(nlp, tmp_path)] == ["A", "B"]
    named = " ".join(Path(str(w.message).split(" was skipped")[0]).name for w in warned)
    assert named == "labels.csv link notes.xlsx out.csv out.html out.json out_files settings.json"


def test_a_user_can_add_a_format(nlp, write, tmp_path, outline, monkeypatch):
    monkeypatch.setattr(catalogue, "REGISTRY", dict(catalogue.REGISTRY))

    @register_format("cards", [".Cards"])
    def read_cards(source):
        text = source.read_text()
        yield Document(text, blocks=[Block("heading", 0, 4, 1), Block("paragraph", 5, len(text))])

    path = write("a.cards.gz", gzip.compress(b"Bees They fly."))
    (doc,) = read_docs(nlp, tmp_path)
    assert doc.user_data["id"] == str(path)
    assert outline(doc) == [("heading1", "Bees"), ("paragraph", "They fly.")]
    with pytest.raises(ValueError, match="cards"):
        read_docs(nlp, path, input_format="card")
