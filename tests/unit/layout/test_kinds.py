import pytest

from tests.unit.layout.kinds import KINDS, read_kinds
from tests.unit.layout.samples import extract


@pytest.mark.parametrize("kind", read_kinds(), ids=lambda kind: kind.name)
def test_a_users_own_schema_is_filled_without_gold(kind):
    assert extract(kind.task, kind.content).data == kind.gold


@pytest.mark.parametrize(
    "kind", read_kinds(KINDS.with_name("harder_kinds.txt")), ids=lambda kind: kind.name
)
def test_a_harder_kind_is_partly_read_and_a_short_table_is_reported(kind):
    answer = extract(kind.task, kind.content)
    assert kind.task.score(answer.data, kind.gold).value > 0.3
    short = {name for name in kind.task.tables if len(answer.data[name]) < len(kind.gold[name])}
    assert short <= {each.path[0] for each in answer.problems if each.code == "incomplete"}
