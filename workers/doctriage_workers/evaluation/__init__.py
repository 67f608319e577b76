"""`evaluate`: a corpus through readers and extractors, and then the trainer's study."""

from doctriage_workers.evaluation.run import Evaluation, Request, evaluate

__all__ = ["Evaluation", "Request", "evaluate"]
