"""What minutes need of a transcript: who speaks, and which sentences decide, report or assign."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..structure import indexed_structure
from ..timing import get_start_time
from .generation import PASSAGE, Model, ask

# How much more a sentence counts if it states a decision, result or task, or proposes one.
STATEMENT, PROPOSAL = 8.0, 1.7
_QUESTION, _HEDGED = 0.3, 0.6
_MOST_SPEAKERS, _LEAST_SHARE = 3, 0.15
_ANSWER_TOKENS = 400

_WILL = r"(?:['’]ll| will| shall|(?:['’](?:re|m|s)| are| am| is) (?:going to|gonna))"
_ADVERB = r"(?: (?:all|just|also|then|now|definitely|finally|already|basically))?"
_STATEMENT = re.compile(
    # Decisions
    rf"\b(?:(?:we|they|board|committee|group|team)(?:['’]ve|['’]re| have| has| are)?{_ADVERB} "
    r"(?:decided|agreed?|chosen?|settled|voted|resolved|approved|concluded)"
    r"|(?:is|was|['’]s|been) (?:decided|agreed|approved|settled|carried|adopted|rejected)"
    r"|(?:decisions?|consensus|conclusion) (?:is|was|(?:that )?we)|motion (?:carries|passes|fails)"
    rf"|(?:we{_WILL}|let['’]s){_ADVERB} (?:go (?:with|for|ahead)|stick|keep|use|drop|move|ship)"
    r"|we(?:['’]re| are) (?:going|sticking) (?:with|for)"
    # Tasks
    rf"|\w+{_WILL}{_ADVERB} (?:be )?(?:send|e-?mail|writ|draft|prepar|check|contact|call|book|fix"
    r"|follow|updat|review|schedul|arrang|organi[sz]|circulat|order|work(?:ing)? on|look into"
    r"|take care)(?:e|ing)?|action items?|(?:deadline|next steps?) (?:is|are)"
    r"|by (?:(?:mon|tues|wednes|thurs|fri)day|tomorrow|next \w+|the end of (?:the )?(?:week|month))"
    # Results
    r"|we found|turn(?:s|ed) out|(?:results?|research|survey|study|tests?) (?:show|found)\w*"
    r"|(?:total|average|result) (?:is|was|of)|(?:comes?|came) (?:out )?(?:to|at) \W?\d+"
    # German, French and Spanish
    r"|beschlossen|entschieden|vereinbart|kümmer\w+|décidé|convenu|se chargera|decidido|decidimos"
    r"|acordado|acordamos|se encargará)\b",
    re.IGNORECASE,
)
_PROPOSAL = re.compile(
    rf"\b(?:(?:we|I){_WILL}|we (?:should|must|need to|have to|want)|let['’]s|percent|per cent"
    r"|I (?:propose|suggest|recommend))\b|\d ?%",
    re.IGNORECASE,
)
_ASKING = re.compile(r"[?？]$|^(?:do|does|did|is|are|can|shall|should) (?:we|you|it)\b", re.I)
_HEDGE = re.compile(r"\b(?:maybe|perhaps|might|if|whether|dunno|don['’]t know|not sure)\b", re.I)
_HESITATIONS = {
    "en": r"u+[hm]+|erm?|ah|eh|h?m+|mm-hmm|uh-huh",
    "de": r"äh+m?|öhm|hm+",
    "es": r"eh+|em+|mm+",
    "fr": r"euh+|heu|hum",
}
# Words that only hold the floor, where they open a sentence or stand between commas.
_OPENER = r"(?:okay|ok|'kay|yeah|oh|alright|all right,|right,|well,|I mean,|you know,|like,)"
_PAUSE = r"(?:[\s,.!?…:;*–—-]*(?:\s|$))?"  # a sign that touches the next word is part of it
_ASIDES = re.compile(
    rf"^(?:{_PAUSE}(?:so,? |and |but )?{_OPENER}(?![\w'’-]|(?<!,) (?:is|was|means)\b))+"
    rf"{_PAUSE}(?:so,? (?=(?:we|I|the)\b))?|, (?:you know|I mean|like),",
    re.IGNORECASE,
)
_SPELLED_OUT = re.compile(r"\b(?:[A-Z]_)+s?\b")  # "L_C_D_"
_BROKEN_OFF = re.compile(r"(?<!\S)([b-hj-z]|[stw]h) (?=\1)")
_REPEATED = re.compile(r"(?<!\S)((?:[^\W\d][\w'’]* ){1,4}?)(?:(?:[b-hj-w] )?\1)+", re.IGNORECASE)
_MEANT_TWICE = "had", "in", "on", "up", "out", "off"  # as in "log in in March"

_PROMPT = PASSAGE + (
    "Each line starts with its number. List what the speakers decide, and the tasks that someone "
    "takes on, in {language}. Write each on a line as 'DECISION [number] what was decided' or "
    "'TASK [number] who will do what', with the number of the line where it is said. If there "
    "are none, write 'none'."
)
_KIND = r"(?i:(decision|task)s?)\b(?!(?<=[a-z]) [a-z])"  # not "Task force"
_ITEM = re.compile(rf"(?:[\W\d]*{_KIND})?(?:[\s:*#•+–]|-(?!\d)|\d+[.)]\s)*(.*)")
_CITATION = re.compile(r"\[(\d+)[\d, -]*\]:?")


class Item(NamedTuple):
    """A decision or a task in a language model's words, and the sentence in which it was said."""

    kind: str
    text: str
    source: Span


def is_transcript(doc: Doc) -> bool:
    return get_start_time(doc[:0]) is not None or len(indexed_structure(doc).turns) > 0


def main_speakers(span: Span) -> list[str]:
    """Those who say much of a Span, from the most down. A bare number is no name."""
    structure, n_tokens = indexed_structure(span.doc), Counter[str]()
    starts, ends = structure.turns.clip(span.start, span.end).T
    for i in (starts < ends).nonzero()[0].tolist():
        n_tokens[structure.speakers[i]] += ends[i] - starts[i]
    most = n_tokens.most_common(_MOST_SPEAKERS)
    return [name for name, n in most if n >= _LEAST_SHARE * len(span) and not name.isdecimal()]


def importance(said: str, doc: Doc) -> float:
    """A factor for the score of a spoken sentence of a Doc, from what its wording does."""
    text = without_fillers(said, doc)
    # Whoever stumbles through a sentence seldom finishes its thought.
    fluency = (len(text) / max(len(said), 1)) ** 2
    if _ASKING.search(text):
        return fluency * _QUESTION
    is_statement = _STATEMENT.search(text)
    if _HEDGE.search(text):
        return fluency * _HEDGED * (PROPOSAL if is_statement else 1)
    return fluency * (STATEMENT if is_statement else PROPOSAL if _PROPOSAL.search(text) else 1)


def without_fillers(text: str, doc: Doc) -> str:
    """A spoken sentence of a Doc without its hesitations and, in English, its false starts."""
    # Not in capitals, as in "the ER", or after a number, as in "5 um" and "five mm".
    sounds = _HESITATIONS.get(doc.lang_, "mm-hmm")
    meant = r"[A-Z]{2}|[mM]\b|(?<=\d )|(?<=\w )mm(?![\w-])"
    pattern = rf"(?:^|,? )(?!{meant})(?i:{sounds})(?:,|(?=[\s.?!]|$))"
    clean = re.sub(pattern, "", " ".join(text.split()))
    if doc.lang_ == "en":
        clean = _ASIDES.sub("", clean.strip())
        # Without capitals, "plan b because" looks like a broken word.
        clean = clean if text.islower() else _BROKEN_OFF.sub("", clean)
        clean = _REPEATED.sub(lambda said: _once(said, doc), clean)
    clean = _SPELLED_OUT.sub(lambda letters: letters[0].replace("_", ""), clean)
    clean = re.sub(r"^(?:[\s,*]|\.\.+|\.(?!\w))+|\s+(?=[,.](?:\s|$))|,$", "", clean)
    # Automatic captions have no capitals to restore.
    return clean if text.islower() or clean[1:2].isupper() else clean[:1].upper() + clean[1:]


def _once(repeated: re.Match[str], doc: Doc) -> str:
    """A stumble begins with a function word. "Twenty twenty" is meant."""
    first = doc.vocab[repeated[1].replace("’", "'").split()[0].split("'")[0].lower()]
    is_meant = not first.is_stop or first.like_num or repeated[1].strip() in _MEANT_TWICE
    return repeated[0] if is_meant else repeated[1]


def list_items(segments: Sequence[Span], model: Model) -> list[Item]:
    """The decisions and tasks that a model finds, except those with no source in the transcript."""
    sentences: dict[int, Span] = {}

    def label(sentence: Span) -> str:
        sentences[sentence.start] = sentence
        return f"[{sentence.start}]"

    answers = ask(segments, model, _PROMPT, "decisions and tasks", _ANSWER_TOKENS, label=label)
    items = []
    for segment, answer in zip(segments, answers, strict=True):
        own, kind = {i: s for i, s in sentences.items() if segment.start <= i < segment.end}, ""
        for line in (answer or "").splitlines():
            found = _ITEM.match(_CITATION.sub("", line))
            assert found
            kind, text = (found[1] or kind).lower(), " ".join(found[2].split())
            cited = _CITATION.search(line)
            source = (cited and own.get(int(cited[1][:12]))) or _quoted(text, list(own.values()))
            if kind and source and len(text) > len("none."):
                items.append(Item(kind, text, source))
    return sorted(dict.fromkeys(items), key=lambda item: item.source.start)


def _quoted(text: str, sentences: list[Span]) -> Span | None:
    """For an item that cites nothing, the sentence that has most of its words."""
    words = set(re.findall(r"\w{4,}", text.lower()))
    shared = [len(words & {token.lower_ for token in sentence}) for sentence in sentences]
    is_found = 2 * max(shared, default=0) > max(len(words), 2)
    return sentences[shared.index(max(shared))] if is_found else None
