"""A Hugging Face encoder, as a function from windows of words to a vector for each word."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from doctriage_shared.errors import UsageError
from doctriage_trainer.spans.words import Window, Words

WINDOW_TOKENS = 256
_BATCH_TOKENS = 2048


class Passage(NamedTuple):
    words: Words
    window: Window

    @property
    def tokens(self) -> int:
        return self.words.tokens(self.window.words)


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def load_pretrained(kind: Any, name: str, dtype: torch.dtype = torch.float32) -> tuple[Any, Any]:
    """A model and its tokenizer. Neither pickled weights nor a repository's code are ever run."""
    logging: Any = transformers.logging
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        model = kind.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, dtype=dtype
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # The hub, tokenizers and safetensors share no error class.
        raise UsageError(
            f"cannot load the model {name}: give a Hugging Face name or a folder, with weights "
            f"as safetensors ({str(error).strip().partition(chr(10))[0]})"
        ) from error
    if model.config.is_encoder_decoder or not tokenizer.is_fast:
        raise UsageError(f"{name} is not an encoder with a tokenizer.json: choose one like BERT")
    return model.to(best_device()).eval(), tokenizer


class Encoder:
    def __init__(self, model: Any, tokenizer: Any, width: int | None = None) -> None:
        self.model = model
        self.width: int = width or model.config.hidden_size
        self.device: torch.device = model.device
        self._tokenizer = tokenizer
        probe = tokenizer("a", return_special_tokens_mask=True)
        ids, special = probe["input_ids"], probe["special_tokens_mask"]
        self._opening = ids[: special.index(0)]
        self._closing = ids[len(ids) - special[::-1].index(0) :]
        # RoBERTa counts two positions that it cannot use.
        positions = getattr(model.config, "max_position_embeddings", WINDOW_TOKENS) - 2
        self._size = min(WINDOW_TOKENS, positions) - len(self._opening + self._closing)

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def words(self, text: str) -> Words:
        found = self._tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True
        )
        return Words(text, found["input_ids"], found["offset_mapping"])

    def passages(self, words: Words) -> list[Passage]:
        return [Passage(words, window) for window in words.windows(self._size)]

    def encode(self, passages: Sequence[Passage]) -> list[Tensor]:
        """For each passage, a row for each word: the mean of its tokens' vectors."""
        rows = [torch.tensor(self._ids(passage)) for passage in passages]
        ids = pad_sequence(rows, batch_first=True, padding_value=self._tokenizer.pad_token_id or 0)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=has_bfloat16(self.device)):
            output = self.model(input_ids=ids.to(self.device), attention_mask=mask.to(self.device))
        states = output[0].float()
        shares = pad_sequence([self._shares(p, ids.shape[1]) for p in passages], batch_first=True)
        pooled = (shares.to(self.device) @ states).unbind()
        return [row[: len(p.window.words)] for row, p in zip(pooled, passages, strict=True)]

    @torch.no_grad()
    def read(self, texts: Sequence[Words]) -> list[Tensor]:
        """For each text of any length, a row for each word."""
        found = [torch.empty(len(words), self.width, dtype=torch.bfloat16) for words in texts]
        passages = [(n, each) for n, words in enumerate(texts) for each in self.passages(words)]
        for batch in batches([passage.tokens for _, passage in passages], _BATCH_TOKENS):
            for index, rows in zip(
                batch, self.encode([passages[n][1] for n in batch]), strict=True
            ):
                number, (_, (words, own)) = passages[index]
                found[number][own.start : own.stop] = rows[own.start - words.start :][: len(own)]
        return found

    def loosen(self) -> list[nn.Parameter]:
        """Leave only the upper layers to train, and return their parameters.

        The vocabulary is most of a multilingual encoder's weights, and little gold cannot improve
        it or the lowest layers.
        """
        stacks = [list(each) for each in self.model.modules() if isinstance(each, nn.ModuleList)]
        layers = max(stacks, key=len) if stacks else [self.model]
        self.model.requires_grad_(False)
        for layer in layers[len(layers) // 3 :]:
            layer.requires_grad_(True)
        return [each for each in self.model.parameters() if each.requires_grad]

    def _ids(self, passage: Passage) -> list[int]:
        words, window = passage
        first = words.firsts[window.words.start]
        inner = words.ids[first : first + min(self._size, passage.tokens)]
        return [*self._opening, *inner, *self._closing]

    def _shares(self, passage: Passage, tokens: int) -> Tensor:
        """Each token's share in each word."""
        words, (window, _) = passage
        bounds = torch.tensor(words.firsts[window.start : window.stop + 1])[:, None]
        places = torch.arange(tokens) - len(self._opening) + bounds[0]
        inside = ((places >= bounds[:-1]) & (places < bounds[1:])).float()
        return inside / inside.sum(1, keepdim=True).clamp(min=1)


def batches(sizes: Sequence[float], budget: int) -> Iterator[list[int]]:
    """The numbers of items of like size, as many as fill `budget` when padded to the longest."""
    batch: list[int] = []
    for number in sorted(range(len(sizes)), key=sizes.__getitem__):
        if batch and (len(batch) + 1) * sizes[number] > budget:
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch
