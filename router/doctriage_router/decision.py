"""The router: from what is known about a document to its next step."""

from msgspec.structs import asdict, replace

from doctriage_router import paper
from doctriage_router.evidence import reasons as wording
from doctriage_router.evidence.dossier import Dossier
from doctriage_router.evidence.judgement import Judgement
from doctriage_router.evidence.ladder import LEAST_CHANCE, Climb, Panel
from doctriage_router.evidence.memory import Recall
from doctriage_router.evidence.recollection import Recollection
from doctriage_router.evidence.rules import EMPTY
from doctriage_router.guards import identify
from doctriage_router.model import Model
from doctriage_router.steps import Accept, Extract, Known, Outcome, Review, Step
from doctriage_shared.records import Level, Policy, Reason

_UNTRAINED = Model()
_TOO_FEW = Reason("sample", "the reviews so far do not allow any document to be accepted unseen")
_AUDIT = Reason("audit", "drawn at random, to check the documents that are accepted")
_HOPELESS = Reason("chance", "documents like this one are Hard for every extractor")


def decide(known: Known, model: Model | None, policy: Policy) -> Step:
    by_policy = _by_paper if policy.name == "paper" else _by_evidence
    return by_policy(known, model or _UNTRAINED)


def start_climb(dossier: Dossier, known: Known, model: Model) -> Climb:
    seen = Recollection(dossier, Recall(model.memory, dossier.sketch))
    return Climb(seen, known.ladder, known.features, model.weights, model.outlooks)


def level_of(judgement: Judgement, model: Model) -> Level:
    """Easy is what can be accepted or, until anything can be, what is likely to be right."""
    easy = judgement.p_easy >= (model.threshold or LEAST_CHANCE)
    return "easy" if easy else judgement.level_if_doubted


def first_look_blocks(dossier: Dossier, extractor: str) -> tuple[Reason, ...]:
    """What keeps an answer from being accepted even under the paper's policy."""
    faults = [EMPTY] if dossier.is_blank(extractor) else dossier.inspection(extractor).faults()
    return (*dossier.extractions[extractor].problems, *faults)


def _dossier(known: Known) -> Dossier:
    return Dossier(known.task, known.ladder, known.content, known.extractions)


def _by_paper(known: Known, model: Model) -> Step:
    look = paper.first_look(known, model.classifiers)
    for name in [rung.name for rung in known.ladder] if known.climbs else [look.extractor]:
        if name not in known.extractions:
            return Extract(name)
    data = known.extractions[look.extractor].data
    reasons = first_look_blocks(_dossier(known), look.extractor) + look.reasons
    if look.level is None:
        reasons += (_TOO_FEW,)
    sender, key = identify(known.task, known.content, data)
    outcome = Outcome(
        data=data, level=look.level, p_easy=look.p_easy, reasons=reasons, sender=sender, key=key
    )
    return _conclude(known, outcome, passes=not reasons)


def _by_evidence(known: Known, model: Model) -> Step:
    climb = start_climb(_dossier(known), known, model)
    whole = tuple(rung.name for rung in known.ladder)
    heard: Panel = ()
    for panel in climb.stages:
        if step := _ask(known, climb, panel, doubted=bool(heard)):
            return step
        heard = panel
        if panel == climb.stages[-1] or not _worth_more(climb, heard, model):
            break
    if known.climbs and (step := _ask(known, climb, whole, not _passes(climb, heard, model))):
        return step
    # An audit must show the answer that would have gone out. Otherwise all that is in hand counts.
    if not (known.sampled and _passes(climb, heard, model)):
        heard = tuple(name for name in whole if name in known.extractions)
    passes = _passes(climb, heard, model)
    outcome = _report(known, model, climb, climb.judge(heard), passes)
    return _conclude(known, outcome, passes)


def _ask(known: Known, climb: Climb, panel: Panel, doubted: bool) -> Extract | None:
    for rung in known.ladder:
        if rung.name in panel and rung.name not in known.extractions:
            return Extract(rung.name, climb.examples(rung, doubted))
    return None


def _passes(climb: Climb, panel: Panel, model: Model) -> bool:
    proof = model.certificate if model.accepts else None
    threshold = proof.threshold_at(set(panel) >= set(climb.stages[-1])) if proof else None
    return threshold is not None and climb.chance(panel) >= threshold


def _worth_more(climb: Climb, heard: Panel, model: Model) -> bool:
    """Whether another answer could get the document accepted, or give its reviewer a draft."""
    dossier = climb.seen.dossier
    if model.threshold is None or climb.hopeless or dossier.instruction:
        return all(map(dossier.is_blank, heard))
    return not _passes(climb, heard, model)


def _report(
    known: Known, model: Model, climb: Climb, judgement: Judgement, passes: bool
) -> Outcome:
    reasons = list(wording.corrections(judgement))
    if known.sampled or not passes:
        reasons = wording.reasons(judgement) + reasons
    if climb.hopeless:
        reasons.append(_HOPELESS)
    elif model.threshold is None:
        reasons.append(_TOO_FEW)
    elif not passes and not judgement.blocks:
        reasons += wording.too_unsure(judgement, model.threshold)
    trained = bool(model.memory.precedents)
    sender, key = identify(known.task, known.content, judgement.data)
    return Outcome(
        data=judgement.data,
        level=("hard" if climb.hopeless else level_of(judgement, model)) if trained else None,
        p_easy=judgement.p_easy if trained else None,
        reasons=tuple(reasons),
        doubts=wording.doubts(judgement),
        sender=sender,
        key=key,
    )


def _conclude(known: Known, outcome: Outcome, passes: bool) -> Accept | Review:
    if not passes:
        return Review(**asdict(outcome))
    if known.sampled:
        return Review(**asdict(replace(outcome, reasons=(*outcome.reasons, _AUDIT))), audit=True)
    return Accept(**asdict(outcome))
