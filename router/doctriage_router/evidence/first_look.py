"""What can be foreseen of an extractor's answer before asking for it."""

from msgspec import Struct

from doctriage_router.evidence.recollection import Recollection
from doctriage_router.evidence.signs import Signs
from doctriage_router.evidence.weights import weigh
from doctriage_router.paper import sigmoid
from doctriage_shared.records import Features


class Outlook(Struct, frozen=True):
    """Weights for one extractor's answer being Easy, and for its being Hard."""

    easy: Signs
    hard: Signs

    def chances(self, signs: Signs) -> tuple[float, float]:
        return sigmoid(weigh(signs, self.easy)), sigmoid(weigh(signs, self.hard))


def look_signs(extractor: str, features: Features, seen: Recollection) -> Signs:
    """The page's features, and how the extractor did on the most similar documents."""
    recall, poor = seen.recall, seen.dossier.page.poor
    signs = {"any": 1.0, "unfamiliar": 1 - recall.familiarity, "poor_page": float(poor)}
    for name, feature in features.items():
        signs[name] = (feature.present + feature.grade) / 2
    for weight, precedent in recall.alike:
        if level := precedent.levels.get(extractor):
            signs[f"was {level}"] = signs.get(f"was {level}", 0.0) + weight
    return signs
