"""One generated document, which depends on its seed and its index alone."""

from random import Random
from typing import NamedTuple

from doctriage_router.features import NAMES
from doctriage_shared.records import Data
from doctriage_trainer.synth.bills import draw_bill
from doctriage_trainer.synth.formats import FORMATS
from doctriage_trainer.synth.layout import lay_out
from doctriage_trainer.synth.plans import draw_features, plan_for
from doctriage_trainer.synth.senders import senders


class Generated(NamedTuple):
    id: str
    format: str
    file: bytes
    gold: Data
    sender: str
    features: dict[str, bool]


def generate(seed: int, index: int) -> Generated:
    random = Random(f"{seed} {index}")
    sender = random.choice(senders())
    plan = plan_for(sender, draw_features(sender, random))
    # Serials run on from a start of the seed's own, so that no number repeats.
    serial = Random(f"{seed}").randrange(10**6, 9 * 10**6) + index
    bill = draw_bill(sender, plan, serial, random)
    return Generated(
        id=f"{index + 1:05}-{sender.kind_name}-seed{seed}",
        format=sender.format,
        file=FORMATS[sender.format](lay_out(bill, plan), sender.look),
        gold=bill.gold,
        sender=sender.name,
        features={name: plan.features[name] for name in NAMES},
    )
