import asyncio
import importlib
import pickle
import random
import re
import sys
from functools import cache
from itertools import pairwise, product

import pytest

# A plain search for a chunk of this text finds an earlier copy of it.
REPEATED = "  " + "The tide comes in over the sand.\r\n" * 30 + "\n"
TIDES = "The tide comes in twice a day. A spring tide follows the full moon. Boats wait for it."
NETS = "Nets are mended on the quay. A torn net loses the catch. Twine for nets comes in spools."
HEADER = "| Day | High water |\n|---|---|"
TABLE = HEADER + "".join(f"\n| {day} May | {day % 12}:15 at the pier |" for day in range(1, 31))
IMAGE = "![Chart](data:image/png;base64," + "iVBORw0KGgo+AAAA/NSUhEUg" * 100 + ")"


def count_words(text):
    return len(text.split())


@pytest.fixture
def splitter_class():
    pytest.importorskip("langchain_text_splitters")
    from spacy_segment.integrations.langchain import TopicTextSplitter

    return TopicTextSplitter


@pytest.fixture
def llama():
    return pytest.importorskip("llama_index.core")


@pytest.fixture
def parser_class(llama):
    from spacy_segment.integrations.llama_index import TopicNodeParser

    return TopicNodeParser


@pytest.fixture(params=["langchain", "llama_index"])
def split(request):
    """Either adapter, counting characters, as text -> [(text, start, end, metadata)]."""
    request.getfixturevalue("splitter_class" if request.param == "langchain" else "parser_class")

    @cache
    def make(kind, **settings):
        return request.getfixturevalue(kind)(**settings)

    def with_langchain(text, **settings):
        documents = make("splitter_class", **settings).create_documents([text])
        return [
            (d.page_content, d.metadata["start_index"], d.metadata["end_index"], d.metadata)
            for d in documents
        ]

    def with_llama_index(text, chunk_size=4000, **settings):
        parser = make("parser_class", tokenizer=list, chunk_size=chunk_size, **settings)
        nodes = parser([request.getfixturevalue("llama").Document(text=text)])
        return [(n.text, n.start_char_idx, n.end_char_idx, n.metadata) for n in nodes]

    return with_langchain if request.param == "langchain" else with_llama_index


def assert_covers(chunks, text, limit):
    position = 0
    for chunk, start, end, _ in chunks:
        assert chunk == chunk.strip() == text[start:end]
        assert 0 < len(chunk) <= limit
        assert start >= position
        assert not text[position:start].strip()
        position = end
    assert not text[position:].strip()


def test_chunks_are_the_segments_with_their_keywords(split, build_nlp, essay_text):
    segments = build_nlp()(essay_text)._.segments
    chunks = split(essay_text, chunk_size=10_000)
    assert len(chunks) > 1
    assert [(text, metadata["keywords"]) for text, _, _, metadata in chunks] == [
        (segment.text.strip(), ", ".join(segment._.keywords)) for segment in segments
    ]
    assert len(split(essay_text, chunk_size=10_000, granularity=4.0)) > len(chunks)


@pytest.mark.parametrize(
    "text",
    [REPEATED, "word " * 400, "x" * 1000, "没有空格" * 200, "One.", "", " \n\n\t"],
    ids=["repeated", "unpunctuated", "one token", "no spaces", "one sentence", "empty", "blank"],
)
def test_offsets_are_exact_and_the_limit_holds(split, text):
    assert_covers(split(text, chunk_size=120), text, 120)


def test_the_limit_is_met_at_sentence_ends(split, essay_text):
    chunks = split(essay_text, chunk_size=400)
    assert_covers(chunks, essay_text, 400)
    assert all(text.endswith(".") for text, *_ in chunks)


def test_text_over_spacys_max_length(split):
    text = ("Supercalifragilistic" * 50 + " ends here. ") * 1000
    assert len(text) > 1_000_000
    assert_covers(split(text), text, 4000)


