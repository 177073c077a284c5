import gzip
import json

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_segment import read_docs, read_gold

TEXT = "Café hours\n\nWe open at nine.  We close at six.\n"
SRT = "1\n01:00:03,000 --> 01:00:04,000\nThen water.\n"
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
}
RECORD = {"id": "r", "units": ["One. Two", "Three", "Four"], "masses": [2, 1]}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_text_is_the_same_however_it_was_saved(nlp, write, save):
    paths = [write("a.md", save(TEXT)), write("b.TXT.gz", gzip.compress(save(TEXT)))]
    assert [doc.text for doc in read_docs(nlp, paths)] == [TEXT, TEXT]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["a.txt", "a.jsonl"])
def test_another_encoding_must_be_named(nlp, write, name, encoding):
    content = TEXT if name == "a.txt" else json.dumps({"text": TEXT}, ensure_ascii=False)
    path = write(name, content.encode(encoding))
    with pytest.raises(ValueError, match=rf"{name}: .*--encoding"):
        list(read_docs(nlp, path))
    assert next(read_docs(nlp, path, encoding=encoding)).text == TEXT


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl"])
def test_utf16_without_a_mark_is_not_mistaken_for_utf8(nlp, write, name):
    with pytest.raises(ValueError, match="--encoding"):
        list(read_docs(nlp, write(name, '{"text": "Plain"}\n'.encode("utf-16-le"))))


def test_max_length_does_not_apply(write):
    nlp = spacy.blank("en")
    nlp.max_length = 5
    assert [doc.text for doc in nlp.pipe(read_docs(nlp, write("a.txt", TEXT)))] == [TEXT]


def test_a_folder_is_read_in_natural_order_past_its_bad_files(nlp, write, tmp_path):
    for name in ["p10.txt", "p2.txt", "sub/a.md", ".git/HEAD", "._p2.txt", "logo.png", "b.pdf"]:
        write(name, name)
    write("bad.txt", b"\xff")
    write("cut.txt.gz", gzip.compress(b"text")[:-9])
    write("cut.spacy", b"x")
    errors = []
    with pytest.warns(UserWarning, match="logo.png was skipped"):
        docs = read_docs(nlp, [tmp_path, tmp_path / "gone.txt"], on_error=errors.append)
    assert [doc.text for doc in docs] == ["p2.txt", "p10.txt", "sub/a.md"]
    bad = ["b.pdf", "bad.txt", "cut.spacy", "cut.txt.gz", "gone.txt"]
    assert [str(error).split(": ")[0] for error in errors] == [str(tmp_path / n) for n in bad]


