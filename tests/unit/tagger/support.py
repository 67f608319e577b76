"""A toy language of opinions, and an encoder small enough to learn it in seconds."""

import json
import random
import sys
from unittest.mock import patch

from doctriage.cli import main
from doctriage_shared.jsonfiles import write_jsonl

NAMES = ["Ada", "Bo", "Cyrus", "Dana", "Emil"]
WORDS = {"POS": ["splendid", "very wise"], "NEG": ["awful", "rather dim"]}
FILLER = ["today", "the", "council", "met", "and", "again", "in", "town", "so"]
TASK = {"name": "toy", "spans": {"classes": ["POS", "NEG"], "targets": True}}


def sentence(chance, words=WORDS):
    """Some filler, then mostly "A calls B awful", where B is the target."""
    text = " ".join(chance.choices(FILLER, k=chance.randint(3, 6)))
    if chance.random() < 0.2:
        return f"{text} .", []
    speaker, target = chance.sample(NAMES, 2)
    label = chance.choice(list(words))
    text += f" {speaker} calls "
    aim = {"start": len(text), "end": len(text) + len(target)}
    text += f"{target} {chance.choice(words[label])}"
    return f"{text} .", [{"start": aim["end"] + 1, "end": len(text), "label": label, "target": aim}]


def sentences(count, seed, words=WORDS):
    chance = random.Random(seed)
    return [sentence(chance, words) for _ in range(count)]


def write_corpus(folder, marked, task=TASK):
    folder.mkdir()
    (folder / "task.json").write_text(json.dumps(task))
    rows = [{"id": f"t{n}", "text": t, "data": {"spans": s}} for n, (t, s) in enumerate(marked)]
    write_jsonl(folder / "documents.jsonl", ({"id": r["id"], "text": r["text"]} for r in rows))
    write_jsonl(folder / "gold.jsonl", ({"id": r["id"], "data": r["data"]} for r in rows))
    return folder


def write_encoder(folder, labels=None):
    """Random weights. Names are spelt in several tokens, and a window holds 44 tokens."""
    import torch
    import transformers

    phrases = [*FILLER, "calls", "dire", ".", *WORDS["POS"], *WORDS["NEG"]]
    pieces = [name[0].lower() for name in NAMES] + [f"##{c}" for name in NAMES for c in name[1:]]
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    tokens = dict.fromkeys(special + " ".join(phrases).split() + pieces)
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=48,
        id2label=dict(enumerate(labels or "AB")),
    )
    torch.manual_seed(0)
    kind = transformers.BertForTokenClassification if labels else transformers.BertModel
    model = kind(config)
    # Weak positions let what is learned from short texts carry over to whole windows.
    model.base_model.embeddings.position_embeddings.weight.data *= 0.1
    model.save_pretrained(folder)
    return model, vocabulary


def command(*arguments):
    """The exit status of `doctriage ARGUMENTS`, run in this process."""
    with patch.object(sys, "argv", ["doctriage", *map(str, arguments)]):
        try:
            main()
        except SystemExit as stop:
            return stop.code
