import csv
import json

import pytest
import spacy
from typer.testing import CliRunner

from spacy_segment import render
from spacy_segment.cli import app
from spacy_segment.topics.matches import Query, write_candidates

from .browsing import MARKUP, PHONE, wait_for

SENTENCES = ["No warranty.", "=No liability.", 'No "refunds", 🐈.', "Thank you."]
QUERIES = {"warranty": Query("as is", 2), MARKUP: Query()}


def find_in(results, queries=QUERIES):
    """`results` has the first sentence, the last, the label and the score of each candidate."""
    nlp = spacy.blank("en")
    docs = []
    for name, candidates in results.items():
        doc = nlp(" ".join(SENTENCES))
        spans = [doc.char_span(i := doc.text.index(s), i + len(s)) for s in SENTENCES]
        for span in spans:
            doc[span.start].is_sent_start = True
        doc.user_data["id"] = name
        placed = [(spans[i].start, spans[j].end, *rest) for i, j, *rest in candidates]
        write_candidates(doc, "matches", placed, queries)
        docs.append(doc)
    return render(docs, spans_key="matches")


@pytest.fixture(scope="module")
def found():
    return find_in(
        {
            "sure": [(0, 1, "warranty", 0.9), (1, 2, MARKUP, 0.8)],
            "unsure": [(0, 0, "warranty", 0.7), (3, 3, MARKUP, 0.1)],
            "close": [(1, 1, "warranty", 0.45), (3, 3, MARKUP, 0.3)],
        }
    )


def table(page):
    return page.each("tbody tr", "[...e.cells].map((cell) => cell.textContent)")


def open_case(page):
    return (*page.texts("main h2, .verdict b"), " ".join(page.texts("mark.current")))


def examples(page):
    lines = page.download("#examples").read_text(encoding="utf8").splitlines()
    return [(x["id"], x["label"], x["text"], x["right"]) for x in map(json.loads, lines)]


def test_the_table_has_the_verdicts_the_queries_and_the_threshold(visit, found, screen):
    page = visit(found, screen)
    assert page.texts("thead th") == ["Document", "warranty", MARKUP]
    assert table(page) == [
        ["sure", "✓ 0.90", "✓ 0.80"],
        ["unsure", "? 0.70", "–"],
        ["close", "? 0.45", "? 0.30"],
    ]
    assert page.texts("nav .keywords") == ["“as is” and 2 examples"]
    assert page.texts(".view .note")[0].startswith("Threshold 0.5")
    assert page.fits_the_width()
    page.click("td a", "? 0.45")
    assert open_case(page) == ("close", "warranty", SENTENCES[1])
    assert page.is_on_screen("mark.current")
    assert page.is_on_screen("#reject")
    assert page.fits_the_width()
    assert page.count("img") == 0


def test_the_doubtful_cases_are_settled_by_keys_and_downloaded(visit, found):
    page = visit(found)
    page.click(".start a", "Review 3 doubtful cases")
    assert open_case(page) == ("close", "warranty", SENTENCES[1])
    page.press("y")
    assert open_case(page) == ("unsure", "warranty", SENTENCES[0])
    page.press("n", "Control+z")
    assert open_case(page) == ("unsure", "warranty", SENTENCES[0])
    page.press("m", "ArrowDown", "ArrowDown", "Shift+ArrowDown", "y")
    page.reload()
    assert open_case(page) == ("close", MARKUP, SENTENCES[3])
    page.press("n")
    assert page.texts("#status")[0].endswith("No doubtful case is left.")
    marked = " ".join(SENTENCES[2:])
    assert examples(page) == [
        ("close", "warranty", SENTENCES[1], True),
        ("unsure", "warranty", marked, True),
        ("close", MARKUP, SENTENCES[3], False),
    ]
    with page.download("#table").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    columns = "warranty", "warranty: verdict", "warranty: checked", f"{MARKUP}: verdict"
    assert [[row[column] for column in columns] for row in rows] == [
        [" ".join(SENTENCES[:2]), "found", "no", "found"],
        [marked, "found", "yes", "absent"],
        [f"'{SENTENCES[1]}", "found", "yes", "absent"],
    ]


def test_the_mouse_marks_a_passage_and_rejects_a_sure_match(visit, found):
    page = visit(found, PHONE, "#review=warranty&document=sure")
    page.click("#reject")
    page.click("#all")
    assert table(page)[0][1] == "– checked"
    page.click("td a", "– checked")
    for sentence in SENTENCES[3], SENTENCES[2]:
        page.click(".sentence", sentence)
    page.click("#confirm")
    assert [text for _, _, text, right in examples(page) if right] == [" ".join(SENTENCES[2:])]
    with page.second_tab():
        page.click("#reset")
    wait_for(lambda: page.texts(".choices a") == ["found 0.90"])


def test_overlapping_matches_are_both_marked(visit, found):
    page = visit(found, address="#document=sure")
    assert page.texts(".text") == [" ".join(SENTENCES)]
    assert " ".join(page.texts("mark.c0")) == " ".join(SENTENCES[:2])
    assert " ".join(page.texts("mark.c1")) == " ".join(SENTENCES[1:3])


def test_the_heads_of_the_table_stay_in_sight_and_are_on_every_sheet(visit, screen):
    queries = {f"label{i}": Query() for i in range(12)}
    page = visit(find_in({f"doc{i}": [] for i in range(90)}, queries), screen)
    page.point("tbody tr:last-child td:last-child a")
    assert page.is_on_screen("thead a", "label11")
    assert page.is_on_screen("tbody a", "doc89")
    if screen is PHONE:
        pytest.importorskip("pypdfium2")
        sheets = [sheet for sheet in page.print() if "doc8" in sheet or "doc4" in sheet]
        assert len(sheets) > 1
        assert all("Document" in sheet and "label11" in sheet for sheet in sheets)


def test_the_downloads_agree_with_the_command_and_teach_it(visit, examples_dir, tmp_path):
    def find(*flags):
        arguments = [
            examples_dir / "texts" / "leaflets",
            "--query",
            "storage=store, keep, temperature",
            *flags,
        ]
        result = CliRunner().invoke(app, ["find", *map(str, arguments)])
        assert result.exit_code == 0, result.output
        return result.stdout

    def rows(text):
        return list(csv.DictReader(text.removeprefix("\ufeff").splitlines(keepends=True)))

    page = visit(find("--format", "html"))
    ours = rows(page.download("#table").read_text(encoding="utf8"))
    for own, row in zip(ours, rows(find("--format", "table")), strict=True):
        assert float(own.pop("storage: score")) == float(row.pop("storage: score"))
        assert own == {name: text.strip() for name, text in row.items()} | {
            "storage: checked": "no"
        }
    matched = next(number for number, row in enumerate(ours, 1) if row["storage"])
    page.click(f"tbody tr:nth-child({matched}) td a")
    page.press("n")
    ((name, _, text, _),) = examples(page)
    again = find("--format", "json", "--examples", page.download("#examples"))
    (record,) = (record for record in map(json.loads, again.splitlines()) if record["id"] == name)
    assert text not in [match["text"].strip() for match in record["matches"]]
