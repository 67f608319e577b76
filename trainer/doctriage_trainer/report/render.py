"""The templates, filled in. Everything is escaped, and the page loads nothing."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from doctriage_trainer.report import charts, findings, wording
from doctriage_trainer.study.feature_sets import BINARY, RARE, TOO_CORRELATED
from doctriage_trainer.study.options import LEVELS
from doctriage_trainer.study.study import Study


def render_report(study: Study) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": wording.percent,
        "decimal": wording.decimal,
        "per_thousand": wording.per_thousand,
        "feature_phrase": wording.feature_phrase,
        "documents": wording.documents,
        "shown": wording.shown,
        "whole": "{:,.0f}".format,
    }
    environment.globals |= {
        "LEVELS": LEVELS,
        "BINARY": BINARY,
        "RARE": RARE,
        "TOO_CORRELATED": TOO_CORRELATED,
    }
    names = wording.short_names([extractor.name for extractor in study.extractors])
    return environment.get_template("report.html").render(
        study=study,
        chosen=study.policies[study.policy.name],
        names=names,
        headline=findings.headline(study),
        findings=findings.findings(study, names),
        ways=findings.ways(study, names),
        charts=charts,
    )
