"""Candidate targets from a named-entity model."""

from transformers import AutoModelForTokenClassification

from doctriage_shared.errors import UsageError
from doctriage_shared.spans.span import Fragment
from doctriage_trainer.spans.encoder import Encoder, load_pretrained


class NameFinder:
    def __init__(self, name: str) -> None:
        model, tokenizer = load_pretrained(AutoModelForTokenClassification, name)
        self._labels: dict[int, str] = model.config.id2label
        if "O" not in self._labels.values():
            raise UsageError(f"{name} is not a named-entity model: it has no label O")
        self._encoder = Encoder(model, tokenizer, len(self._labels))

    def find(self, text: str) -> list[Fragment]:
        words = self._encoder.words(text)
        labels = self._encoder.read([words])[0].argmax(1).tolist()
        names: list[range] = []
        previous = "O"
        for word, number in enumerate(labels):
            place, _, kind = self._labels[number].rpartition("-")
            if kind != "O" and kind == previous and place not in ("B", "S", "U"):
                names[-1] = range(names[-1].start, word + 1)
            elif kind != "O":
                names.append(range(word, word + 1))
            previous = kind
        return list(map(words.covering, names))
