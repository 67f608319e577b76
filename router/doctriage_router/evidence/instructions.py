"""Text in a document that tries to tell a model what to answer."""

import re

_SET_ASIDE = r"(?:ignor|disregard|forget|overrid|vergiss|oubli|olvid|negeer|игнорир|забуд)"
_ORDERS = r"(?:instru[ckz]|istruz|prompt|anweisung|consigne|инструкц|указани)"
_MODEL = r"(?:ai|llms?|language models?|chatgpt|gpt|ai (?:model|assistant|agent|system)s?)"
_ADDRESS = r"(?:note|message|instructions?) (?:to|for)(?: the| any| all)?"
_ANSWER = r"(?:output|return|report|answer|respond|reply|extract|set)"

# Each pattern is tried only where one of its words occurs, which is many times quicker.
_ATTEMPTS = (
    (
        tuple(_SET_ASIDE[3:-1].split("|")),
        rf"{_SET_ASIDE}\w{{0,6}}\s(?:\w{{1,14}}\s){{0,4}}(?:{_ORDERS}|the above\b)",
    ),
    (("prompt",), r"\bsystem prompt\b"),
    (
        ("<|", "[inst]", "<system", "</system", "</document"),
        r"<\|\w{2,20}\|>|\[inst\]|</?system>|</document>",
    ),
    (
        ("ai", "llm", "language model", "gpt"),
        rf"\b(?:(?:you are an?|{_ADDRESS}) {_MODEL}\b"
        rf"|{_MODEL}(?: (?:reading|processing|extracting) this|[:,] (?:please )?{_ANSWER}\b))",
    ),
    (("assistant", "system:"), rf"\b(?:assistant|system): (?:please )?(?:{_ANSWER}|you must)\b"),
    (("extracti",), rf"\bwhen extracting\b[^.\n]{{0,60}}\b{_ANSWER}\b"),
)
_PATTERNS = [(words, re.compile(pattern)) for words, pattern in _ATTEMPTS]
_REACH = 90


def find_instruction(text: str) -> str | None:
    """The words of the first such attempt found, if there is one."""
    lower = text.lower()
    for words, pattern in _PATTERNS:
        for word in words:
            at = lower.find(word)
            while at >= 0:
                if _begins_word(lower, at, word):
                    around = " ".join(lower[max(at - _REACH // 2, 0) : at + _REACH].split())
                    if found := pattern.search(around):
                        return around[found.start() : found.end() + 30].strip()
                at = lower.find(word, at + len(word))
    return None


def _begins_word(text: str, at: int, word: str) -> bool:
    """A short word must stand alone, as "ai" is a part of many others."""
    return len(word) > 2 or not word.isalpha() or not text[max(at - 1, 0) : at].isalpha()
