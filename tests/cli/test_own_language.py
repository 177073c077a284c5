"""Each document is read in its own language."""

import json
import sys
from pathlib import Path

import pytest
import spacy
from commands import LEAFLETS, TEXT, records, run
from spacy.tokens import DocBin

from spacy_segment.cli import workers

TEXTS = {
    "en": TEXT,
    "de": "Der Teig braucht Mehl, Wasser und Hefe. Die Hefe lässt den Teig gehen.\n\n"
    "Ein Fernrohr zeigt die Planeten. Die Planeten kreisen um unseren Stern.",
    "ru": "Для теста нужны мука, вода и дрожжи. Дрожжи поднимают тесто.\n\n"
    "В телескоп видны планеты. Планеты вращаются вокруг звезды.",
    "zh": "做面包需要面粉、水和酵母。酵母让面团发起来。\n\n望远镜可以看到行星。行星围绕恒星运行。",
    "ja": "パンの生地には小麦粉と酵母が必要です。酵母が生地をふくらませます。\n\n"
    "望遠鏡で惑星が見えます。惑星は太陽のまわりを回っています。",
    "ko": "빵 반죽에는 밀가루와 효모가 필요합니다. 효모 덕분에 반죽이 부풀어 오릅니다.\n\n"
    "망원경으로 행성을 볼 수 있습니다. 행성 주위에는 위성이 있습니다.",
    "vi": "Bột bánh mì cần bột, nước và men. Men làm cho bột nở ra.\n\n"
    "Kính thiên văn cho thấy các hành tinh. Các hành tinh quay quanh mặt trời.",
    "th": "ขนมปังต้องใช้แป้งและยีสต์ ยีสต์ทำให้ขนมปังฟู\n\n"
    "กล้องโทรทรรศน์ทำให้เห็นดาวเคราะห์ ดาวเคราะห์นั้นโคจรรอบดวงอาทิตย์",
}
LIBRARIES = {"ja": "sudachipy", "ko": "natto", "th": "pythainlp", "vi": "pyvi"}


@pytest.fixture(autouse=True)
def without_tokenizers(monkeypatch):
    for module in (*LIBRARIES.values(), "pythainlp.tokenize"):
        monkeypatch.setitem(sys.modules, module, None)


def write(*langs):
    for lang in langs:
        Path(f"{lang}.txt").write_text(TEXTS[lang], encoding="utf8")
    return [f"{lang}.txt" for lang in langs]


@pytest.mark.parametrize("command", ["split", "summarize"])
def test_each_document_gets_the_result_of_its_own_lang(command):
    langs = ["de", "en", "zh", "ru", "ja"]
    found = records(command, *write(*langs), "--segments", 2)
    assert [record["lang"] for record in found] == langs
    for lang, record in zip(langs, found, strict=True):
        assert [record] == records(command, f"{lang}.txt", "--segments", 2, "--lang", lang)


@pytest.mark.parametrize("format", ["html", "csv"])
def test_workers_read_the_same_languages(monkeypatch, format):
    monkeypatch.setattr(workers, "BATCH_DOCUMENTS", 1)
    DocBin(docs=[spacy.blank("de")(TEXTS["de"])]).to_disk("de.spacy")
    arguments = ["split", *write("en", "ja"), "de.spacy", "--format", format]
    assert run(*arguments, "--n-process", 2).stdout == run(*arguments).stdout


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("Guten Tag.", "en"),
        ("ﺍﻟﻤﺎﺀ ﻓﻲ ﺍﻟﻨﻬﺮ ﺑﺎﺭﺩ ﻓﻲ ﺍﻟﺼﺒﺎﺡ. " * 3, "ar"),
        ("12,50 13,75 14,00\n" * 50, "en"),
        (
            "```\nfor line in the_file: print(line) if it is not None else 0\n```\n" * 9
            + TEXTS["de"],
            "de",
        ),
        ("Watoto wanaogelea mtoni kila jioni, na wavuvi huondoka asubuhi na mapema.", "xx"),
    ],
)
def test_what_cannot_tell_a_language_does_not(text, lang):
    assert records("split", stdin=text)[0]["lang"] == lang


def test_a_flag_overrides_the_language_and_a_short_config_does_not():
    result = run("split", *write("de"), "--lang", "en", "--format", "json")
    assert json.loads(result.stdout)["lang"] == "en"
    assert "Read as English, but written in German: de.txt" in result.stderr
    Path("a.cfg").write_text('[components]\n[components.parts]\nfactory = "ap_segmenter"')
    assert records("split", "de.txt", "--config", "a.cfg")[0]["lang"] == "de"


def test_a_records_own_lang_is_kept():
    Path("a.jsonl").write_text(json.dumps({"text": TEXTS["de"], "lang": "de-AT"}))
    (record,) = records("split", "a.jsonl")
    assert (record["lang"], record["input_lang"], record["left_out"]) == ("de", "de-AT", [])


def test_a_docbin_is_read_in_its_language():
    DocBin(docs=[spacy.blank("de")(TEXTS["de"])]).to_disk("de.spacy")
    (stored,), (plain,) = records("split", "de.spacy"), records("split", *write("de"))
    assert (stored["lang"], stored["segments"]) == ("de", plain["segments"])


def test_a_collection_takes_its_main_language_and_names_the_others():
    result = run("align", *write("de", "ru"), LEAFLETS, "--topics", 3, "--format", "json")
    assert {json.loads(line)["lang"] for line in result.stdout.splitlines()} == {"en"}
    assert "written in German: de.txt\n" in result.stderr
    assert "written in Russian: ru.txt\n" in result.stderr


@pytest.mark.parametrize(
    ("lang", "keyword"), [("ja", "惑星"), ("ko", "행성"), ("th", "ดาวเคราะห์"), ("vi", "hành tinh")]
)
def test_a_language_is_read_without_its_tokenizer(lang, keyword):
    result = run("split", *write(lang), "--segments", 2, "--format", "json")
    assert result.stderr.count(f"pip install {LIBRARIES[lang]}") == 1
    segments = json.loads(result.stdout)["segments"]
    assert [segment["text"].strip() for segment in segments] == TEXTS[lang].split("\n\n")
    assert keyword in segments[1]["keywords"]


def test_the_rules_that_stand_in_for_a_tokenizer_are_saved():
    Path("b.txt").write_text(TEXTS["ja"] * 2, encoding="utf8")
    run("align", *write("ja"), "b.txt", "--topics", 2, "--save", "model")
    words = [token.text for token in spacy.load("model").make_doc("望遠鏡でパンが見えます。")]
    assert words[:4] == ["望遠鏡", "で", "パン", "が"]


def test_a_cuts_file_gives_the_language_that_it_was_made_in():
    run("split", *write("de"), "--lang", "xx", "--output", "cuts.json")
    assert records("split", "de.txt", "--cuts", "cuts.json")[0]["lang"] == "xx"


def test_gold_documents_are_read_in_their_language():
    first, second = TEXTS["ja"].split("\n\n")
    Path("gold.md").write_text(f"# パン\n\n{first}\n\n# 惑星\n\n{second}\n", encoding="utf8")
    assert "Japanese is read without" in run("evaluate", "gold.md").stderr
