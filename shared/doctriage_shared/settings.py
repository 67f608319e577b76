"""Settings, read from `DOCTRIAGE_*` environment variables."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from doctriage_shared.errors import UsageError

DATABASE_FILE = "doctriage.db"

Seconds = Annotated[float, Meta(gt=0, le=1e6)]
Count = Annotated[int, Meta(ge=1, le=10**6)]


class Settings(Struct, frozen=True):
    """Each is described in docs/settings.md."""

    home: str = ".doctriage"
    database_url: str | None = None
    redis_url: str | None = None
    log_level: Literal["debug", "info", "warning", "error"] | None = None
    concurrency: Count = 8
    calls_per_minute: Annotated[float, Meta(gt=0)] | None = None
    lease_seconds: Seconds = 15
    grace_seconds: Annotated[float, Meta(ge=0, le=1e6)] = 8
    claim_seconds: Seconds = 900
    train_seconds: Annotated[float, Meta(ge=0)] = 60
    read_seconds: Seconds = 120
    call_seconds: Seconds = 180
    max_attempts: Count = 3
    max_output_tokens: Count = 16_000
    prices: str = ""
    retention_days: Annotated[float, Meta(gt=0)] | None = None

    @classmethod
    def from_environment(cls, **given: Any) -> "Settings":
        """The environment's settings, with any `given` in their place. "" asks for the default."""
        values = {
            name: value
            for name in cls.__struct_fields__
            if (value := os.environ.get(f"DOCTRIAGE_{name.upper()}"))
        }
        if "log_level" in values:
            values["log_level"] = values["log_level"].lower()
        values |= {name: value for name, value in given.items() if value is not None}
        if unknown := values.keys() - set(cls.__struct_fields__):
            raise UsageError(f"there is no setting {', '.join(sorted(unknown))}")
        try:
            settings = msgspec.convert(
                {k: v for k, v in values.items() if v != ""}, cls, strict=False
            )
        except msgspec.ValidationError as error:
            problem, _, name = str(error).rpartition(" - at `$.")
            raise UsageError(f"DOCTRIAGE_{name.rstrip('`').upper()}: {problem}") from None
        settings.price_of("")  # A slip in the prices is told before any work starts.
        return settings

    @property
    def home_path(self) -> Path:
        return Path(self.home).expanduser()

    def price_of(self, extractor: str) -> tuple[float, float] | None:
        """What a million input tokens and a million output tokens cost, if the user said."""
        for entry in filter(None, map(str.strip, self.prices.split(","))):
            name, _, price = entry.rpartition("=")
            try:
                price_in, price_out = map(float, price.split("/"))
            except ValueError:
                raise UsageError(
                    f'DOCTRIAGE_PRICES: "{entry}" should look like openai:MODEL=0.15/0.60'
                ) from None
            if name.strip() == extractor:
                return price_in, price_out
        return None
