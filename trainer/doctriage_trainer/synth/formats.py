"""How blocks become the bytes of each format."""

from collections.abc import Callable

from doctriage_trainer.synth.printed import as_pdf
from doctriage_trainer.synth.sheet import Block, Look
from doctriage_trainer.synth.typed import as_markdown, as_text

FORMATS: dict[str, Callable[[list[Block], Look], bytes]] = {
    ".pdf": as_pdf,
    ".txt": as_text,
    ".md": as_markdown,
}
