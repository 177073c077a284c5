"""Titles and summaries that a language model writes."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from spacy.tokens import Span
from tqdm import tqdm

from ..annotations import get_exemplar
from ..checks import check_count

# From prompts to their answers.
Generate = Callable[[list[str]], Sequence[str]]

BATCH_SIZE = 8
TITLE_PROMPT = "{text}\n\nWrite a short title for this passage."
SUMMARY_PROMPT = "{text}\n\nSummarize this passage in one sentence."
# In tokens, so that prompts fit the 512 pieces that the smallest models read.
_TITLE_CONTEXT, _SUMMARY_CONTEXT = 240, 340
_MAX_PROMPT_CHARS = 2000
_MAX_TITLE_WORDS, _MAX_TITLE_CHARS = 12, 100
_MAX_NEW_TOKENS = 64
_WRAPPING = re.compile(r"""^(?:[\s#*"“«]|(?i:title|heading)\W{0,2}:)+|[\s*"”».。:]+$""")


def generate_titles(
    segments: Sequence[Span], model: str | Generate, prompt: str, batch_size: int
) -> list[str | None]:
    """The model's title for each segment, or None where that is empty or too long."""
    answers = _ask(segments, model, prompt, _TITLE_CONTEXT, batch_size, "Titles")
    titles = [_WRAPPING.sub("", answer.partition("\n")[0]) for answer in answers]
    return [
        title[0].upper() + title[1:]
        if re.search(r"[^\W_]", title)
        and len(title.split()) <= _MAX_TITLE_WORDS
        and len(title) <= _MAX_TITLE_CHARS
        else None
        for title in titles
    ]


def write_summaries(
    segments: Iterable[Span],
    model: str | Generate,
    *,
    prompt: str = SUMMARY_PROMPT,
    batch_size: int = BATCH_SIZE,
) -> list[str]:
    """Have a language model sum up each segment. An empty answer gives way to the exemplar."""
    segments = list(segments)
    check_request(model, prompt, batch_size)
    answers = _ask(segments, model, prompt, _SUMMARY_CONTEXT, batch_size, "Summaries")
    return [
        " ".join((answer or str(get_exemplar(segment) or "")).split())
        for segment, answer in zip(segments, answers, strict=True)
    ]


def check_request(model: Any, prompt: Any, batch_size: Any) -> None:
    if not callable(model) and not (isinstance(model, str) and model):
        raise ValueError(
            "`model` must be the name of a Hugging Face model, or a function from a list of "
            f"prompts to a list of texts, but is {model!r:.80}."
        )
    if not isinstance(prompt, str) or "{text}" not in prompt:
        raise ValueError(f"`prompt` must have {{text}} where the passage goes, but is {prompt!r}.")
    check_count("batch_size", batch_size)


def _ask(
    segments: Sequence[Span],
    model: str | Generate,
    prompt: str,
    n_tokens: int,
    batch_size: int,
    task: str,
) -> list[str]:
    passages = [_passage(segment, n_tokens) for segment in segments]
    asked = [i for i, passage in enumerate(passages) if passage]
    generate = load_model(model) if isinstance(model, str) else model
    answers = [""] * len(segments)
    # Shown only on a terminal.
    with tqdm(desc=task, total=len(asked), unit="segment", leave=False, disable=None) as progress:
        for first in range(0, len(asked), batch_size):
            batch = asked[first : first + batch_size]
            texts = generate([prompt.replace("{text}", passages[i]) for i in batch])
            texts = (
                list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else []
            )
            if len(texts) != len(batch) or not all(isinstance(t, str | None) for t in texts):
                raise ValueError(
                    f"`model` must return a list with a string for each of its {len(batch)} "
                    f"prompts, but returned {texts!r:.80}."
                )
            for i, text in zip(batch, texts, strict=True):
                answers[i] = (text or "").strip()
            progress.update(len(batch))
    return answers


def _passage(segment: Span, n_tokens: int) -> str:
    """The start of a segment's content, on one line."""
    from ..structure.storage import recall_structure

    content = recall_structure(segment.doc).is_content[segment.start : segment.end].nonzero()[0]
    text = "".join(segment[i].text_with_ws for i in content[:n_tokens].tolist())
    return " ".join(text.split())[:_MAX_PROMPT_CHARS]


@lru_cache(maxsize=1)
def load_model(name: str) -> Generate:
    """A Hugging Face model that runs on this machine: sequence to sequence, or a chat model."""
    try:
        import torch  # noqa: F401  (transformers imports without it, and fails later)
        import transformers
    except ImportError as error:
        raise ValueError(
            f"The language model {name!r} needs transformers and PyTorch. Install them with: "
            "pip install 'spacy-segment[titles]'"
        ) from error
    had_bar = transformers.logging.is_progress_bar_enabled()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    try:
        is_causal = not transformers.AutoConfig.from_pretrained(name).is_encoder_decoder
        kind = (
            transformers.AutoModelForCausalLM if is_causal else transformers.AutoModelForSeq2SeqLM
        )
        network: Any = kind.from_pretrained(name)
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise ValueError(
            f"The language model {name!r} could not be loaded: {str(error).splitlines()[0]} Give "
            "a folder, or a name such as google/flan-t5-base."
        ) from error
    finally:
        if had_bar:
            transformers.logging.enable_progress_bar()
    if is_causal:
        tokenizer.padding_side = "left"
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token

    def generate(prompts: list[str]) -> list[str]:
        if is_chat := is_causal and bool(tokenizer.chat_template):
            chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
            prompts = tokenizer.apply_chat_template(
                chats, tokenize=False, add_generation_prompt=True
            )
        inputs = tokenizer(
            prompts,
            return_tensors="pt",
            padding=True,
            add_special_tokens=not is_chat,
            verbose=False,
        )
        outputs = network.generate(**inputs, max_new_tokens=_MAX_NEW_TOKENS, do_sample=False)
        n_echoed = inputs["input_ids"].shape[1] if is_causal else 0
        return tokenizer.batch_decode(outputs[:, n_echoed:], skip_special_tokens=True)

    return generate