def test_jsonl_fields_and_bad_lines(nlp, write):
    lines = [
        '{"body": "A \\ud83d", "n": 7}',
        "",
        "{oops",
        "[1]",
        '{"n": 8}',
        '{"body": null, "n": 9}',
    ]
    path = write("a.jsonl", "\n".join([*lines, '\ufeff{"body": "B\u2028C", "n": 0}']))
    errors = []
    docs = read_docs(nlp, path, text_field="body", id_field="n", on_error=errors.append)
    assert [(doc.text, doc.user_data) for doc in docs] == [
        ("A \ufffd", {"id": 7, "fields": {"n": 7}}),
        ("B\u2028C", {"id": 0, "fields": {"n": 0}}),
    ]
    assert [str(error).split(": ")[0] for error in errors] == [f"{path}:{n}" for n in (3, 4, 5, 6)]
    assert "--text-field" in str(errors[2])
    with pytest.raises(ValueError) as raised:
        list(read_docs(nlp, path))
    assert str(raised.value).count(path.name) == 1


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_a_json_array_is_read_as_jsonl_is(nlp, write, name, indent):
    errors = []
    path = write(name, json.dumps([{"text": "Hi.", "n": 1}, 7, {"text": "Ho."}], indent=indent))
    docs = read_docs(nlp, path, on_error=errors.append)
    assert [(doc.text, doc.user_data) for doc in docs] == [
        ("Hi.", {"id": f"{path}:1", "fields": {"n": 1}}),
        ("Ho.", {"id": f"{path}:3", "fields": {}}),
    ]
    assert [str(error).split(": ")[0] for error in errors] == [f"{path}:2"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a"])
@pytest.mark.parametrize("read", [read_docs, read_gold])
@pytest.mark.parametrize("bad", [1, 501])
def test_a_bad_byte_loses_only_its_line(nlp, write, name, read, bad):
    lines = [json.dumps(RECORD | {"id": n, "text": "Hi."}).encode() for n in range(1, 601)]
    lines[bad - 1] = lines[bad - 1].replace(b"Hi", b"H\xe9")
    errors = []
    path = write(name, b"\n".join(lines))
    ids = [doc.user_data["id"] for doc in read(nlp, path, on_error=errors.append)]
    assert ids == [n for n in range(1, 601) if n != bad]
    assert [str(error).split(" text.")[0] for error in errors] == [
        f"{path}:{bad}: this line is not utf-8"
    ]


def test_markup_is_read_only_on_request(nlp, write):
    path = write("a.xml", "<p>Hi.</p>")
    with pytest.raises(ValueError, match="xml files are not read"):
        list(read_docs(nlp, path))
    assert next(read_docs(nlp, path, input_format="text")).text == "<p>Hi.</p>"


def test_docbin_keeps_annotations(nlp, write, tmp_path):
    DocBin(docs=read_docs(nlp, write("a.srt", SRT)), store_user_data=True).to_disk(
        tmp_path / "a.spacy"
    )
    (doc,) = read_docs(nlp, tmp_path / "a.spacy")
    assert (doc.user_data["id"], doc[:]._.end_time) == (str(tmp_path / "a.srt"), 3604)


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_gold_formats_agree(nlp, write, save):
    choi = write("a.ref", save("==========\nOne. Two \nThree\n\n========== \nFour\n=========="))
    jsonl = write("a.jsonl.gz", gzip.compress(save(json.dumps(RECORD) + "\n")))
    docbin = write("a.spacy", DocBin(docs=read_gold(nlp, choi)).to_bytes())
    docs = list(read_gold(nlp, [choi, jsonl, docbin]))
    assert [[sentence.text for sentence in doc.sents] for doc in docs] == [RECORD["units"]] * 3
    assert {tuple(map(str, doc.spans["segments"])) for doc in docs} == {("One. Two Three", "Four")}


def test_gold_labels_and_blank_units(nlp, write):
    record = {"units": ["A", " ", "B", "C"], "masses": [1.0] * 4, "labels": ["x", "y", "_none", 0]}
    (doc,) = read_gold(nlp, write("a.jsonl", json.dumps(record)), spans_key="k")
    assert [(s.text, s.label_) for s in doc.spans["k"]] == [("A", "x"), ("B", ""), ("C", "0")]


@pytest.mark.parametrize(
    "change",
    [{"masses": masses} for masses in ([2, 2], [3, 0], [1.5, 1.5], ["2", "1"])]
    + [{"units": "abc"}, {"labels": ["a"]}, {"lang": []}],
)
def test_a_wrong_gold_record_is_named(nlp, write, change):
    with pytest.raises(ValueError, match=f'a.jsonl:1: "{next(iter(change))}"'):
        list(read_gold(nlp, write("a.jsonl", json.dumps(RECORD | change))))


def test_gold_without_segments_is_refused(nlp, write):
    with pytest.raises(ValueError, match="=========="):
        list(read_gold(nlp, write("a.txt", TEXT)))
    with pytest.raises(ValueError, match="no segments"):
        list(read_gold(nlp, write("a.spacy", DocBin(docs=[nlp(TEXT)]).to_bytes())))


def test_gold_has_the_inner_level_of_a_cuts_file(nlp, write):
    inner = [{"start_char": 0, "text": "One. "}, {"start_char": 5, "text": "Two. "}]
    outer = [{"start_char": 0, "text": "One. Two. ", "subsegments": inner}]
    path = write("a.jsonl", json.dumps({"segments": [*outer, {"start_char": 10, "text": "Ten."}]}))
    make = spacy.registry.get("readers", "spacy_segment.GoldCorpus.v1")
    first, second = make(path, augmenter=lambda nlp, example: [example, example])(nlp)
    assert first is second
    assert list(map(str, first.reference.spans["segments_level2"])) == ["One.", "Two.", "Ten."]
    assert not any(key.startswith("segments") for key in first.predicted.spans)


def test_registered_readers(nlp, write):
    def examples(name, path):
        return spacy.registry.get("readers", f"spacy_segment.{name}.v1")(str(path))(nlp)

    (plain,) = examples("Corpus", write("a.txt", TEXT))
    (gold,) = examples("GoldCorpus", write("a.jsonl", json.dumps(RECORD)))
    assert plain.predicted.text == TEXT
    assert len(gold.reference.spans["segments"]) == 2
    assert (dict(gold.predicted.spans), len(list(gold.predicted.sents))) == ({}, 3)
