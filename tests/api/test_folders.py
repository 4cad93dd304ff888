import random
import tracemalloc

import httpx
import pytest

from services.jobs.models import Job
from services.projects.verifications import reusable
from tests.api.support import answer, framed, listing, refusal, send_blobs, send_folder
from tests.cast import GAME, broken_game, commit
from tests.trees import contents, read_folder
from workspace.git.objects import blob_id

FILES = read_folder(GAME)
KNOWN = {"blob": blob_id(FILES["player.gd"])}


def test_only_new_content_is_asked_for(api, developer, project):
    client, path = api(developer), f"projects/{project.id}/snapshots/"
    new = b"12\n\r\n\0" + random.randbytes(8)
    folder = FILES | {"art/金 币.png": new, "art/copy.png": new}
    body = listing(folder)
    body["files"]["coin.gd"]["executable"] = True
    assert answer(client.send(path, body)) == {"missing": [blob_id(new)], "snapshot": None}
    stored = answer(send_blobs(client, project, framed(b"", new)))["stored"]
    assert stored == [blob_id(b""), blob_id(new)]
    tree = project.repository.tree(answer(client.send(path, body))["snapshot"])
    assert contents(tree) == folder
    assert tree.file("coin.gd").executable


def test_secret_and_hidden_files_are_named_before_they_are_asked_for(api, developer, project):
    client, path = api(developer), f"projects/{project.id}/snapshots/"
    config = b"hidden: [story/]\n"
    folder = listing(FILES | {"playproof.yaml": config, ".env": b"A", "Story/end.txt": b"B"})
    assert answer(client.send(path, folder))["missing"] == [blob_id(config)]
    answer(send_blobs(client, project, framed(config)))
    assert answer(client.send(path, folder), 400)["paths"] == [".env", "Story/end.txt"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "1 to"),
        ({"../a.gd": KNOWN}, "out of the project"),
        ({".git/config": KNOWN}, "git's own"),
        ({"a.gd": KNOWN, "res://a.gd": KNOWN}, "twice"),
        ({"a.gd": KNOWN, "A.gd": KNOWN}, "letter case"),
        ({"a": KNOWN, "a/b.gd": KNOWN}, "not a folder"),
        ({"playproof.yml": KNOWN}, "Rename"),
        ({"a.gd": {"blob": "abcd"}}, "40"),
        ({"a.gd": {"blob": "0" * 40}}, "40"),
        ({"a.gd": {}}, "files.a.gd.blob"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(api, developer, project, files, cause):
    response = api(developer).send(f"projects/{project.id}/snapshots/", {"files": files})
    assert cause in refusal(response, 400)


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"1\na5\nab", "Blob 2 is shorter"), (b"-1\n", "size"), (b"99999999999\n", "larger than")],
)
def test_bad_blobs_are_refused_with_their_cause(api, developer, project, body, cause):
    assert cause in refusal(send_blobs(api(developer), project, body), 400)


def test_other_objects_of_the_repository_do_not_pass_for_files_or_snapshots(
    api, developer, project
):
    commit(project, {".env": "KEY=1"})
    client, tree = api(developer), project.tree_at(project.head).id
    body = {"project": project.id, "kind": "ask", "request": "Why?", "snapshot": tree}
    assert "no such snapshot" in refusal(client.send("tasks/", body), 400)
    files = {"files": {"a": {"blob": tree}}}
    assert "content" in refusal(client.send(f"projects/{project.id}/snapshots/", files), 400)


def test_verifying_a_snapshot_may_not_fill_the_cache(api, developer, project):
    client, path = api(developer), f"projects/{project.id}/verifications/"
    body = {"snapshot": send_folder(client, project, broken_game())}
    queued = answer(client.send(path, body), 201)
    assert (queued["tree"], queued["verdict"]) == (body["snapshot"], None)
    assert Job.objects.get().arguments["trusted"] is False
    assert "not both" in refusal(client.send(path, body | {"revision": project.head}), 400)


def test_a_verdict_on_some_checks_never_stands_for_a_whole_one(
    api, developer, broken_project, work
):
    client, base = api(developer), f"projects/{broken_project.id}"
    queued = answer(client.send(f"{base}/verifications/", {"only": ["lint"]}), 201)
    work()
    verdict = answer(client.read(f"verifications/{queued['id']}/"))["verdict"]
    assert verdict["status"] == "passed"
    assert answer(client.read(f"{base}/"))["verification"] is None
    identity = verdict["verifier"], verdict["toolchain"]
    assert reusable(broken_project, queued["tree"], *identity) is None


def test_a_chunked_upload_and_its_download_are_never_held_in_memory(
    address, bearer, developer, project
):
    chunk, count = random.randbytes(2**20), 48
    base = f"{address}/api/v1/projects/{project.id}"
    headers = bearer(developer) | {"Content-Type": "application/octet-stream"}
    with httpx.Client(headers=headers, trust_env=False, timeout=60) as client:
        client.get(f"{base}/")
        tracemalloc.start()
        try:
            body = iter([b"%d\n" % (count * len(chunk)), *[chunk] * count])
            [blob] = answer(client.post(f"{base}/blobs/", content=body))["stored"]
            assert tracemalloc.get_traced_memory()[1] < 24 * len(chunk)
            tracemalloc.stop()
            assert blob == blob_id(chunk * count)

            commit(project, {f"music/{number}.ogg": chunk for number in range(count)})
            tracemalloc.start()
            with client.stream("GET", f"{base}/archive/") as download:
                assert sum(map(len, download.iter_bytes())) > count * len(chunk)
            assert tracemalloc.get_traced_memory()[1] < 24 * len(chunk)
        finally:
            tracemalloc.stop()


def test_a_large_body_is_refused_early_from_a_stranger_or_past_the_limit(
    address, bearer, developer, monkeypatch
):
    monkeypatch.setattr("web.uploads.LARGEST_BODY", 4 * 2**20)
    with httpx.Client(base_url=address, trust_env=False) as client:
        for content in (bytes(5 * 2**20), iter([bytes(2**20)] * 5)):
            sent = client.post("/api/v1/projects/", content=content, headers=bearer(developer))
            assert "at most" in refusal(sent, 413)
        assert "to upload" in refusal(client.post("/", content=bytes(3 * 2**20)), 401)
