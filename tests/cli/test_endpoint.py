"""A language model behind a server, and each way in which that server can fail."""

import threading
import time
import warnings
from pathlib import Path

import pytest
import spacy
from chat_server import completion, error, serve
from commands import EXAMPLES, TEXT, run

KEY = "sk-for-this-test"
ESSAY = (EXAMPLES / "texts" / "lighthouses.txt").read_text(encoding="utf8")
REAL_SLEEP = time.sleep


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses between retries, which are recorded and skipped."""
    monkeypatch.setenv("SPACY_SEGMENT_API_KEY", KEY)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    recorded = []
    monkeypatch.setattr(time, "sleep", recorded.append)
    return recorded


def pipeline(url, n_segments=2, **settings):
    model = {"@misc": "spacy_segment.Endpoint.v1", "url": url, "name": "tiny", **settings}
    titler = {"@misc": "spacy_segment.LanguageModelTitler.v1", "model": model}
    nlp = spacy.blank("en")
    nlp.add_pipe("layout_sentencizer")
    with pytest.warns(UserWarning, match="sends the text"):
        nlp.add_pipe("ap_segmenter", config={"titler": titler, "n_segments": n_segments})
    return nlp


def titles(url, text=TEXT, **settings):
    nlp = pipeline(url, **settings)
    return [segment._.title for segment in nlp(text)._.segments]


def subject(request):
    return "Baking" if "yeast" in request.prompt else "The night sky"


def test_a_command_asks_once_and_counts_the_failures():
    Path("b.txt").write_text(TEXT.replace("Bread", "Rye"))
    with serve(lambda r: "Baking" if "yeast" in r.prompt else error(400, "Filtered")) as server:
        flags = "--segments", 2, "--titles", "tiny", "--endpoint", server.url
        result = run("split", "a.txt", "b.txt", *flags)
    assert result.stdout.count("Baking") == 2
    assert "failed for 1 of 2 segments" in result.stderr
    assert sum("yeast" in request.prompt for request in server.requests) == 2


def test_a_wrong_key_ends_the_command_and_leaves_the_output():
    Path("out.txt").write_text("Mine")
    with serve(lambda _: error(401, f"Wrong key {KEY}")) as server:
        flags = "--titles", "tiny", "--endpoint", server.url, "--output", "out.txt"
        result = run("split", "a.txt", *flags, status=1)
    assert "Wrong key [key]" in result.stderr
    assert (len(server.requests), Path("out.txt").read_text()) == (1, "Mine")


def test_a_saved_pipeline_says_where_text_goes_and_holds_no_key():
    with serve(subject) as server:
        nlp = pipeline(server.url + "/")
        nlp(TEXT)
        nlp.to_disk("saved")
        with pytest.warns(UserWarning, match=f"sends the text of documents to {server.url}"):
            loaded = spacy.load("saved")
        assert len(server.requests) == 2
        assert [s._.title for s in loaded(TEXT)._.segments] == ["Baking", "The night sky"]
    sent = {(request.path, request.key, request.body["model"]) for request in server.requests}
    assert sent == {("/v1/chat/completions", f"Bearer {KEY}", "tiny")}
    assert server.requests[0].body["chat_template_kwargs"] == {"enable_thinking": False}
    saved = [path.read_bytes() for path in Path("saved").rglob("*") if path.is_file()]
    assert KEY.encode() not in b"".join(saved)


def test_openais_key_goes_to_no_other_company(monkeypatch):
    monkeypatch.delenv("SPACY_SEGMENT_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    with serve(subject) as server:
        titles(server.url)
        monkeypatch.setattr("spacy_segment.describe.endpoint._THIS_COMPUTER", ())
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        titles(server.url)
    assert [request.key for request in server.requests] == [f"Bearer {KEY}"] * 2 + [None] * 2


def test_text_for_this_computer_goes_through_no_proxy(monkeypatch):
    with serve(subject) as server, serve(subject) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.delenv("NO_PROXY", raising=False)
        titles(server.url)
    assert (len(server.requests), len(proxy.requests)) == (2, 0)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (error(401, f"Wrong key: {KEY}"), r"401: Wrong key: \[key\]. .*SPACY_SEGMENT_API_KEY"),
        (error(404, "model 'tiny' not found"), "404: model 'tiny' not found"),
        (error(400, "tiny is not a valid model ID"), "400: tiny is not a valid model ID"),
        ((403, "<html><body>No</body></html>", {}), "403: Forbidden"),
        ((200, {"error": "Unexpected endpoint"}, {}), "200: Unexpected endpoint.*/v1"),
        ((200, "<html><body>Welcome</body></html>", {}), "no chat completion"),
    ],
)
def test_a_wrong_key_or_model_fails_at_once(reply, reason, pauses):
    with serve(lambda _: reply) as server, pytest.raises(ConnectionError, match=reason):
        titles(server.url, ESSAY, n_segments=6)
    assert len({request.prompt for request in server.requests}) == 1
    assert not pauses


def test_a_server_that_is_not_running_fails_at_once(pauses):
    with serve(subject) as server:
        pass
    with pytest.raises(ConnectionError, match="Is the server running"):
        titles(server.url)
    assert not pauses


def test_a_redirect_is_not_followed():
    with serve(subject) as other:
        moved = 307, "", {"Location": f"{other.url}/chat/completions"}
        with serve(lambda _: moved) as server, pytest.raises(ConnectionError, match=other.url):
            titles(server.url)
    assert not other.requests


def test_secrets_in_the_wrong_place_are_refused_and_not_shown(monkeypatch):
    with serve(subject) as server:
        for url in f"{server.url}?key={KEY}", server.url.replace("//", f"//me:{KEY}@"), KEY:
            with pytest.raises(ValueError, match="URL") as caught:
                spacy.registry.misc.get("spacy_segment.Endpoint.v1")(url, "tiny")
            assert KEY not in str(caught.value)
        monkeypatch.setenv("SPACY_SEGMENT_API_KEY", f"{KEY}\nmore")
        with pytest.raises(ConnectionError, match="character that no key has") as caught:
            titles(server.url)
    assert KEY not in str(caught.value)
    assert not server.requests


def test_retries_wait_as_long_as_they_are_told(pauses):
    replies = iter([error(429, "Slow down", {"Retry-After": "7"}), None, error(503, "Loading")])
    with serve(lambda request: next(replies, subject(request))) as server:
        assert titles(server.url) == ["Baking", "The night sky"]
    assert pauses == [7, 2, 4]


def test_a_short_timeout_leaves_all_three_retries(pauses):
    replies = iter([error(503, "Loading")] * 3)
    with serve(lambda request: next(replies, subject(request))) as server:
        assert titles(server.url, timeout=3) == ["Baking", "The night sky"]
    assert pauses == [0.5, 2, 4]


def test_a_very_long_pause_is_neither_waited_for_nor_cut_short(pauses):
    with (
        serve(lambda _: error(429, "Tomorrow", {"Retry-After": "9000"})) as server,
        pytest.warns(UserWarning, match="2 of 2 .*pause of 9000 seconds"),
    ):
        assert all(titles(server.url))
    assert (len(server.requests), pauses) == (1, [])


@pytest.mark.parametrize(
    "failure",
    [
        error(500, "Out of memory"),
        error(400, "Filtered"),
        error(402, "No credit left"),
        (200, "{not json", {}),
        (200, {"choices": []}, {}),
        completion(None),
        completion("Why the stars do not", "length"),
        "<think>Let me see",
        None,
    ],
)
def test_a_failed_answer_costs_only_its_own_title(failure):
    with (
        serve(lambda request: "Baking" if "yeast" in request.prompt else failure) as server,
        pytest.warns(UserWarning, match="titles failed for 1 of 2 segments"),
    ):
        first, second = titles(server.url)
    assert first == "Baking"
    assert second.lower().split()[0] in TEXT.lower()


def test_an_answer_that_is_cut_off_keeps_its_whole_lines():
    with serve(lambda r: completion(f"{subject(r)}\nI chose this since", "length")) as server:
        assert titles(server.url) == ["Baking", "The night sky"]


def test_a_server_that_hangs_is_timed_out():
    done = threading.Event()
    with (
        serve(lambda _: done.wait(10) and None) as server,
        pytest.warns(UserWarning, match="2 of 2 .*no answer within 0.05 seconds"),
    ):
        assert all(titles(server.url, timeout=0.05))
        done.set()


def test_a_server_that_keeps_failing_is_left_alone():
    with serve(lambda _: error(500, "Broken")) as server, pytest.warns(match="20 of 20 .*Broken"):
        titles(server.url, ESSAY, n_segments=20)
    assert len({request.prompt for request in server.requests}) == 8


def test_a_few_requests_run_at_a_time():
    running, counts = [], []

    def reply(request):
        running.append(request)
        REAL_SLEEP(0.05)
        counts.append(len(running))
        running.remove(request)
        return "Lights"

    with serve(reply) as server:
        titles(server.url, ESSAY, n_segments=8, concurrency=3)
    assert counts[0] == 1
    assert 1 < max(counts) <= 3


@pytest.mark.parametrize(
    "refusal",
    [error(400, "Unknown parameter: 'chat_template_kwargs'"), completion("<think>Hm", "length")],
)
def test_settings_that_get_no_answer_are_dropped(refusal):
    with serve(lambda request: refusal if len(request.body) > 2 else subject(request)) as server:
        assert titles(server.url) == ["Baking", "The night sky"]
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "objection",
    [
        error(400, "the request exceeds the available context size"),
        completion("About its end", usage={"prompt_tokens": 1000}),
    ],
)
def test_a_segment_that_does_not_fit_gives_its_opening_and_best_sentences(objection):
    text = "\n\n".join([ESSAY, TEXT * 3])
    with serve(lambda r: objection if len(r.prompt.split()) > 700 else "Lights") as server:
        nlp = pipeline(server.url, n_segments=1)
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            (segment,) = nlp(text)._.segments
    assert segment._.title == "Lights"
    assert " ".join(text.split()) in server.requests[0].prompt
    assert " ".join(text.split()[:40]) in server.requests[-1].prompt
    assert segment._.exemplar.text.strip() in server.requests[-1].prompt
