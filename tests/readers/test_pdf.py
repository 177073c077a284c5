import io
import itertools
import random
import re
import textwrap
from collections import Counter

import pytest

from spacy_segment.structure import get_structure

fpdf = pytest.importorskip("fpdf")
pdfium = pytest.importorskip("pypdfium2")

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


def test_lists_code_and_tables(read, outline):
    page = [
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


def test_a_bad_pdf_says_what_is_wrong(read):
    locked = Notes()
    locked.set_encryption(owner_password="a", user_password="b")
    for data, message in [
        (scanned(0), "scanned.*OCR"),
        (bytes(locked.output()), "encrypted"),
        (scanned(1)[:200], "damaged"),
    ]:
        with pytest.raises(ValueError, match=f"a.pdf: .*{message}"):
            read("a.pdf", data)
    with pytest.warns(UserWarning, match="no text could be read on page 2"):
        read("a.pdf", scanned(1))
    with pdfium.PdfDocument.new() as long:
        for _ in range(10_001):
            long.new_page(9, 9).close()
        long.save(saved := io.BytesIO())
    with pytest.raises(ValueError, match="10,001 pages, over the limit"):
        read("a.pdf", saved.getvalue())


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


def wrapped(seed, y, n_words=40, x=20):
    return [(x, y + 5 * i, line) for i, line in enumerate(textwrap.wrap(prose(seed, n_words), 90))]


def left_out(doc):
    return {entry["text"]: entry["count"] for entry in doc.user_data.get("left_out", ())}


def test_a_ledger_keeps_the_rows_at_its_edges(read):
    rows = [(f"2024-03-{n % 28 + 1:02}", f"Invoice {n}", f"{7 * n}.50") for n in range(100)]
    pages = [
        [
            (20 + 60 * column, 12 + 11 * i, cell)
            for i, row in enumerate([("Date", "Item", "Sum"), *rows[first : first + 25]])
            for column, cell in enumerate(row)
        ]
        for first in range(0, 100, 25)
    ]
    doc = read("a.pdf", placed(*pages))
    found = [tuple(line.split(" | ")) for line in doc.text.splitlines() if "Invoice" in line]
    assert (found, doc.text.count("Date"), left_out(doc)) == (rows, 4, {})


def test_small_print_and_an_account_with_leaders_are_kept(read, outline):
    account = [f"{name} {'.' * 30} {sum_}" for name, sum_ in [("Wax", 1), ("Jars", 1), ("Mead", 9)]]
    page = [(20, 10, "Spring edition", 8), *wrapped(0, 60), (20, 290, "1 Rent is due in May.", 8)]
    page += [(20, 100 + 5 * i, line) for i, line in enumerate(account)]
    doc = read("a.pdf", placed(page))
    assert outline(doc)[1:] == [("paragraph", page[-4][2]), ("table", "\n".join(account))]
    assert [doc[a:b].text for a, b in get_structure(doc).furniture] == ["Spring edition"]


def test_text_typed_onto_a_page_is_listed(read):
    file = fpdf.FPDF()
    file.add_page()
    file.set_font("Times", "", 11)
    file.text(20, 60, "The bees carry pollen from an orchard to their hive.")
    file.free_text_annotation(text="Seen in May", x=20, y=100, w=80, h=10)
    file.link(20, 55, 30, 5, "https://example.org", alt_text="A link")
    assert left_out(read("a.pdf", bytes(file.output()))) == {"Seen in May": 1}


def test_contents_without_a_heading_are_known_by_their_titles(read):
    titles = ["Hives", "Frames", "Swarms"]
    entries = [f"{title} . . . . . . . . . . {n}" for n, title in enumerate(titles, 2)]
    pages = [[(20, 70, title, 16), *wrapped(n, 80)] for n, title in enumerate(titles)]
    doc = read("a.pdf", placed([(20, 70 + 6 * i, x) for i, x in enumerate(entries)], *pages))
    assert (list(left_out(doc)), doc.text.split()[0]) == (entries, "Hives")


@pytest.mark.parametrize("word", ["ARTICLE", "Recipe"])
def test_a_numbered_line_that_opens_each_page_is_no_running_head(read, outline, word):
    pages = [
        [(20, 20, f"{word} {n}"), *wrapped(n, 32), (20, 285, f"By-laws, page {n}")]
        for n in (1, 2, 3)
    ]
    doc = read("a.pdf", placed(*pages))
    assert outline(doc)[::2] == [("heading1", f"{word} {n}") for n in (1, 2, 3)]
    assert list(left_out(doc)) == [f"By-laws, page {n}" for n in (1, 2, 3)]


@pytest.mark.parametrize(
    ("x", "step", "is_apart"), [(10, 1, False), (10, 1, True), (195, 5, False)]
)
def test_line_numbers_are_left_out(read, x, step, is_apart):
    lines = wrapped(0, 60, 330)
    numbers = [(x, y, str(n)) for n, (_, y, _) in enumerate(lines, 1) if n % step == 0]
    page = numbers + lines if is_apart else sorted(numbers + lines, key=lambda part: part[1::-1])
    doc = read("a.pdf", placed(page))
    assert (doc.text, list(left_out(doc))) == (prose(0, 330), [" ".join(n[2] for n in numbers)])


def test_the_numbers_of_rows_stay(read):
    rows = [(n, prose(n, 7).lower()[:-1]) for n in range(1, 7)]
    page = [
        cell
        for n, text in rows
        for cell in [(10, 60 + 5 * n, str(n)), (20, 60 + 5 * n, text), (150, 60 + 5 * n, "3.50")]
    ]
    doc = read("a.pdf", placed([*page, (20, 120, "Paid.")]))
    assert doc.text.splitlines()[:6] == [f"{n} | {text} | 3.50" for n, text in rows]


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(("capital", "rest"), [("O", "ur bees"), ("A", "ll bees"), ("A", " queen")])
def test_a_drop_capital_joins_its_word(read, capital, rest, is_first):
    lines = [f"{rest} fly to the orchard each", "morning, while one queen lays", "her eggs."]
    page = [(30 if i < 2 else 20, 60 + 5 * i, line.strip()) for i, line in enumerate(lines)]
    page.insert(0 if is_first else 3, (20, 65, capital, 34))
    assert read("a.pdf", placed(page)).text == capital + " ".join(lines)


def test_raised_digits_stay_raised(read):
    file = fpdf.FPDF()
    file.add_page()
    file.set_font("Times", "", 11)
    file.write_html("<p>Bees visit 10<sup>6</sup> flowers to feed.<sup>2</sup> They rest.</p>")
    assert read("a.pdf", bytes(file.output())).text == "Bees visit 10⁶ flowers to feed.² They rest."


@pytest.mark.parametrize("font", [("Times", "", 11), ("Courier", "B", 11)])
def test_sql_is_no_heading(read, outline, font):
    file = Notes()
    for i, title in enumerate(["Hives", "Frames"]):
        file.block(title, ("Times", "B", 14))
        for n in range(3):
            file.block(prose(10 * i + n))
            file.block(f"SELECT NAME\nFROM HIVES_{i}{n}\nORDER BY WEIGHT DESC", font, "L")
        file.block(prose(i + 50))
    doc = read("a.pdf", bytes(file.output()))
    assert [text for kind, text in outline(doc) if "heading" in kind] == ["Hives", "Frames"]


def test_only_the_crop_box_is_read(read):
    data = placed([(20, 60, "Bees fly."), (120, 60, "Taxes rise.")])
    cropped = data.replace(b"/MediaBox [0 0 595.28 841.89]", b"/MediaBox [0 0 300.00 841.89]")
    assert (read("a.pdf", cropped).text, cropped != data) == ("Bees fly.", True)


def test_a_broken_bookmark_does_no_harm(read):
    file = Notes()
    file.start_section("Hivés€")
    file.block(prose(0))
    data = bytes(file.output())
    broken = data.replace(b"20ac", b"d83d")
    assert (broken != data, read("a.pdf", broken).text) == (True, read("a.pdf", data).text)


@pytest.mark.parametrize("seed", range(25))
def test_every_word_comes_out_once_and_in_order_or_is_listed(read, seed):
    chance, count = random.Random(seed), itertools.count()
    has_head, has_number, step = chance.random() < 0.6, chance.random() < 0.6, chance.choice([5, 9])

    def words(n):  # each once in the document
        return " ".join(
            "".join("bcdfghjklm"[int(d)] + "a" for d in str(next(count))) + "x" for _ in range(n)
        )

    makers = [
        lambda: [[(20, words(9))] for _ in range(chance.randint(1, 5))] + [[(20, words(3) + ".")]],
        lambda: [[(20, words(2).title(), chance.choice([11, 15]))]],
        lambda: [[(20, words(1)), (90, words(1)), (160, str(n))] for n in range(4)],
        lambda: [[(20, f"{words(2)} {'.' * 20} {chance.randint(1, 400)}")] for _ in range(3)],
        lambda: [[(20, f"- {words(4)}")] for _ in range(3)],
        lambda: [[(20, f"1 {words(6)}", 8)]],
    ]
    rows = [row for _ in range(chance.randint(1, 60)) for row in chance.choice(makers)()]
    top = 25 if has_head else 10
    n_rows = ((270 if has_number else 292) - top) // step
    pages = [
        [(20, 12, "Notes on Bees")] * has_head
        + [(x, top + step * i, *rest) for i, row in enumerate(part) for x, *rest in row]
        + [(100, 287, f"Page {number}")] * has_number
        for number, first in enumerate(range(0, len(rows), n_rows), 1)
        if (part := rows[first : first + n_rows])
    ]
    doc = read("a.pdf", placed(*pages))
    written = " ".join(part[2] for page in pages for part in page).lower()
    listed = " ".join(f"{text} " * n for text, n in left_out(doc).items()).lower()
    assert Counter(re.findall(r"\w+", f"{doc.text.lower()} {listed}")) == Counter(
        re.findall(r"\w+", written)
    )
    assert not re.search(r"ax\b", listed)
    # Small print, as a footnote does, waits for a paragraph that a page turn divides.
    small = {word for row in rows if row[0][2:] == (8,) for word in row[0][1].split()}
    found, expected = (
        [word for word in re.findall(r"\w+ax\b", text) if word not in small]
        for text in (doc.text.lower(), written)
    )
    assert found == expected


@pytest.mark.parametrize("line", ["Question {} (5 marks)", "{} March 2024", "Total due: 250 EUR"])
def test_content_that_recurs_at_the_edge_of_pages_is_kept(read, line):
    pages = [[(20, 20, line.format(n)), (20, 40, prose(n, 12))] for n in (1, 2, 3)]
    assert read("a.pdf", placed(*pages)).text.count(line[-5:]) == 3


def test_a_value_stays_under_its_column(read):
    rows = [("Item", "Debit", "Credit"), ("Rent", "500", "0"), ("Salary", "", "900")]
    cells = [(20 + 40 * j, 60 + 6 * i, x) for i, row in enumerate(rows) for j, x in enumerate(row)]
    assert "Salary |  | 900" in read("a.pdf", placed([cell for cell in cells if cell[2]])).text


def test_items_and_headings_start_their_own_blocks(read, outline):
    lines = [prose(1, 12), "- First point.", "- Second point.", "1. A step.", "2. The next step."]
    doc = read("a.pdf", placed([(20, 40 + 5 * i, line) for i, line in enumerate(lines)]))
    items = ["First point.", "Second point.", *lines[3:]]
    assert outline(doc) == [("paragraph", lines[0]), *(("list_item1", item) for item in items)]


def test_a_typed_document_is_no_code(read, outline):
    file = fpdf.FPDF()
    file.add_page()
    file.set_font("Courier", "", 11)
    file.multi_cell(0, 5, prose(1), align="L")
    assert outline(read("a.pdf", bytes(file.output()))) == [("paragraph", prose(1))]


def test_what_lies_outside_the_page_is_not_read(read):
    page = [(20, 40, prose(1, 9)), (20, -40, "Above"), (20, 400, "Below"), (-90, 60, "Left")]
    assert read("a.pdf", placed(page)).text == prose(1, 9)


def test_type_and_space_end_a_paragraph(read, outline):
    file = Notes()
    for text, font in [
        (prose(1), ("Times", "", 11)),
        ("hive.count(bees)\nhive.close()", ("Courier", "", 11)),
        (prose(2), ("Times", "", 11)),
        ("The Queen", ("Times", "B", 11)),
        (prose(3), ("Times", "", 11)),
        (prose(4, 30), ("Times", "", 8)),
    ]:
        file.set_font(*font)
        file.multi_cell(0, 5, text, new_x="LMARGIN")
    kinds = [kind for kind, _ in outline(read("a.pdf", bytes(file.output())))]
    assert kinds[1:7] == ["paragraph", "code", "paragraph", "heading1", "paragraph", "paragraph"]


def test_a_table_of_an_index_is_no_index(read, outline):
    rows = [("2019", "100"), ("2020", "104"), ("2021", "109")]
    cells = [(20 + 40 * x, 60 + 6 * y, c) for y, row in enumerate(rows) for x, c in enumerate(row)]
    doc = read("a.pdf", placed([(20, 50, "Consumer Price Index", 14), *cells]))
    assert doc.text.replace("|", "").split() == ["Consumer", "Price", "Index", *sum(rows, ())]


def test_a_named_index_with_leaders_is_left_out(read):
    entries = [(20, 60 + 6 * i, f"{word} . . . . . . 1") for i, word in enumerate(WORDS[:3])]
    pages = [(20, 60, "Bees fly.")], [(20, 50, "Concept Index", 14), *entries]
    assert read("a.pdf", placed(*pages)).text == "Bees fly."


def test_lettered_clauses_with_a_wide_indent_are_no_table(read, outline):
    labels = ["(a)", "(b)", "(iii)"]
    page = [
        line
        for i, label in enumerate(labels)
        for line in [(20, 50 + 25 * i, label), *wrapped(i, 50 + 25 * i, x=35)]
    ]
    expected = [("list_item1", f"{label} {prose(i, 40)}") for i, label in enumerate(labels)]
    assert outline(read("a.pdf", placed(page))) == expected


def test_words_hollow_bullets_start_items(read, outline):
    file, items = fpdf.FPDF(), ["Deep frames", "Shallow frames"]
    file.add_page()
    for i, item in enumerate(items):
        for x, font, text in (35, "Courier", "o"), (41.35, "Times", item):
            file.set_font(font, "", 11)
            file.text(x, 60 + 5 * i, text)
    assert outline(read("a.pdf", bytes(file.output()))) == [("list_item1", x) for x in items]