def test_chunks_know_their_title_and_headings(split):
    text = f"# Harbour\n\n## Tides\n\n{TIDES}\n\n## Nets\n\n{NETS}\n\n### Twine\n\n{NETS}"
    found = [(metadata["title"], metadata["headings"]) for *_, metadata in split(text)]
    assert [headings for _, headings in found] == [
        "Harbour > Tides",
        "Harbour > Nets",
        "Harbour > Nets > Twine",
    ]
    assert [title for title, _ in found[1:]] == ["Nets", "Twine"]


def test_chunks_know_their_page(split):
    chunks = split(f"{TIDES}\n\f{NETS}\n", chunk_size=100)
    assert [(text, metadata["page"]) for text, *_, metadata in chunks] == [(TIDES, 1), (NETS, 2)]


@pytest.mark.parametrize("limit", [90, 200])
def test_a_heading_stays_with_its_text(split, limit):
    headings = ["## Nets", "**Nets**", "Nets\n----", "## Gear\n\n### Nets"]
    for heading, body in product(headings, [NETS, NETS.replace(".", ", and") * 3, TABLE]):
        text = f"{heading.replace('Nets', 'Tides')}\n\n{TIDES}\n\n{heading}\n\n{body}"
        chunks = split(text, chunk_size=limit)
        assert_covers(chunks, text, limit)
        assert any(chunk.startswith(f"{heading}\n\n{body[:4]}") for chunk, *_ in chunks), chunks


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_piece_of_a_table_has_whole_rows_and_the_header(split, newline):
    text = f"## Tides\n\n{TABLE}\n\n## Nets\n\n{NETS}".replace("\n", newline)
    first, *pieces, last = chunks = split(text, chunk_size=300)
    assert_covers(chunks, text, 300)
    assert len(pieces) > 1
    assert all(re.fullmatch(r"(\| \d+ May .* pier \|\s*)+", chunk) for chunk, *_ in pieces)
    assert {metadata["table_header"] for *_, metadata in pieces} == {HEADER.replace("\n", newline)}
    assert {metadata["title"] for *_, metadata in pieces} == {"Tides"}
    assert "table_header" not in first[3] | last[3]


def test_image_data_is_in_no_chunk(split):
    text = f"## Tides\n\n{TIDES}\n\n{IMAGE}\n\n## Nets\n\n{IMAGE}\n\n{NETS}"
    chunks = split(text, chunk_size=1000)
    assert [chunk for chunk, *_ in chunks] == [f"## Tides\n\n{TIDES}", NETS]
    assert [metadata["headings"] for *_, metadata in chunks] == ["Tides", "Nets"]


def test_a_line_stays_with_the_code_that_it_introduces(split):
    code = "Print them with:\n\n```sh\ntides --port leith --days 7\n```"
    assert [chunk for chunk, *_ in split(f"{TIDES}\n\n{code}", chunk_size=120)] == [TIDES, code]


def test_markup_is_no_chunk_of_its_own(split):
    text = f"---\ntitle: Harbour notes\nlayout: page\n---\n\n## Tides\n\n{TIDES}"
    assert "twice a day" in split(text, chunk_size=110)[0][0]


def test_overlap_repeats_whole_sentences_but_not_before_a_heading(split, essay_text):
    chunks = split(essay_text, chunk_size=700, chunk_overlap=300)
    for (_, _, end, _), (chunk, start, _, _) in pairwise(chunks):
        assert 0 < end - start <= 300
        assert essay_text[:start].rstrip().endswith(".")
        assert len(chunk) <= 700
    sections = [f"## Tides\n\n{TIDES}", f"## Nets\n\n{NETS}"]
    chunks = split("\n\n".join(sections), chunk_size=200, chunk_overlap=50)
    assert [chunk for chunk, *_ in chunks] == sections


