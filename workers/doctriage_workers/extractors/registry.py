"""Extractors by name. Each is imported only when it is named."""

from collections.abc import Callable

from doctriage_shared.errors import UsageError
from doctriage_shared.settings import Settings
from doctriage_shared.tasks.task import Task
from doctriage_workers.extractors.blank import BlankExtractor
from doctriage_workers.extractors.extractor import Extractor


def _layout(_: str, settings: Settings) -> Extractor:
    from doctriage_workers.extractors.layout.extractor import LayoutExtractor

    return LayoutExtractor()


def _none(_: str, settings: Settings) -> Extractor:
    return BlankExtractor()


def _openai(model: str, settings: Settings) -> Extractor:
    from doctriage_workers.extractors.hosted.extractor import HostedExtractor
    from doctriage_workers.extractors.hosted.openai import OpenAIProvider

    return HostedExtractor(OpenAIProvider(model, settings))


def _gemini(model: str, settings: Settings) -> Extractor:
    from doctriage_workers.extractors.hosted.extractor import HostedExtractor
    from doctriage_workers.extractors.hosted.gemini import GeminiProvider

    return HostedExtractor(GeminiProvider(model.removeprefix("models/"), settings))


def _tagger(folder: str, settings: Settings) -> Extractor:
    from doctriage_workers.extractors.tagger import TaggerExtractor

    return TaggerExtractor(folder)


def _recorded(file: str, settings: Settings) -> Extractor:
    from doctriage_workers.extractors.recorded import RecordedExtractor

    return RecordedExtractor(file)


_MAKERS: dict[str, Callable[[str, Settings], Extractor]] = {
    "layout": _layout,
    "openai:MODEL": _openai,
    "gemini:MODEL": _gemini,
    "tagger:DIR": _tagger,
    "recorded:FILE": _recorded,
    "none": _none,
}


def default_extractor(task: Task) -> str:
    """`layout` fills only records, so spans are left to the reviewers."""
    return "none" if task.spec.spans else "layout"


def make_extractor(name: str, settings: Settings) -> Extractor:
    """Needs no key and no network: the extractor's `check` says what is missing."""
    kind, colon, argument = name.partition(":")
    for form, make in _MAKERS.items():
        if form.partition(":")[:2] == (kind, colon) and bool(argument.strip()) == bool(colon):
            return make(argument.strip(), settings)
    raise UsageError(f"{name!r} is not an extractor: use {', '.join(_MAKERS)}")
