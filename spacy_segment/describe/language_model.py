"""What is asked of a language model, and one that runs in this process."""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ..checks import refuse_own_code

# Attention over longer prompts outgrows an ordinary computer's memory, whatever the model allows.
_LONGEST_LOCAL_CONTEXT = 4096
# A chat template may put the opening tag in the prompt, and a length limit may cut off the end.
_THOUGHTS = re.compile(r"^.*</think(?:ing)?>|<think(?:ing)?>.*", re.DOTALL | re.IGNORECASE)


class NoAnswerError(Exception):
    """Why one prompt got no answer."""


class PromptTooLongError(NoAnswerError):
    """The prompt does not fit the model's context. About `share` of it would."""

    def __init__(self, share: float = 0.5) -> None:
        super().__init__("the prompt does not fit the model's context")
        self.share = share


class LanguageModel(ABC):
    """A model that can fail on one prompt, and still answer the others."""

    @abstractmethod
    def answer(self, prompts: list[str], max_tokens: int) -> Sequence[str | NoAnswerError]:
        """For each prompt, an answer of up to about `max_tokens`, or why there is none."""


def without_thoughts(answer: str) -> str:
    return _THOUGHTS.sub("", answer).strip()


class LocalModel(LanguageModel):
    """A Hugging Face model: sequence to sequence, or a chat model."""

    def __init__(self, network: Any, tokenizer: Any) -> None:
        self.network, self.tokenizer = network, tokenizer
        self.is_causal = not network.config.is_encoder_decoder
        self.context = min(
            tokenizer.model_max_length,
            getattr(network.config, "max_position_embeddings", _LONGEST_LOCAL_CONTEXT),
            _LONGEST_LOCAL_CONTEXT,
        )
        if self.is_causal:
            tokenizer.padding_side = "left"
            tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token

    def answer(self, prompts: list[str], max_tokens: int) -> list[str | NoAnswerError]:
        if is_chat := self.is_causal and bool(self.tokenizer.chat_template):
            chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
            prompts = self.tokenizer.apply_chat_template(
                chats, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        encoded = self.tokenizer(prompts, add_special_tokens=not is_chat, verbose=False).input_ids
        room = self.context - max_tokens * self.is_causal
        fitting = [ids for ids in encoded if len(ids) <= room]
        texts = iter(self._generate(fitting, max_tokens) if fitting else ())
        return [
            next(texts) if len(ids) <= room else PromptTooLongError(room / len(ids))
            for ids in encoded
        ]

    def _generate(self, encoded: list[list[int]], max_tokens: int) -> list[str]:
        inputs = self.tokenizer.pad({"input_ids": encoded}, return_tensors="pt")
        outputs = self.network.generate(**inputs, max_new_tokens=max_tokens, do_sample=False)
        n_echoed = inputs["input_ids"].shape[1] if self.is_causal else 0
        return self.tokenizer.batch_decode(outputs[:, n_echoed:], skip_special_tokens=True)


@lru_cache(maxsize=1)
def load_model(name: str) -> LocalModel:
    """Load a Hugging Face model by its name or folder. Code that comes with it is never run."""
    try:
        import torch  # noqa: F401  (transformers imports without it, and fails later)
        import transformers
    except ImportError as error:
        raise ValueError(
            f"To run the language model {name!r} here: pip install transformers torch. To ask a "
            "server such as Ollama for it, give the server's URL with --endpoint."
        ) from error
    had_bar = transformers.logging.is_progress_bar_enabled()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        kind = (
            transformers.AutoModelForSeq2SeqLM
            if config.is_encoder_decoder
            else transformers.AutoModelForCausalLM
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        return LocalModel(kind.from_pretrained(name, trust_remote_code=False), tokenizer)
    except (OSError, ValueError) as error:
        remedy = "Choose another model, or serve this one yourself and give --endpoint."
        refuse_own_code(error, f"The language model {name!r}", remedy)
        raise ValueError(
            f"The language model {name!r} could not be loaded: {str(error).splitlines()[0]} Give "
            "a folder or a name such as google/flan-t5-base, or a server's URL with --endpoint."
        ) from error
    finally:
        if had_bar:
            transformers.logging.enable_progress_bar()
