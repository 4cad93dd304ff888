"""Pull requests, their comments and commit statuses, through GitHub's REST API."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, TypeVar

import httpx
from pydantic import AliasPath, BaseModel, Field, TypeAdapter, ValidationError

from workspace.errors import BadInput, Unavailable
from workspace.git.access import Access, json_of
from workspace.messages import say

LONGEST_BODY = 65_536
LONGEST_DESCRIPTION = 140
PER_PAGE = 100
MAX_PAGES = 10
CONTEXT = "Playproof"

M = TypeVar("M", bound=BaseModel)
State = Literal["error", "failure", "pending", "success"]


class PullRequest(BaseModel):
    number: int = Field(gt=0, lt=2**31)
    html_url: str = Field(pattern=r"^https?://\S+$", max_length=2000)
    state: Literal["open", "closed"]
    merged_at: str | None = None
    merge_commit_sha: str | None = None
    """Once merged: the merge commit, the squashed one, or the last that was rebased."""


class Listed(PullRequest):
    title: str
    commit: str = Field(validation_alias=AliasPath("head", "sha"), pattern="^[0-9a-f]{40}$")
    author: str = Field("", validation_alias=AliasPath("user", "login"))
    source: int | None = Field(None, validation_alias=AliasPath("head", "repo", "id"))
    """None once a fork has been deleted."""
    target: int = Field(validation_alias=AliasPath("base", "repo", "id"))


class Comment(BaseModel):
    id: int
    body: str = ""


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
        self._owner, self._repository = named[1], f"{api}/repos/{named[1]}/{named[2]}"
        self._access = replace(access, url=api)

    def find(self, branch: str) -> PullRequest | None:
        query = httpx.QueryParams(head=f"{self._owner}:{branch}", state="all")
        return next(iter(self._call("GET", f"pulls?{query}", shape=list[PullRequest])), None)

    def get(self, number: int) -> PullRequest:
        return self._call("GET", f"pulls/{number}")

    def open(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        fields = {"title": title, "head": branch, "base": base, "body": body[:LONGEST_BODY]}
        return self._call("POST", "pulls", fields)

    def close(self, number: int) -> PullRequest:
        return self._call("PATCH", f"pulls/{number}", {"state": "closed"})

    def open_against(self, base: str) -> list[Listed]:
        return list(self._pages("pulls", Listed, state="open", base=base))

    def set_status(self, commit: str, state: State, description: str, link: str) -> None:
        fields = {
            "state": state,
            "context": CONTEXT,
            "description": description[:LONGEST_DESCRIPTION],
            "target_url": link or None,
        }
        self._call("POST", f"statuses/{commit}", fields, shape=dict)

    def set_comment(self, number: int, marker: str, text: str) -> None:
        """Rewrites the earliest comment that begins with `marker`, or else adds one."""
        fields = {"body": f"{marker}\n{text}"[:LONGEST_BODY]}
        comments = self._pages(f"issues/{number}/comments", Comment)
        if own := next((one for one in comments if one.body.startswith(marker)), None):
            self._call("PATCH", f"issues/comments/{own.id}", fields, shape=Comment)
        else:
            self._call("POST", f"issues/{number}/comments", fields, shape=Comment)

    def _pages(self, path: str, model: type[M], **filters: str) -> Iterator[M]:
        for page in range(1, MAX_PAGES + 1):
            query = httpx.QueryParams({**filters, "per_page": PER_PAGE, "page": page})
            found = self._call("GET", f"{path}?{query}", shape=list[model])  # type: ignore[valid-type]
            yield from found
            if len(found) < PER_PAGE:
                return

    def _call(
        self, method: str, path: str, fields: dict | None = None, shape: Any = PullRequest
    ) -> Any:
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {self._access.token}",
            "Content-Type": "application/json",
            "User-Agent": "Playproof",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        url = httpx.URL(f"{self._repository}/{path}")
        body = json.dumps(fields).encode() if fields else b""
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
