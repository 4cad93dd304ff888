import io
import zipfile

from tests import trees
from workspace.git.objects import blob_id


def answer(response, status=200):
    assert response.status_code == status, response.content
    return response.json()


def refusal(response, status):
    error = answer(response, status)
    assert {"code", "detail"} <= error.keys() <= {"code", "detail", "fields", "paths"}
    return error["detail"]


def zipped(files):
    return named("game.zip", trees.zipped(files))


def named(name, content):
    file = io.BytesIO(content)
    file.name = name
    return file


def unzipped(response):
    with zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def listing(files):
    return {"files": {path: {"blob": blob_id(content)} for path, content in files.items()}}


def framed(*contents):
    return b"".join(b"%d\n%b" % (len(content), content) for content in contents)


def send_blobs(client, project, body):
    return client.send(f"projects/{project.id}/blobs/", body, "POST", "application/octet-stream")


def send_folder(client, project, files, **more):
    by_id = {blob_id(content): content for content in files.values()}
    while True:
        taken = answer(client.send(f"projects/{project.id}/snapshots/", listing(files) | more))
        if taken["snapshot"]:
            return taken["snapshot"]
        answer(send_blobs(client, project, framed(*map(by_id.get, taken["missing"]))))
