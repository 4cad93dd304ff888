"""Services that sculpt. Most take minutes, so the job is put down between polls."""

import base64
import difflib
import json
import re
from collections.abc import Iterable
from typing import Any, NoReturn
from urllib.parse import quote

from workers.media.http import Provider
from workspace.errors import BadInput


class Sculptor(Provider):
    RIGS = False
    """Whether it can give a model the clips of an order."""

    def sculpt(self, prompt: str, picture: bytes | None) -> bytes:
        """A GLB, from a PNG if there is one and otherwise from the prompt."""
        raise NotImplementedError

    def ask(self, method: str, path: str, **request: Any) -> Any:
        return json.loads(self.request(method, path, **request))

    def refuse_unknown_clips(self, known: Iterable[str]) -> None:
        known = list(known)
        for clip in self.run.order.clips:
            if clip not in known:
                near = [name for name in known if clip in name][:8]
                near = near or difflib.get_close_matches(clip, known, 8, cutoff=0)
                raise BadInput(f"{self.route.name} has no clip {clip}. It has {', '.join(near)}.")

    def fail(self, ticket: str, cause: object) -> NoReturn:
        raise BadInput(f"{self.route.name} gave up on {ticket[:80]}: {self.quoted(cause)}")


class Meshy(Sculptor):
    RIGS = True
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
        actions = self.run.remember("actions", self._actions) if self.run.order.clips else []
        kind = "image" if picture else "text"
        model, output = self._task("model", f"{kind}-to-3d", body)
        if not actions:
            return self.download(output["model_urls"]["glb"])
        rig, _output = self._task("rig", "rigging", {"input_task_id": model})
        _id, output = self._task("clips", "animations", {"rig_task_id": rig, "action_ids": actions})
        return self.download(output["animation_glb_url"])

    def _actions(self) -> list[int]:
        """The library is free to read, so a wrong name costs nothing."""
        known = {
            re.sub(r"[^a-z0-9]+", "_", action["name"].lower()).strip("_"): action["action_id"]
            for action in self.ask("GET", "/openapi/v2/animations/library")
        }
        self.refuse_unknown_clips(known)
        return [known[clip] for clip in self.run.order.clips]

    def _task(self, step: str, path: str, body: dict[str, Any]) -> tuple[str, Any]:
        """Its id and output, once it has succeeded."""
        bought = self.buy(step, f"/openapi/v2/{path}", lambda answer: answer["id"], json=body)
        task = self.ask("GET", f"/openapi/v2/tasks/{quote(bought.ticket, safe='')}")
        if task["status"] in ("PENDING", "IN_PROGRESS"):
            self.run.wait(task.get("progress") or 0, f"Meshy is making the {step}.")
        if task["status"] != "SUCCEEDED":
            self.fail(
                bought.ticket, (task.get("task_error") or {}).get("message") or task["status"]
            )
        return bought.ticket, task["output"]


class Tripo(Sculptor):
    RIGS = True
    PRESETS = "idle walk run dive climb jump slash shoot hurt fall turn"

    def check(self, body: dict[str, Any]) -> None:
        if body["code"]:
            raise self.refusal(f"{body.get('message')} (code {body['code']})")

    def sculpt(self, prompt: str, picture: bytes | None) -> bytes:
        self.refuse_unknown_clips(self.PRESETS.split())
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
        kind = "image" if picture else "text"
        model, output = self._task("model", f"generation/{kind}-to-model", body)
        if clips := [f"preset:{clip}" for clip in self.run.order.clips]:
            rigging = {"input": model, "rig_type": "biped", "out_format": "glb"}
            rig, output = self._task("rig", "animations/rig", rigging)
            # In place, since a game moves its characters itself.
            moves = {"input": rig, "out_format": "glb", "animate_in_place": True}
            _id, output = self._task("clips", "animations/retarget", moves | {"animations": clips})
        return self.download(output["model_url"])

    def _task(self, step: str, path: str, body: dict[str, Any]) -> tuple[str, Any]:
        """Its id and output, once it has succeeded."""
        bought = self.buy(step, f"/v3/{path}", lambda answer: answer["data"]["task_id"], json=body)
        task = self.ask("GET", f"/v3/tasks/{quote(bought.ticket, safe='')}")["data"]
        if task["status"] in ("queued", "running"):
            self.run.wait(task.get("progress") or 0, f"Tripo is making the {step}.")
        if task["status"] != "success":
            self.fail(bought.ticket, task["status"])
        return bought.ticket, task["output"]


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
