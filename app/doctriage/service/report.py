"""The study's report, for a live task."""

from doctriage_shared.meter import Meter
from doctriage_shared.store.store import TaskRow
from doctriage_trainer.report import render_report
from doctriage_trainer.study.options import Options, choose_losses
from doctriage_trainer.study.study import run_study
from doctriage_workers.examples import load_gold, teach_ladder
from doctriage_workers.runtime import Runtime


def report_on(
    runtime: Runtime,
    row: TaskRow,
    review_cost: float | None,
    error_cost: float | None,
    progress: Meter,
) -> str:
    options = Options(losses=choose_losses(None, review_cost, error_cost))
    task = runtime.store.task_of(row)
    examples = teach_ladder(runtime, row, load_gold(runtime.store, row)).examples
    results = run_study(task, row.ladder, row.policy, examples, options, meter=progress)
    return render_report(results.study)
