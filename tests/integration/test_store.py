from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from doctriage import DoctriageError, Source, Triage, UsageError
from doctriage_shared.chunks import chunks
from doctriage_shared.settings import Settings
from doctriage_shared.store import web_tables  # noqa: F401
from doctriage_shared.store.store import Store
from doctriage_shared.store.tables import metadata
from doctriage_workers import erasure
from tests.integration.leasing import work_off
from tests.samples import TASK, gold, number_of, review_all, sources


def test_migrations_build_the_declared_tables(database, triage):
    with triage.runtime.store.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_store_from_a_newer_version_is_refused(triage):
    with triage.runtime.store.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UsageError, match="newer doctriage"):
        Triage()


def test_clients_that_start_together_migrate_once(database):
    def open_store(_):
        with closing(Store(Settings.from_environment())) as store:
            return store.rows()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(open_store, range(4))) == [[]] * 4


def test_same_bytes_are_one_document_with_every_name(database, triage):
    twins = [Source.of_text(name, "Total: 5") for name in ("a", "b", "a")]
    first = triage.run(twins, TASK)
    again = triage.enqueue([Source.of_text("c", "Total: 5")])
    assert [each.new for each in (*first.documents, *again)] == [True, False, False, False]
    assert [result.names for result in triage.export(all=True)] == [["a", "b", "c"]]
    assert sum(triage.status().states.values()) == 1


def test_same_bytes_for_another_task_are_another_document(triage):
    ids = {triage.enqueue(sources([1]), task)[0].id for task in (TASK, "invoice")}
    assert len(ids) == 2
    with pytest.raises(UsageError, match="several tasks"):
        triage.export()


def test_awkward_text_is_stored_as_it_is(database, triage):
    name = "'; DROP TABLE documents; --\0\udcff"
    triage.run([Source.of_text(name, "Seller: a\0b \U0001f600")], TASK)
    claim = triage.claim()
    assert claim.text == "Seller: a\0b \U0001f600"
    triage.submit(claim.claim, {"seller": "%s :name \U0001f600"})
    assert next(triage.export()).data["seller"] == "%s :name \U0001f600"


def test_backup_opens_as_a_home(database, triage, tmp_path):
    triage.run(sources(range(5)), TASK)
    claim = triage.claim()
    triage.submit(claim.claim, gold(number_of(claim.text)))
    (tmp_path / "restored").mkdir()
    triage.back_up(tmp_path / "restored" / "doctriage.db")
    with Triage(tmp_path / "restored", database_url="") as restored:
        assert list(restored.export(all=True)) == list(triage.export(all=True))
        assert review_all(restored) == 4
    with pytest.raises(UsageError, match="exists"):
        triage.back_up(tmp_path / "restored" / "doctriage.db")


def test_moved_store_carries_on_in_postgresql_and_not_at_home(triage, postgres, tmp_path):
    triage.run(sources(range(5)), TASK)
    review_all(triage)
    triage.train()
    url = postgres.new_database()
    triage.move(url)
    with Triage(database_url=url) as moved:
        assert list(moved.export()) == list(triage.export())
        assert moved.run(sources(range(8))).states["review"] == 3
    with pytest.raises(DoctriageError, match="has moved"):
        triage.enqueue(sources([20]))
    with pytest.raises(UsageError, match="not empty"):
        triage.move(url)
    (tmp_path / "restored").mkdir()
    triage.back_up(tmp_path / "restored" / "doctriage.db")
    with Triage(tmp_path / "restored") as restored:
        assert restored.run(sources([20])).ok


def test_unreachable_database_is_one_message_without_its_password(home):
    from tests.servers import free_port

    with pytest.raises(DoctriageError, match="failed") as raised:
        Triage(database_url=f"postgresql://user:hunter2@127.0.0.1:{free_port()}/none")
    assert "hunter2" not in str(raised.value)


def test_deleted_document_leaves_nothing_on_disk(triage, home):
    triage.run(sources(range(4)), TASK | {"sender": "seller"})
    review_all(triage)
    triage.train()
    triage.delete("d2")
    triage.train()
    stored = b"".join(file.read_bytes().lower() for file in home.iterdir())
    assert gold(1)["seller"].split()[0].lower().encode() in stored
    assert gold(2)["seller"].split()[0].lower().encode() not in stored
    assert triage.status().states["reviewed"] == 3


def test_retention_erases_only_what_is_older(database, triage):
    triage.run(sources(range(3)), TASK)
    with triage.runtime.store.write() as connection:
        connection.execute(text("UPDATE documents SET at = at - 31 * 86400 WHERE name = 'd1'"))
    with Triage(retention_days=30) as keeping:
        erasure.erase_expired(keeping.runtime)
    assert sorted(result.names[0] for result in triage.export(all=True)) == ["d0", "d2"]


@pytest.mark.parametrize("cleaner", ["delete", "worker", "backup"])
def test_no_stray_copy_of_many_erased_documents_stays(triage, home, monkeypatch, cleaner):
    monkeypatch.setattr(erasure, "REWRITE_SECONDS", 0)
    if cleaner != "delete":
        monkeypatch.setattr(erasure, "REWRITTEN_AT_ONCE", 0)
    triage.enqueue(sources(range(200)), TASK)
    work_off(triage)
    for numbers in chunks((n for n in range(200) if n % 4), 10):
        erasure.erase(triage.runtime.store, 1, [number + 1 for number in numbers])
    files = list(home.iterdir())
    if cleaner == "worker":
        erasure.finish_scrubbing(triage.runtime)
    if cleaner == "backup":
        triage.back_up(home / "backup.db")
        files = [home / "backup.db"]
    stored = b"".join(file.read_bytes() for file in files)
    found = {n for n in range(200) if gold(n)["seller"].encode() in stored}
    assert found == set(range(0, 200, 4))
