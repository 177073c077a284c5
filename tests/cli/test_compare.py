import csv
import io
import json
import re
from pathlib import Path

import pytest
from commands import BREAD, EXAMPLES, run
from markdown_it import MarkdownIt

RULES = [EXAMPLES / "texts" / "versions" / name for name in ("rules-2024.md", "rules-2025.txt")]
ESSAY = (EXAMPLES / "texts" / "lighthouses.txt").read_text(encoding="utf8").strip().split("\n\n")


def changes(old, new):
    found = json.loads(run("compare", old, new, "--format", "json").stdout)
    return [pair for pair in found["pairs"] if pair["status"] != "same" or pair["moved"]]


def test_text_counts_and_lists_the_changes():
    totals, *sections = run("compare", *RULES).stdout.split("\n\n")
    assert totals == "10 same, 3 changed, 1 added, 1 removed; 2 moved"
    titles = [section.partition("\n")[0] for section in sections]
    assert titles == ["Rent", "Dogs", "Water", "Bonfires", "Bees", "Giving up a plot"]
    assert "£[-48-]{+54+} a year" in sections[0]
    assert sections[1] == "Dogs\n  moved: Dogs are welcome on a lead."
    assert "Hoses may {+not+} be used" in sections[2]


def test_words_removed_at_the_start_stand_apart_from_those_that_stay():
    Path("b.txt").write_text(f"Note this well {BREAD[0]}")
    Path("c.txt").write_text(BREAD[0])
    assert "changed: [-Note this well-] Bread dough" in run("compare", "b.txt", "c.txt").stdout


def test_a_small_edit_in_a_long_part_is_shown_with_the_words_around_it():
    text = " ".join(f"word{i}" for i in range(150))
    Path("b.txt").write_text(text)
    Path("c.txt").write_text(text.replace("word70 ", "other "))
    shown = " ".join(run("compare", "b.txt", "c.txt").stdout.split())
    assert re.search(
        r"changed: \.\.\. word62 .* word69 \[-word70-]{\+other\+} .* word78 \.\.\.$", shown
    )


def test_a_moved_part_names_its_old_title_and_has_both_pages():
    first, moved, *rest = ESSAY[:4]
    rest = "\n\n".join(rest)
    Path("b.txt").write_text(
        f"CHAPTER I. Ships\n\n{first}\n\n{moved}\n\n\fCHAPTER II. Towers\n\n{rest}\n"
    )
    Path("c.txt").write_text(
        f"CHAPTER I. Ships\n\n{first}\n\n\fCHAPTER II. Towers\n\n{rest}\n\n{moved}\n"
    )
    assert 'Towers\n  moved from "CHAPTER I. Ships": ' in run("compare", "b.txt", "c.txt").stdout
    *_, row = csv.DictReader(io.StringIO(run("compare", "b.txt", "c.txt", "-f", "csv").stdout))
    assert (row["old_page"], row["new_page"], row["old_text"]) == ("1", "2", moved)


def test_json_tiles_both_files():
    found = json.loads(run("compare", *RULES, "--format", "json").stdout)
    assert [found["old"], found["new"]] == list(map(str, RULES))
    for side, path in zip(("old", "new"), RULES, strict=True):
        text = path.read_text(encoding="utf8")
        parts = sorted(filter(None, (p[side] for p in found["pairs"])), key=lambda p: p["end_char"])
        assert "".join(part["text"] for part in parts) == text
        assert all(text[part["start_char"] : part["end_char"]] == part["text"] for part in parts)


def test_the_text_stays_text():
    Path("b.txt").write_text("=SUM(A1) <b>pays</b> [x](y) 5 \x1b[2J pounds.")
    Path("c.txt").write_text("=SUM(A1) <b>pays</b> [x](y) 6 <img src=x> \x1b[2J pounds.")
    assert "\x1b" not in run("compare", "b.txt", "c.txt").stdout
    (row,) = csv.DictReader(io.StringIO(run("compare", "b.txt", "c.txt", "-f", "csv").stdout))
    assert (row["status"], row["new_text"][:5]) == ("changed", "'=SUM")
    page = MarkdownIt().render(run("compare", "b.txt", "c.txt", "-f", "markdown").stdout)
    assert "<del>5</del><ins>6 &lt;img src=x&gt;</ins>" in page
    assert "<b>" not in page
    assert "<a " not in page


def test_a_pdf_and_a_word_file_differ_only_where_the_words_do():
    fpdf, docx, _ = map(pytest.importorskip, ["fpdf", "docx", "pypdfium2"])

    class Paged(fpdf.FPDF):
        def footer(self):
            self.set_y(-15)
            self.cell(0, 10, f"Lighthouses, page {self.page_no()}", align="C")

    pdf, word = Paged(format=(140, 200)), docx.Document()
    pdf.set_font("Times", size=13)
    pdf.add_page()
    for paragraph in ESSAY:
        pdf.multi_cell(0, 6, paragraph)
        pdf.ln(4)
        word.add_paragraph(paragraph.replace("was ordinary work", "was not ordinary work"))
    pdf.output("old.pdf")
    word.save("new.docx")
    assert pdf.page_no() > 2
    (change,) = changes("old.pdf", "new.docx")
    assert "was not ordinary work" in change["new"]["text"]


def test_markdowns_marks_are_no_change_but_a_links_target_is():
    Path("b.md").write_text("# Fees\n\n- Pay **five** pounds, as [the list](http://a.test) says.\n")
    Path("b.txt").write_text("Fees\n\n• Pay five pounds, as the list says.\n")
    Path("c.md").write_text(Path("b.md").read_text().replace("a.test", "b.test"))
    assert not changes("b.md", "b.txt")
    assert len(changes("b.md", "c.md")) == 1


def test_time_stamps_are_no_change_but_a_speaker_is():
    turns = list(zip(["Anna", "Ben"] * 3, BREAD, strict=True))
    stamped = "".join(f"{who}  0:{i}0\n{said}\n\n" for i, (who, said) in enumerate(turns))
    Path("b.txt").write_text("".join(f"{who}: {said}\n" for who, said in turns))
    Path("c.txt").write_text(stamped)
    Path("d.txt").write_text(stamped.replace("Ben  0:30", "Cleo  0:30"))
    assert not changes("b.txt", "c.txt")
    assert len(changes("b.txt", "d.txt")) == 1


def test_a_file_is_the_same_as_itself():
    assert not changes("a.txt", "a.txt")


@pytest.mark.parametrize(
    ("other", "message"),
    [("none.txt", "No such file"), (".", "is a folder"), ("two.jsonl", "one document")],
)
def test_a_wrong_input_leaves_the_output_alone(other, message):
    Path("two.jsonl").write_text('{"text": "One."}\n{"text": "Two."}\n')
    Path("out.html").write_text("Mine")
    assert message in run("compare", "a.txt", other, "--output", "out.html", status=1).stderr
    assert Path("out.html").read_text() == "Mine"
