"""Documents: sending them in, finding them, and looking at one."""

from typing import Annotated, TypeAlias

from litestar import Response, delete, get, post
from litestar.datastructures import UploadFile
from litestar.params import FromPath, FromQuery, JSONBody, MultipartBody
from litestar.response import Stream
from msgspec import Meta, Struct
from msgspec.structs import astuple

from doctriage.service.blind import blinded
from doctriage.service.features import Labelled
from doctriage.service.history import History
from doctriage.service.remote import known_task, uploaded, within_limits
from doctriage.service.search import Listing, search
from doctriage.service.summary import Queued, Summary
from doctriage.service.viewing import View
from doctriage.web.call import MAX_UPLOAD_BYTES, Call
from doctriage.web.downloads import DOWNLOAD, download
from doctriage_shared.sources import Source

Word: TypeAlias = tuple[int, int, float, float, float, float]

_HOW_TO_UPLOAD = "send multipart/form-data, with each file as a part named `file`"


class Upload(Struct):
    """One part named `file` for each file."""

    file: list[UploadFile]

    def sources(self) -> list[Source]:
        return uploaded((part.filename, part.file) for part in self.file)


class Text(Struct):
    id: str | int
    text: str


class Texts(Struct, forbid_unknown_fields=True):
    documents: Annotated[list[Text], Meta(min_length=1)]


class Enqueued(Struct):
    task: str
    documents: list[Queued]


@post(
    "/documents",
    role="submit",
    status_code=202,
    request_max_body_size=MAX_UPLOAD_BYTES,
    hint=_HOW_TO_UPLOAD,
    sync_to_thread=True,
)
def enqueue_files(
    request: Call,
    data: MultipartBody[Upload],
    task: FromQuery[str | None] = None,
    urgent: FromQuery[bool] = False,
) -> Enqueued:
    """Store files for the workers. Once this answers, they cannot be lost."""
    return _enqueue(request, data.sources(), task, urgent)


@post("/texts", role="submit", status_code=202, sync_to_thread=True)
def enqueue_texts(
    request: Call,
    data: JSONBody[Texts],
    task: FromQuery[str | None] = None,
    urgent: FromQuery[bool] = False,
) -> Enqueued:
    """The same for texts, each named by its `id`."""
    sources = within_limits(Source.of_text(str(each.id), each.text) for each in data.documents)
    return _enqueue(request, sources, task, urgent)


def _enqueue(request: Call, sources: list[Source], task: str | None, urgent: bool) -> Enqueued:
    name = known_task(request.store, task)
    return Enqueued(name, request.triage.enqueue(sources, name, urgent=urgent))


@post(
    "/features",
    role="submit",
    status_code=200,
    request_max_body_size=MAX_UPLOAD_BYTES,
    hint=_HOW_TO_UPLOAD,
    sync_to_thread=True,
)
def features(request: Call, data: MultipartBody[Upload]) -> list[Labelled]:
    """The features of files, which are not stored."""
    return list(request.triage.features(data.sources()))


@get("/documents", sync_to_thread=True)
def find(
    request: Call,
    task: FromQuery[str | None] = None,
    q: FromQuery[str] = "",
    only: FromQuery[str | None] = None,
    before: FromQuery[int | None] = None,
) -> Listing:
    """Documents with every word of `q` in their names, id or values; `only` those in one state."""
    return search(request.store, request.stored(task), q, only, before)


@get("/documents/{id:str}", sync_to_thread=True)
def explain(request: Call, id: FromPath[str]) -> History:
    """A document's state, data and history. Only admins see drafts, decisions and audits."""
    history = request.triage.explain(id)
    return history if request.user.may("admin") else blinded(history, request.user.name)


@delete("/documents/{id:str}", role="admin", sync_to_thread=True)
def erase(request: Call, id: FromPath[str]) -> None:
    """Erase a document with all that came of it."""
    request.triage.delete(id)


@post("/retry", role="admin", status_code=202, sync_to_thread=True)
def retry(
    request: Call, task: FromQuery[str | None] = None, id: FromQuery[list[str] | None] = None
) -> Summary:
    """Queue these documents again; or all of a task's that failed or got no answer."""
    return request.triage.retry(id, None if id else request.stored(task).name, wait=False)


@get("/documents/{id:str}/file", media_type=DOWNLOAD, sync_to_thread=True)
def original(request: Call, id: FromPath[str]) -> Stream:
    """The file as it arrived."""
    name, data = request.services.viewer.original(id)
    return download(name, [data])


@get("/documents/{id:str}/view", sync_to_thread=True)
def view(request: Call, id: FromPath[str]) -> View:
    """The text, the pages' sizes, and the task's form."""
    return request.services.viewer.view(id)


@get("/documents/{id:str}/pages/{page:int}/words", sync_to_thread=True)
def words(request: Call, id: FromPath[str], page: FromPath[int]) -> list[Word]:
    """Each word of a page as [start, end, left, top, right, bottom]. Pages count from 0."""
    return [astuple(box) for box in request.services.viewer.words(id, page)]


@get("/documents/{id:str}/pages/{page:int}/image", media_type="image/jpeg", sync_to_thread=True)
def image(request: Call, id: FromPath[str], page: FromPath[int]) -> Response[bytes]:
    """A page, drawn anew as a JPEG."""
    return Response(request.services.viewer.image(id, page), media_type="image/jpeg")


ROUTES = [enqueue_files, enqueue_texts, features, find, explain, erase, retry]
ROUTES += [original, view, words, image]
