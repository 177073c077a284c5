import random
import textwrap

import pytest

from spacy_segment.readers.formats import pdf as pdf_format
from spacy_segment.structure import get_structure

fpdf = pytest.importorskip("fpdf")
pytest.importorskip("pypdfium2")

WORDS = "the bees carry pollen from an orchard to their hive while a queen lays eggs".split()  # noqa: SIM905


def prose(seed, n_words=90):
    return " ".join(random.Random(seed).choices(WORDS, k=n_words)).capitalize() + "."


class Notes(fpdf.FPDF):
    def __init__(self):
        super().__init__()
        self.add_page()

    def header(self):
        self.set_font("Times", "", 11)
        self.cell(0, 15, "Notes on Bees", new_x="LMARGIN", new_y="NEXT")

    def footer(self):
        self.set_y(-15)
        self.set_font("Times", "", 11)
        self.cell(0, 10, f"Spring edition, {self.page_no() + 40}")

    def block(self, text, font=("Times", "", 11), align="J"):
        self.set_font(*font)
        self.multi_cell(0, 5, text, align=align)
        self.ln(3)


def placed(*pages):
    """A PDF of (x, y, text) or (x, y, text, size), drawn in this order."""
    file = fpdf.FPDF()
    for page in pages:
        file.add_page()
        for x, y, text, *size in page:
            file.set_font("Times", "", *(size or [11]))
            file.text(x, y, text)
    return bytes(file.output())


@pytest.mark.parametrize("align", "JL")
def test_paragraphs_run_across_pages_without_their_margins(read, outline, align):
    file, expected = Notes(), []
    for i in range(24):
        if i % 4 == 0:
            depth = 1 + (i % 8 > 0)
            expected.append((f"heading{depth}", prose(i, 30 if i == 4 else 3)[:-1]))
            file.block(expected[-1][1], ("Times", "B", 16 - depth))
        expected.append(("paragraph", prose(100 + i)))
        file.block(expected[-1][1], align=align)
    doc = read("a.pdf", bytes(file.output()))
    assert outline(doc) == expected
    assert get_structure(doc).page_names == [str(n + 1) for n in range(file.page_no())]
    assert file.page_no() > 2


