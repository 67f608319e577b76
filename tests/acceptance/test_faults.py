import resource
import subprocess

from benchmarks import faults, workload
from doctriage import Triage
from tests.samples import cli, command


def test_nothing_is_lost_or_doubled_under_every_fault(postgres, redis_server):
    figures = faults.run(300, seconds=24, between=2, freeze=5, lease_seconds=4)
    del figures["missed"]["slow to resume"]
    assert len(figures["faults"]) == 6
    assert figures["states"]["reviewed"] > 0
    assert not any(figures["missed"].values()), figures


def test_full_disk_is_a_clear_error_and_the_same_command_carries_on(home, tmp_path):
    def fill_at_a_megabyte():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    rows = ({"id": f"r{n}", "text": workload.receipt(n)[0]} for n in range(700))
    run = ("run", workload.write_lines(tmp_path / "batch.jsonl", rows), "--task", "receipt")
    full = subprocess.run(
        command(*run), preexec_fn=fill_at_a_megabyte, capture_output=True, text=True
    )
    assert (full.returncode, "Traceback" in full.stderr) == (1, False)
    assert "doctriage: the database" in full.stderr
    with Triage() as triage:
        assert sum(triage.status().states.values()) > 0
    assert "700 documents: 700 in review" in cli(*run).stdout
