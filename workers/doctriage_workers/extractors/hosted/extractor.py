"""A document through a hosted model: asked whole or in parts, within a bounded number of calls."""

import hashlib
import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from doctriage_shared.errors import Unreadable
from doctriage_shared.records import Reason, Rung
from doctriage_shared.tasks.task import Task
from doctriage_workers.extractors.extractor import Call, Extractor, Job, Reply
from doctriage_workers.extractors.hosted import ahead, faults, prompt
from doctriage_workers.extractors.hosted.form import Form, read_back
from doctriage_workers.extractors.hosted.joining import Joiner
from doctriage_workers.extractors.hosted.parts import Cutter, Part
from doctriage_workers.extractors.hosted.provider import Provider, Request, Turn
from doctriage_workers.extractors.replies import parse_reply

MAX_PARTS = 500
MAX_HALVINGS = 5
MAX_FAILED_PARTS = 3
CALLS_A_PART = 4
SPARE_CALLS = 40


class HostedExtractor(Extractor):
    def __init__(self, provider: Provider[Any]) -> None:
        self._provider = provider
        self.rung = Rung(
            provider.name,
            prompt.VERSION,
            paid=True,
            hosted=True,
            takes_examples=True,
            server=provider.host,
        )

    def check(self, task: Task) -> None:
        self._provider.check()

    def extract(self, job: Job) -> Reply:
        return _Interview(self._provider, job).run()


class _Interview:
    """The calls for one document.

    Each request follows from the replies before it alone, so a document that is taken up again
    after an outage repeats the same requests, and `job.pay` answers those for nothing.
    """

    def __init__(self, provider: Provider[Any], job: Job) -> None:
        self._provider = provider
        self._job = job
        self._form = Form(job.task)
        self._instructions = prompt.instructions(job.task, self._form)
        # The other half is left for thinking, and for rows that are longer than expected.
        tokens = provider.settings.max_output_tokens / 2 if self._form.has_tables else None
        self._cutter = Cutter(job.content, tokens)
        self._examples = tuple(prompt.example_turns(job, self._form))
        self._schema: dict[str, Any] | None = self._form.schema
        self._sends_images = True
        self._too_many_chars = math.inf
        self._calls = self._failed_parts = 0
        self._joiner = Joiner(self._form.root)
        self._problems: list[Reason] = []
        self._last_text = ""
        self._early = ahead.Early()
        self._at_once = 1

    def run(self) -> Reply:
        waiting = self._cutter.plan()[::-1]
        if len(waiting) > MAX_PARTS:
            text = f"the document needs {len(waiting):,} calls, over the limit of {MAX_PARTS}"
            return Reply({}, (Reason(faults.TOO_LONG.code, f"{text}: split the file"),))
        max_calls = CALLS_A_PART * len(waiting) + SPARE_CALLS
        try:
            while waiting and self._calls < max_calls and self._failed_parts < MAX_FAILED_PARTS:
                self._ask_ahead(waiting[-self._at_once :][::-1])
                if not self._takes_early_answer(part := waiting.pop()):
                    waiting += self._work_on(part)[::-1]
        finally:
            self._early.finish()
        if waiting:
            self._problems.append(Reason("incomplete", "the end of the document was not extracted"))
        return Reply(self._joiner.data or {}, (*self._problems, *self._joiner.problems))

    def _ask_ahead(self, parts: list[Part]) -> None:
        for part in parts if len(parts) > 1 else ():
            text = self._cutter.text(part)
            if part not in self._early.calls and len(text) < self._too_many_chars:
                self._early.start(part, self._payment(self._turn(part, text, None)))

    def _takes_early_answer(self, part: Part) -> bool:
        """After one that is of no use, no more parts are asked ahead, so few calls are wasted."""
        if part not in self._early.calls:
            return False
        call, text = self._early.calls.pop(part).result(), self._cutter.text(part)
        data, problems, _ = self._read(call)
        joined, before = self._joiner.data, self._last_text
        if not problems and ahead.follows_on(self._form.root, joined, data, before, text):
            self._join(part, text, data)
            return True
        if self._overflows(call):
            self._too_many_chars = min(self._too_many_chars, 0.8 * len(text))
        self._at_once = 1
        return False

    def _work_on(self, part: Part) -> list[Part]:
        """Take the part's answer, or return what to ask in its place."""
        text = self._cutter.text(part)
        # Once a part has failed the document goes to review, and is not worth more splitting.
        can_split = part.depth < MAX_HALVINGS and not self._failed_parts
        halves = self._cutter.halves(part) if can_split else []
        if halves and len(text) >= self._too_many_chars:
            return halves
        turn = self._turn(part, text, self._joiner.last_rows())
        call = self._payment(turn)()
        if self._gives_up_extra(call.fault, turn):
            return [part]
        if halves and self._overflows(call):
            self._too_many_chars = min(self._too_many_chars, 0.8 * len(text))
            return halves
        data, problems, _ = self._read(call)
        self._failed_parts += bool(problems)
        self._problems += problems
        if part == self._cutter.whole:
            self._joiner.data = data
        else:
            if not (part.first or problems) and ahead.can_go_ahead(self._form.root, data, text):
                self._at_once = min(self._provider.settings.concurrency, ahead.MOST_AT_ONCE)
            self._join(part, text, data)
        return []

    def _join(self, part: Part, text: str, data: Any) -> None:
        self._joiner.add(data, text, self._cutter.outline.headings_before(part.first))
        self._last_text = text

    def _overflows(self, call: Call) -> bool:
        is_cut_table = call.fault == faults.CUT_OFF and self._form.has_tables
        return is_cut_table or call.fault == faults.TOO_LONG

    def _turn(self, part: Part, text: str, last_rows: Any) -> Turn:
        images: tuple[bytes, ...] = ()
        if self._sends_images and (pages := self._cutter.poor_pages(part)):
            with suppress(Unreadable):
                images = tuple(self._job.images(pages))
        if part == self._cutter.whole:
            return prompt.whole_turn(text, images)
        headings = self._cutter.outline.headings_before(part.first)
        return prompt.part_turn(text, images, headings, last_rows)

    def _payment(self, turn: Turn) -> Callable[[], Call]:
        provider = self._provider
        request = Request(self._instructions, (*self._examples, turn), self._schema)
        shaping = (provider.name, provider.url, provider.settings.max_output_tokens, request)
        key = hashlib.sha256(msgspec.msgpack.encode(shaping)).hexdigest()
        self._calls += 1
        return partial(self._job.pay, key, partial(provider.call, request))

    def _gives_up_extra(self, fault: Reason | None, turn: Turn) -> bool:
        """Drop what the provider turned down, if the question can be asked without it."""
        if fault == faults.IMAGES_REJECTED and turn.images:
            self._sends_images = False
        elif fault == faults.SCHEMA_REJECTED and self._schema:
            self._schema = None
        elif fault == faults.TOO_LONG and self._examples:
            self._examples = ()
        else:
            return False
        return True

    def _read(self, call: Call) -> Reply:
        """What parses of a faulty answer still makes a draft."""
        reply = parse_reply(call.text)
        problems = (call.fault,) if call.fault else reply.problems
        return Reply(read_back(self._form.root, reply.data), problems)
