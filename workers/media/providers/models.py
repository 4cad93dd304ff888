"""Services that sculpt. Most take minutes, so the job is put down between polls."""

import base64
import json
from typing import Any, NoReturn
from urllib.parse import quote

from workers.media.http import Provider
from workspace.errors import BadInput


class Sculptor(Provider):
    def sculpt(self, prompt: str, picture: bytes | None) -> bytes:
        """A GLB, from a PNG if there is one and otherwise from the prompt."""
        raise NotImplementedError

    def ask(self, method: str, path: str, **request: Any) -> Any:
        return json.loads(self.request(method, path, **request))

    def fail(self, ticket: str, cause: object) -> NoReturn:
        raise BadInput(f"{self.route.name} gave up on {ticket[:80]}: {self.quoted(cause)}")


class Meshy(Sculptor):
    LONGEST_PROMPT = 600
    USUAL_TRIANGLES = 30_000

    def sculpt(self, prompt: str, picture: bytes | None) -> bytes:
        if not picture and len(prompt) > self.LONGEST_PROMPT:
            raise BadInput(f"Meshy takes a prompt of at most {self.LONGEST_PROMPT} characters.")
        body = {
            **({"image_url": _data_uri(picture)} if picture else {"prompt": prompt}),
            **({"ai_model": self.route.model} if self.route.model else {}),
            "texture_model": "meshy-7",
            "enable_pbr": True,
            "target_formats": ["glb"],
            # Without it the budget is ignored, and the mesh is as fine as Meshy can make it.
            "should_remesh": True,
            "target_polycount": self.run.order.triangles or self.USUAL_TRIANGLES,
        }
        path = f"/openapi/v2/{'image' if picture else 'text'}-to-3d"
        ticket = self.buy("model", path, lambda answer: answer["id"], json=body).ticket
        task = self.ask("GET", f"/openapi/v2/tasks/{quote(ticket, safe='')}")
        if task["status"] in ("PENDING", "IN_PROGRESS"):
            self.run.wait(task.get("progress") or 0, "Meshy is making the model.")
        if task["status"] != "SUCCEEDED":
            self.fail(ticket, (task.get("task_error") or {}).get("message") or task["status"])
        return self.download(task["output"]["model_urls"]["glb"])


class Tripo(Sculptor):
    def check(self, body: dict[str, Any]) -> None:
        if body["code"]:
            raise self.refusal(f"{body.get('message')} (code {body['code']})")

    def sculpt(self, prompt: str, picture: bytes | None) -> bytes:
        body: dict[str, Any] = {"model": self.route.model, "texture": True, "pbr": True}
        if self.run.order.triangles:
            body["face_limit"] = self.run.order.triangles
        if picture:
            file = {"file": ("source.png", picture, "image/png")}
            body["input"] = self.run.remember(
                "upload", lambda: self.ask("POST", "/v3/files", files=file)["data"]["file_token"]
            )
        else:
            body["prompt"] = prompt
        path = f"/v3/generation/{'image' if picture else 'text'}-to-model"
        ticket = self.buy("model", path, lambda answer: answer["data"]["task_id"], json=body).ticket
        task = self.ask("GET", f"/v3/tasks/{quote(ticket, safe='')}")["data"]
        if task["status"] in ("queued", "running"):
            self.run.wait(task.get("progress") or 0, "Tripo is making the model.")
        if task["status"] != "success":
            self.fail(ticket, task["status"])
        return self.download(task["output"]["model_url"])


class Rodin(Sculptor):
    def sculpt(self, prompt: str, picture: bytes | None) -> bytes:
        fields = {"tier": self.route.model, "geometry_file_format": "glb", "material": "PBR"}
        fields |= {"prompt": prompt} if prompt else {}
        # Given as files with no name, so that the form is multipart even without a picture.
        form: dict[str, Any] = {name: (None, value) for name, value in fields.items()}
        if picture:
            form["images"] = ("source.png", picture, "image/png")
        answer = self.buy("model", "/rodin", lambda answer: answer["uuid"], files=form)
        key = json.loads(answer.content)["jobs"]["subscription_key"]
        status = self.ask("POST", "/status", json={"subscription_key": key})
        states = [job["status"] for job in status["jobs"]]
        if "Failed" in states:
            self.fail(answer.ticket, "one of its jobs failed")
        if set(states) != {"Done"}:
            self.run.wait(
                100 * states.count("Done") / (len(states) or 1), "Rodin is making the model."
            )
        # Its links last ten minutes, so they are asked for anew in each attempt.
        files = self.ask("POST", "/download", json={"task_uuid": answer.ticket})["list"]
        links = [file["url"] for file in files if file["name"].lower().endswith(".glb")]
        if not links:
            self.fail(answer.ticket, "it made no GLB")
        return self.download(links[0])


class Gateway(Sculptor):
    """Any server that answers one POST with a GLB, or with JSON that holds or links to one."""

    def sculpt(self, prompt: str, picture: bytes | None) -> bytes:
        body = {"model": self.route.model, "prompt": prompt, "format": "glb"}
        body |= {"image": _data_uri(picture)} if picture else {}
        content = self.buy("model", "", json=body).content
        if content.startswith(b"glTF"):
            return content
        answer = json.loads(content)
        if "b64_json" in answer:
            return base64.b64decode(answer["b64_json"])
        return self.download(answer["url"])


def _data_uri(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


SCULPTORS: dict[str, type[Sculptor]] = {
    "meshy": Meshy,
    "tripo": Tripo,
    "rodin": Rodin,
    "gateway": Gateway,
}
