"""A CUSUM over the audits, which notices when accepted documents start to go wrong.

Its level is the evidence, in nats, that the error rate has gone from the limit to twice the limit.
"""

from math import log

from doctriage_shared.records import Policy

AUDIT_HALF_ABOVE = 0.0
AUDIT_ALL_ABOVE = 1.0
STOP_ABOVE = 2.5


def watch(level: float, wrong: bool, policy: Policy) -> float:
    """The level after one more audit. It starts at 0."""
    limit = policy.max_error
    drifted = min(2 * limit, (1 + limit) / 2)
    step = log(drifted / limit) if wrong else log((1 - drifted) / (1 - limit))
    return max(level + step, 0.0)


def audit_share(level: float, policy: Policy) -> float:
    """The share of arriving documents to sample. Suspicion is settled before more get through."""
    if level > AUDIT_ALL_ABOVE:
        return 1.0
    return max(policy.audit, 0.5) if level > AUDIT_HALF_ABOVE else policy.audit


def must_stop(level: float, policy: Policy) -> bool:
    """Whether to stop accepting and calibrate afresh. `paper` has no promise to withdraw."""
    return policy.name == "evidence" and level > STOP_ABOVE
