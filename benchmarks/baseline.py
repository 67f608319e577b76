"""The usual stack, for `speed.py` to be measured against.

Celery on Redis, one task for each stage and document, acknowledged late; each stage committed to
the same kind of database with the same durability; pdfplumber; a scikit-learn classifier. It
finds its features with doctriage's labeller, and gathers no evidence, which spares it work.
"""

import hashlib
import io
import json
import os
from functools import cache

from celery import Celery
from sqlalchemy import (
    JSON,
    Column,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    create_engine,
    event,
    func,
    select,
)

from doctriage_router.features import label as find_features
from doctriage_shared.content import Content

metadata = MetaData()
documents = Table(
    "documents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("digest", String(64), unique=True),
    Column("name", Text),
    Column("state", String(16), index=True),
    Column("original", LargeBinary),
    Column("text", Text),
    Column("words", JSON),
    Column("features", JSON),
    Column("data", JSON),
)
history = Table(
    "history",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("document_id", Integer, index=True),
    Column("event", JSON),
)
DECIDED = select(func.count()).where(documents.c.state.in_(["accepted", "review"]))

app = Celery("baseline", broker=os.environ.get("BASELINE_REDIS_URL"))
app.conf.update(task_acks_late=True, task_ignore_result=True, worker_hijack_root_logger=False)


@cache
def engine(url=None):
    url = url or os.environ["BASELINE_DATABASE_URL"]
    if not url.startswith("sqlite"):
        return create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    made = create_engine(url, connect_args={"timeout": 60})

    @event.listens_for(made, "connect")
    def durable(connection, _):
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=FULL")

    return made


@cache
def answers():
    with open(os.environ["BASELINE_ANSWERS"]) as file:  # noqa: PTH123
        return {row["id"]: row["data"] for row in map(json.loads, file)}


@cache
def classifier():
    import numpy as np
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    features = np.random.default_rng(0).integers(0, 2, (200, 11))
    pipeline = make_pipeline(StandardScaler(with_mean=False), LogisticRegression())
    return pipeline.fit(features, features.sum(axis=1) < 6)


def enqueue(url, files):
    """Stores a batch in one transaction, then sends a message for each document."""
    rows = [
        {"digest": hashlib.sha256(data).hexdigest(), "name": name, "original": data, "state": "new"}
        for name, data in files
    ]
    with engine(url).begin() as connection:
        ids = connection.execute(documents.insert().returning(documents.c.id), rows).scalars().all()
    with app.producer_or_acquire() as producer:
        for document_id in ids:
            label.apply_async((document_id,), producer=producer)


def count(url, statement):
    with engine(url).connect() as connection:
        return connection.execute(statement).scalar_one()


def load(document_id, *columns):
    with engine().connect() as connection:
        return connection.execute(select(*columns).where(documents.c.id == document_id)).one()


def save(document_id, **values):
    with engine().begin() as connection:
        connection.execute(documents.update().where(documents.c.id == document_id), values)
        connection.execute(history.insert(), {"document_id": document_id, "event": values["state"]})


@app.task
def label(document_id):
    (original,) = load(document_id, documents.c.original)
    if original.startswith(b"%PDF"):
        import pdfplumber

        with pdfplumber.open(io.BytesIO(original)) as pdf:
            words = [word for page in pdf.pages for word in page.extract_words()]
            text = "\n".join(page.extract_text() for page in pdf.pages)
    else:
        words, text = [], original.decode()
    features = [feature.present for feature in find_features(Content(text)).values()]
    save(document_id, state="labelled", text=text, words=words, features=features)
    route.delay(document_id)


@app.task
def route(document_id):
    features, data = load(document_id, documents.c.features, documents.c.data)
    easy = classifier().predict([features])[0]
    if data is None:
        save(document_id, state="routed")
        extract.delay(document_id)
    else:
        save(document_id, state="accepted" if easy else "review")


@app.task
def extract(document_id):
    name, _ = load(document_id, documents.c.name, documents.c.text)
    save(document_id, state="extracted", data=answers().get(name, {}))
    route.delay(document_id)
