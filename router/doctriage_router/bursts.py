"""Documents from one sender fail together, so each sender has a limit on what goes unseen.

The limit starts small, which costs a one-off sender nothing, and multiplies with each review that
finds the sender's draft right, which costs a regular sender a few reviews in all.
"""

from doctriage_router.certificate import Certificate
from doctriage_shared.records import Policy, Reason, Standing

MOST_ON_TRUST = 3
GROWTH = 5.0
LONGEST_LEAD = 20
FAILING_LEAD = -2
"""A sender's lead is its drafts found right, less those found wrong."""


def hold(
    standing: Standing, p_easy: float, policy: Policy, certificate: Certificate | None = None
) -> Reason | None:
    """Why a document that could be accepted must be reviewed on its sender's account, if so."""
    lead = standing.right - standing.wrong
    if lead <= FAILING_LEAD:
        reviewed = standing.right + standing.wrong
        return Reason(
            "sender_failing",
            f"{standing.wrong} of {reviewed} reviewed documents from this sender needed correcting",
        )
    if not standing.right and certificate and not certificate.covers_new_senders:
        return Reason(
            "sender_unfamiliar",
            "no draft from this sender has been confirmed yet, and the sample comes from too few "
            "senders to speak for a new one",
        )
    if standing.accepted >= _on_trust(p_easy, policy) * GROWTH ** min(lead, LONGEST_LEAD):
        return Reason(
            "sender_check",
            f"a spot check of this sender, after {standing.accepted} accepted unseen",
        )
    return None


def _on_trust(p_easy: float, policy: Policy) -> int:
    """How many may go unseen before any review: more when a joint failure is less likely."""
    doubt = max(1 - p_easy, policy.max_error / (MOST_ON_TRUST + 0.5))
    return max(int(policy.max_error / doubt), 1)
