"""A small sketch of a document's words, for finding the reviewed documents most like it."""

from zlib import crc32

from doctriage_router.evidence.page import words_of

SKETCH_SIZE = 48

_HEAD, _TAIL = 500, 700


def sketch(text: str) -> frozenset[int]:
    """The smallest hashes of the words at the top and the foot, where senders repeat themselves."""
    framing = text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]} {text[-_TAIL:]}"
    hashes = [
        crc32(word.encode()) >> 8
        for word in set(words_of(framing))
        if len(word) > 3 or (len(word) == 3 and not word.isdigit())
    ]
    return frozenset(sorted(hashes)[:SKETCH_SIZE])


def similarity(a: frozenset[int], b: frozenset[int]) -> float:
    return 2 * len(a & b) / (len(a) + len(b) or 1)
