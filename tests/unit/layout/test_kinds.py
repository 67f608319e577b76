import pytest

from tests.unit.layout.kinds import read_kinds
from tests.unit.layout.samples import extract


@pytest.mark.parametrize("kind", read_kinds(), ids=lambda kind: kind.name)
def test_a_users_own_schema_is_filled_without_gold(kind):
    assert extract(kind.task, kind.content).data == kind.gold
