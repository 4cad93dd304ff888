"""Pull requests, through GitHub's REST API."""

import json
import re
from dataclasses import replace
from typing import Any, Literal

import httpx
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from core.messages import say
from workspace.errors import BadInput, Unavailable
from workspace.git.access import Access, json_of

LONGEST_BODY = 65_536


class PullRequest(BaseModel):
    number: int = Field(gt=0, lt=2**31)
    html_url: str = Field(pattern=r"^https?://\S+$", max_length=2000)
    state: Literal["open", "closed"]
    merged_at: str | None = None
    merge_commit_sha: str | None = None
    """Once merged: the merge commit, the squashed one, or the last that was rebased."""


class GitHub:
    def __init__(self, access: Access) -> None:
        url = httpx.URL(access.url)
        named = re.fullmatch(r"/([\w.-]+)/([\w.-]+?)(?:\.git)?/?", url.path)
        if named is None:
            raise BadInput(
                say(
                    "github-address",
                    "Pull requests need an address like https://github.com/OWNER/NAME.",
                )
            )
        if not access.token:
            raise BadInput(say("github-needs-token", "Pull requests need a token."))
        # GitHub Enterprise Server has its API on the repository's own origin.
        on_github_com = url.host in ("github.com", "www.github.com")
        api = "https://api.github.com" if on_github_com else str(url.copy_with(path="/api/v3"))
        self._owner, self._pulls = named[1], f"{api}/repos/{named[1]}/{named[2]}/pulls"
        self._access = replace(access, url=api)

    def find(self, branch: str) -> PullRequest | None:
        query = httpx.QueryParams(head=f"{self._owner}:{branch}", state="all")
        return next(iter(self._call("GET", f"?{query}", shape=list[PullRequest])), None)

    def get(self, number: int) -> PullRequest:
        return self._call("GET", f"/{number}")

    def open(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        fields = {"title": title, "head": branch, "base": base, "body": body[:LONGEST_BODY]}
        return self._call("POST", "", fields)

    def close(self, number: int) -> PullRequest:
        return self._call("PATCH", f"/{number}", {"state": "closed"})

    def _call(
        self, method: str, ending: str, fields: dict | None = None, shape: Any = PullRequest
    ) -> Any:
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {self._access.token}",
            "Content-Type": "application/json",
            "User-Agent": "Playproof",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        url, body = httpx.URL(self._pulls + ending), json.dumps(fields).encode() if fields else b""
        with self._access.request(method, url, headers, body) as response:
            answer, status = json_of(response), response.status_code
        spent = response.headers.get("X-RateLimit-Remaining") == "0"
        if status == 403 and (spent or "Retry-After" in response.headers):
            raise Unavailable(say("github-rate-limit", "GitHub's rate limit is used up."))
        if response.is_redirect:
            raise BadInput(
                say("github-moved", "The repository has moved on GitHub. Give its new address.")
            )
        if not response.is_success:
            said = answer if isinstance(answer, dict) else {}
            why = self._access.redacted(f"{said.get('message', '')} {said.get('errors', '')}")
            raise BadInput(
                say(
                    "github-refused",
                    "GitHub refused a request about pull requests (HTTP {status}). {why}",
                    status=status,
                    why=why,
                )
            )
        try:
            return TypeAdapter(shape).validate_python(answer)
        except ValidationError:
            raise BadInput(
                say(
                    "github-other-api",
                    "{host} does not answer as GitHub's API does.",
                    host=url.host,
                )
            ) from None