@pytest.mark.parametrize("by_rows", [False, True])
@pytest.mark.parametrize("n", [2, 3])
def test_a_column_is_read_before_the_next(read, outline, by_rows, n):
    text = prose(1, 200)
    lines = textwrap.wrap(text, 100 // n)
    height = len(lines) // n + 1
    columns = [
        (20 + 180 / n * (i // height), 60 + 5 * (i % height), line) for i, line in enumerate(lines)
    ]
    columns.sort(key=lambda line: line[1] if by_rows else 0)
    title = "A title that reaches across all of the columns"
    doc = read("a.pdf", placed([(40, 40, title, 18), *columns]))
    assert outline(doc) == [("heading1", title), ("paragraph", text)]


def test_lists_code_tables_and_contents(read, outline):
    page = [
        (20, 70, "Bees . . . . . . . . . . . . 3"),
        (20, 80, "- Frames"),
        (20, 85, "- Wax"),
        *(
            (20 + 40 * (i % 2), 100 + 5 * (i // 2), x)
            for i, x in enumerate(["In", "Jars", "May", "2"])
        ),
    ]
    file = Notes()
    file.set_y(120)
    for x, y, text in page:
        file.text(x, y, text)
    file.block("if warm:\n    fly()", ("Courier", "", 11), "L")
    assert outline(read("a.pdf", bytes(file.output())))[1:5] == [
        ("list_item1", "Frames"),
        ("list_item1", "Wax"),
        ("table", "In | Jars\nMay | 2"),
        ("code", "if warm:\n    fly()"),
    ]


def test_a_divided_word_is_whole_and_a_footnote_waits(read, outline):
    lines = [
        "Our well-known orchard bees fly to the or-",
        "chard each morning, where the well-",
        "known trees stand in long rows beside the",
    ]
    first = [(20, 100 + 5 * i, line) for i, line in enumerate(lines)]
    doc = read("a.pdf", placed([*first, (20, 200, "1 A footnote.", 8)], [(20, 100, "river.")]))
    assert [text for _, text in outline(doc)] == [
        "Our well-known orchard bees fly to the orchard each morning, where the well-known trees "
        "stand in long rows beside the river.",
        "1 A footnote.",
    ]


def test_bookmarks_give_the_depths(read, outline):
    file = Notes()
    for level, title in enumerate(["Hives", "Frames"]):
        file.start_section(title, level)
        file.block(title)
        file.block(prose(level))
    headings = [
        block for block in outline(read("a.pdf", bytes(file.output()))) if "heading" in block[0]
    ]
    assert headings == [("heading1", "Hives"), ("heading2", "Frames")]


def test_authors_and_the_labels_of_a_figure_are_no_headings(read, outline):
    def text(y, seed):
        lines = textwrap.wrap(prose(seed, 40), 90)
        return [(20, y + 5 * i, line) for i, line in enumerate(lines)]

    front = [(20, 40, "On the Keeping of Bees", 20), (80, 60, "Apiary Group", 14), (80, 70, "Kent")]
    figure = [(60, 110, "Honey by Month", 18), (60, 130, "Jars", 14), (20, 140, "Fig. 1: Honey", 9)]
    first = [*front, (20, 90, "Hives", 16), *text(100, 0), (20, 130, "Frames", 12.5), *text(140, 1)]
    second = [*text(70, 2), *figure, (20, 160, "Swarms", 16), *text(170, 3)]
    headings = [b for b in outline(read("a.pdf", placed(first, second))) if "heading" in b[0]]
    assert headings == [
        ("heading1", "On the Keeping of Bees"),
        ("heading2", "Hives"),
        ("heading3", "Frames"),
        ("heading2", "Swarms"),
    ]


def test_a_chapters_own_contents_leave_nothing(read, outline):
    entries = [
        line
        for y in range(90, 110, 5)
        for line in [(20, y, f"Section {y} of this chapter"), (75, y, ". " * 50 + str(y))]
    ]
    page = [(20, 70, "Bees", 18), (20, 80, "Contents", 14), *entries, (20, 120, prose(0, 16))]
    assert outline(read("a.pdf", placed(page))) == [
        ("heading1", "Bees"),
        ("paragraph", prose(0, 16)),
    ]


def scanned(n_text_pages):
    file = fpdf.FPDF()
    file.set_font("Times")
    for _ in range(n_text_pages):
        file.add_page()
        file.multi_cell(0, 5, prose(0))
    file.add_page()
    file.image(pytest.importorskip("PIL.Image").new("L", (8, 8)), 0, 0, 210, 297)
    file.text(20, 290, "Scanned on Monday")
    return bytes(file.output())


def test_a_bad_pdf_says_what_is_wrong(read, monkeypatch):
    locked = Notes()
    locked.set_encryption(owner_password="a", user_password="b")
    for data, message in [
        (scanned(0), "scanned.*OCR"),
        (bytes(locked.output()), "encrypted"),
        (scanned(1)[:200], "damaged"),
    ]:
        with pytest.raises(ValueError, match=f"a.pdf: .*{message}"):
            read("a.pdf", data)
    with pytest.warns(UserWarning, match="1 of 2 pages, from page 2"):
        read("a.pdf", scanned(1))
    monkeypatch.setattr(pdf_format, "MAX_PAGES", 1)
    with pytest.raises(ValueError, match="2 pages, over the limit"):
        read("a.pdf", scanned(1))


@pytest.mark.parametrize(
    ("operators", "expected"),
    [
        ("(gathe) Tj 2.8 Tc [(rn) 280] TJ 0 Tc (ectar) Tj", "gather nectar"),
        ("-2.5 Tw (nec tar) Tj", "nectar"),
        (r"[(caf\264) 388 (e `open\264)] TJ", "café `open´"),
        ("[(T) -180 (H) -180 (E) -430 (H) -180 (U) -180 (M)] TJ", "THE HUM"),
        ("(A B C D) Tj", "A B C D"),
    ],
    ids=["spaced letters", "kerning space", "accent", "tracked capitals", "single letters"],
)
def test_words_are_as_the_page_shows_them(read, operators, expected):
    file = fpdf.FPDF()
    file.add_page()
    file.set_font("Times", "", 10)
    file.text(20, 60, "Bees.")  # which selects the font
    file._out(f"BT 57 600 Td {operators} ET")
    assert read("a.pdf", bytes(file.output())).text == f"Bees.\n\n{expected}"


def test_a_wrapped_address_or_cell_is_whole(read, outline):
    first = "The keepers have a list of the flowers that their bees visit, at https://bees."
    meaning = "the queen, who lays all the eggs of the hive in a chamber of the or-"
    page = [(20, 60, first), (20, 65, "example.org/flowers today.")]
    page += [(20, 80, "Q"), (35, 80, meaning), (35, 85, "chard")]
    page += [(20, 90, "W"), (35, 90, "a worker")]
    assert outline(read("a.pdf", placed(page))) == [
        ("paragraph", f"{first}example.org/flowers today."),
        ("table", f"Q | {meaning[:-1]}chard\nW | a worker"),
    ]


def test_an_appendix_and_its_first_section_are_two_headings(read, outline):
    page = [(20, 60, "A Methods", 14), (20, 66, "A.1 Hives", 14)]
    page += [(20, 75 + 5 * i, line) for i, line in enumerate(textwrap.wrap(prose(1), 90))]
    assert [text for _, text in outline(read("a.pdf", placed(page)))][:2] == [
        "A Methods",
        "A.1 Hives",
    ]


def test_contents_without_dots_are_left_out(read):
    page = [(20, 60, "Table des matières", 14)]
    for i, title in enumerate(["Abeilles", "Ruches", "Miel"]):
        page += [(20, 70 + 6 * i, title), (180, 70 + 6 * i, str(i + 2))]
    assert read("a.pdf", placed([*page, (20, 100, "Elles volent.")])).text == "Elles volent."
