"""What calls cost, and the cap on what one run may newly spend."""

import threading
from collections.abc import Callable

from doctriage_shared.errors import Blocked, UsageError
from doctriage_shared.settings import Settings
from doctriage_workers.extractors.extractor import Call


class Budget:
    """Threads may share it. Calls in flight when the cap is reached still finish."""

    def __init__(self, settings: Settings, cap: float | None) -> None:
        self._settings = settings
        self._cap = cap
        self._spent = 0.0
        self._lock = threading.Lock()

    def cost_of(self, extractor: str, answer: Call) -> float:
        price_in, price_out = self._settings.price_of(extractor) or (0.0, 0.0)
        return (answer.tokens_in * price_in + answer.tokens_out * price_out) / 1e6

    def spend(self, extractor: str, call: Callable[[], Call]) -> Call:
        # Looking the price up first also keeps a mistyped one from being found after paying.
        if self._settings.price_of(extractor) is None and self._cap is not None:
            raise UsageError(f"--max-spend needs a price: set DOCTRIAGE_PRICES={extractor}=IN/OUT")
        if self._cap is not None and not self._spent < self._cap:
            raise Blocked(
                f"this run has spent its cap of {self._cap:g}. Run it again to spend as much "
                "more: the answers so far are kept"
            )
        answer = call()
        with self._lock:
            self._spent += self.cost_of(extractor, answer)
        return answer
