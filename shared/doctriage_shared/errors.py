"""Errors named by cause. Each message says what was wrong, where, and what to do."""

from doctriage_shared.records import Reason


class DoctriageError(Exception):
    """An error whose message is meant for the user."""


class UsageError(DoctriageError):
    """The request itself is wrong: a bad option, task, path or answer."""


class NotFound(UsageError):
    """No task, document or claim has that name."""


class BadAnswer(UsageError):
    """A person's answer does not fit the task."""

    def __init__(self, problems: tuple[Reason, ...]) -> None:
        more = f"; and {len(problems) - 5} more" if len(problems) > 5 else ""
        super().__init__("; ".join(problem.text for problem in problems[:5]) + more)
        self.problems = problems


class Conflict(DoctriageError):
    """Someone else changed the document first, or the claim has ended."""


class Unreadable(DoctriageError):
    """A file cannot be turned into text. Its document fails with this cause."""


class Outage(DoctriageError):
    """The provider is rate-limiting or down. Waiting spends no attempt."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Blocked(DoctriageError):
    """No call can succeed until the user acts: a wrong key, an unknown model, a spending cap."""


class CallFailed(DoctriageError):
    """A call for this one document failed. It may have been paid for, so it spends an attempt."""


class StoreUnavailable(DoctriageError):
    """The database is down, full or damaged. What it had acknowledged is not affected."""