def test_a_small_chunk_joins_the_section_that_it_is_under(split):
    tides, nets = f"# Tides\n\n{TIDES}\n\n## Neaps\n\nThey are weak.", f"# Nets\n\n{NETS}"
    text = f"{tides}\n\n{nets}"
    assert [chunk for chunk, *_ in split(text, min_chunk_size=60)] == [tides, nets]


@pytest.mark.parametrize(
    ("text", "title", "headings"),
    [
        (f"# Sea\n\n## Neaps\n\nThey are weak.\n\n## Nets\n\n{NETS}", "Nets", "Sea > Nets"),
        (f"# Neaps\n\nThey are weak.\n\n# Gear\n\n## Nets\n\n{NETS}", "Gear", "Gear > Nets"),
        (f"Read on.\n\n# Nets\n\n{NETS}", "Nets", "Nets"),
        (f"# Nets\n\n{NETS}\n\n# Neaps\n\nThey are weak.", "Nets", "Nets"),
        (f"# Gear\n\nIt is dear.\n\n## Nets\n\n{NETS}", "Gear", "Gear"),
    ],
)
def test_a_joined_chunk_has_the_headings_of_most_of_its_text(split, text, title, headings):
    ((*_, metadata),) = split(text, min_chunk_size=60)
    assert (metadata["title"], metadata["headings"]) == (title, headings)


def test_a_chunk_that_crosses_pages_knows_its_last(split):
    ((*_, metadata),) = split(f"{TIDES}\n\f{NETS}\n\f", min_chunk_size=150)
    assert (metadata["page"], metadata["end_page"]) == (1, 2)


def test_each_text_is_read_in_its_own_language(split):
    text = "Die Netze werden am Kai geflickt. Ein zerrissenes Netz verliert den Fang. Die Netze!"
    chunks = split(text)
    assert chunks == split(text, model="blank:de")
    with pytest.warns(UserWarning, match="seems to be in German"):
        assert chunks != split(text, model="blank:en")


def random_markdown(rng):
    """Headings are in capitals, and nothing else is."""

    def words(least, most):
        return " ".join(rng.choices(re.findall("[a-z]+", TIDES + NETS), k=rng.randint(least, most)))

    makers = [
        lambda: " ".join(f"So {words(2, 12)}." for _ in range(rng.randint(1, 8))),
        lambda: words(30, 90),
        lambda: "\n".join(f"- {words(1, 9)}" for _ in range(rng.randint(1, 8))),
        lambda: "```\n" + "\n".join(f"  # {words(1, 6)}" for _ in range(9)) + "\n```",
        lambda: "\n".join(TABLE.split("\n")[: rng.randint(3, 20)]),
        lambda: "x" * rng.randint(1, 400),
    ]
    blocks = []
    for _ in range(rng.randint(1, 9)):
        blocks += [f"{'#' * depth} {words(1, 2).upper()}" for depth in (1, 2) if rng.random() < 0.4]
        blocks.append(rng.choice(makers)())
    return rng.choice(["\n\n", "\n\n\n", "\r\n\r\n"]).join(blocks)


def test_the_promises_hold_for_random_documents_and_sizes(split):
    for seed in range(100):
        rng = random.Random(seed)
        text, limit = random_markdown(rng), rng.choice([120, 450])
        overlap, least = rng.choice([0, limit // 4]), rng.choice([0, limit // 4])
        chunks = split(text, chunk_size=limit, chunk_overlap=overlap, min_chunk_size=least)
        position = 0
        for chunk, start, end, _ in chunks:
            assert chunk == chunk.strip() == text[start:end], seed
            assert min(least, len(text)) <= len(chunk) <= limit, seed
            assert position - overlap <= start and position < end, seed
            assert not text[position:start].strip(), seed
            assert not re.search(r"(?m)^#[#A-Z ]*\Z", chunk), seed
            position = end
        assert not text[position:].strip(), seed


def test_a_lone_surrogate_is_named_and_replaced(split):
    text = f"{TIDES} \ud83d {NETS}"
    with pytest.warns(UserWarning, match="(Document|The text) '.*lone surrogate"):
        assert_covers(split(text, chunk_size=100), text.replace("\ud83d", "\ufffd"), 100)


def test_a_document_past_a_limit_is_named_and_cut_by_size(split, monkeypatch):
    monkeypatch.setattr("spacy_segment.features.units.MAX_UNITS", 5)
    sections = [f"## Tides\n\n{TIDES}", f"## Nets\n\n{NETS}"]
    with pytest.warns(UserWarning, match="(Document|The text) '.*not by topic.*limit is 5"):
        assert [chunk for chunk, *_ in split("\n\n".join(sections))] == sections


def test_a_pasted_transcript_gives_times(split):
    text = f"Ann Lee  0:05\n{TIDES}\n\nBo Chen  1:10\n{NETS}\n\nAnn Lee  2:00\n{TIDES}\n"
    times = [(m["start_time"], m["end_time"]) for *_, m in split(text, chunk_size=110)]
    assert times[:2] == [(5, 70), (70, 120)]


def test_files_give_times_and_their_names(splitter_class, parser_class, examples_dir):
    path = examples_dir / "texts" / "talk.vtt"
    for chunks in splitter_class().split_files(path), parser_class().get_nodes_from_files(path):
        assert {chunk.metadata["source"] for chunk in chunks} == {str(path)}
        times = [(chunk.metadata["start_time"], chunk.metadata["end_time"]) for chunk in chunks]
        assert len(times) > 2
        assert times[0][0] == 1.0
        assert all(start < later <= end + 10 for (start, end), (later, _) in pairwise(times))


def test_a_fitted_pipeline_adds_its_topics(split, build_nlp, leaflet_texts, tmp_path):
    nlp = build_nlp("wmi_segmenter", n_topics=6)
    with nlp.select_pipes(disable="wmi_segmenter"):
        docs = list(nlp.pipe(leaflet_texts.values()))
    nlp.get_pipe("wmi_segmenter").fit(docs)
    nlp.to_disk(tmp_path)
    text = leaflet_texts["amblerol"]
    topics = [metadata.get("alignment_id") for *_, metadata in split(text, model=str(tmp_path))]
    assert topics == nlp(text)._.alignment_ids
    assert len(set(topics)) > 2


@pytest.mark.parametrize(
    ("setting", "value"),
    [("chunk_size", 0), ("granularity", 0), ("chunk_overlap", 4000), ("min_chunk_size", 4001)],
)
def test_a_wrong_setting_is_named(split, setting, value):
    with pytest.raises(ValueError, match=setting):
        split("Some text.", **{setting: value})


@pytest.mark.parametrize(
    ("module", "library"),
    [("langchain", "langchain_text_splitters"), ("llama_index", "llama_index.core.node_parser")],
)
def test_a_missing_extra_is_named(monkeypatch, module, library):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"spacy_segment.integrations.{module}", raising=False)
    with pytest.raises(ImportError, match="pip install l"):
        importlib.import_module(f"spacy_segment.integrations.{module}")


def test_langchain_measures_with_the_users_function(splitter_class, essay_text):
    chunks = splitter_class(chunk_size=60, length_function=count_words).split_text(essay_text)
    assert 40 < max(map(count_words, chunks)) <= 60


def test_langchain_keeps_the_users_metadata(splitter_class, essay_text):
    from langchain_core.documents import Document

    source = Document(essay_text, metadata={"tags": ["sea"], "keywords": "mine", "title": "Lights"})
    first, second, *_ = splitter_class(add_start_index=False).transform_documents([source])
    assert first.metadata.items() >= source.metadata.items()
    assert first.metadata.keys() - source.metadata.keys() == {"section_title", "headings"}
    assert first.metadata["tags"] is not second.metadata["tags"]


def test_langchain_can_keep_whitespace_on_either_side(splitter_class):
    def split(**settings):
        splitter = splitter_class(chunk_size=100, strip_whitespace=False, **settings)
        return splitter.split_text(f" {TIDES}\n\n{NETS}\n")

    assert split() == split(keep_separator="end") == [f" {TIDES}\n\n", f"{NETS}\n"]
    assert split(keep_separator="start") == [f" {TIDES}", f"\n\n{NETS}\n"]


def test_langchain_pickles_after_use(splitter_class, essay_text):
    splitter = splitter_class(chunk_size=60, length_function=count_words)
    expected = splitter.split_text(essay_text)
    assert pickle.loads(pickle.dumps(splitter)).split_text(essay_text) == expected


def test_llama_index_counts_metadata_towards_the_limit(llama, parser_class, essay_text):
    source = llama.Document(text=essay_text, metadata={"title": "lights " * 30})
    nodes = parser_class(chunk_size=100)([source])
    assert list(nodes[0].metadata) == ["title", "section_title", "keywords", "headings"]
    for mode in (llama.schema.MetadataMode.EMBED, llama.schema.MetadataMode.LLM):
        assert 80 < max(len(llama.get_tokenizer()(node.get_content(mode))) for node in nodes) <= 100
    assert source.excluded_embed_metadata_keys == []
    with pytest.raises(ValueError, match="metadata alone"):
        parser_class(chunk_size=20)([source])


def test_llama_index_shows_models_the_header_of_a_table_within_the_limit(llama, parser_class):
    nodes = parser_class(chunk_size=200, chunk_overlap=40, tokenizer=list)(
        [llama.Document(text=TABLE, metadata={"port": "Leith"})]
    )
    shown = [node.get_content(llama.schema.MetadataMode.EMBED) for node in nodes]
    assert len(shown) > 3
    assert all(HEADER in text and len(text) <= 200 for text in shown)


def test_llama_index_takes_the_base_class_settings(llama, parser_class, essay_text):
    parser = parser_class(
        include_metadata=False, include_prev_next_rel=False, id_func=lambda i, source: f"part {i}"
    )
    _, node, *_ = parser([llama.Document(text=essay_text, metadata={"author": "Keeper"})])
    assert (node.node_id, node.prev_node, node.metadata.get("author")) == ("part 1", None, None)


def test_llama_index_links_nodes_in_a_pipeline(llama, parser_class, essay_text):
    from llama_index.core.ingestion import IngestionPipeline

    sources = [llama.Document(text=text) for text in (essay_text, " ", "One sentence.")]
    pipeline = IngestionPipeline(transformations=[parser_class(), llama.MockEmbedding(embed_dim=2)])
    *essay, last = asyncio.run(pipeline.arun(documents=sources))
    assert {node.ref_doc_id for node in essay} == {sources[0].doc_id}
    assert [node.next_node.node_id for node in essay[:-1]] == [node.node_id for node in essay[1:]]
    assert (last.text, last.prev_node, last.embedding) == ("One sentence.", None, [0.5, 0.5])


def test_llama_index_offsets_after_another_parser(llama, parser_class, essay_text):
    coarse = parser_class()([llama.Document(text=essay_text)])
    fine = parser_class(chunk_size=60)(coarse)
    assert len(fine) > len(coarse) > 1
    assert all(essay_text[node.start_char_idx : node.end_char_idx] == node.text for node in fine)


def test_llama_index_serializes(llama, parser_class, essay_text):
    def parse(parser):
        return [node.text for node in parser([llama.Document(text=essay_text)])]

    parser = parser_class(chunk_size=60, granularity=2.0, tokenizer=str.split)
    expected = parse(parser)
    assert 40 < max(map(count_words, expected)) <= 60
    assert parse(pickle.loads(pickle.dumps(parser))) == expected
    assert parse(parser_class.from_json(parser.to_json(), tokenizer=str.split)) == expected
    parser.granularity = 20.0
    assert len(parse(parser)) > len(expected)
