"""A game is not blamed for a file that it has and that Playproof did not read."""

import re
from collections.abc import Callable

from core.verdict import Finding, Verdict
from workspace.git.tree import Tree
from workspace.key_files import is_key_file
from workspace.messages import aside, joined, say

_RUNNING = ("tests", "playtests", "autoplay")
_FILE_NAME = re.compile(r"[\w.-]+\.\w+")


def allowing_for_left_out(verdict: Verdict, tree: Tree) -> Verdict:
    """If an error names such a file, nothing that went wrong in the running game is certain."""
    if verdict.status != "failed":
        return verdict
    why = _explainer(tree)
    said = [*(error.message for error in verdict.errors), *(one.message for one in verdict.cases)]
    if not (reason := next(filter(None, map(why, said)), "")):
        return verdict

    def doubted(found: Finding) -> Finding:
        ran = found.step or found.check in _RUNNING
        if found.severity == "warning" or not (ran or why(found.message)):
            return found
        message = found.message + aside(
            say("file-left-out", "A file that the game needs was left out.")
        )
        return found.model_copy(update={"severity": "warning", "message": message})

    findings = [doubted(found) for found in verdict.findings]
    still_failed = {found.check for found in findings if found.severity == "error"}
    checks = [
        check.model_copy(
            update={
                "status": "failed" if check.name in still_failed else "unverified",
                "note": joined([reason, check.note]),
                "complete": False,
            }
        )
        if check.status == "failed"
        else check
        for check in verdict.checks
    ]
    cases = [case for case in verdict.cases if case.passed]
    return verdict.model_copy(update={"findings": findings, "checks": checks, "cases": cases})


def _explainer(tree: Tree) -> Callable[[str], str]:
    """Gives, for a message that names a file that was left out, why it was."""
    # With a slash or an ending, since a sentence about art does not name the link `art`.
    links = {
        link: re.compile(rf"(?<![\w.-]){re.escape(link)}" + (r"\b" if "." in link else "/"))
        for link in tree.links
    }
    names = {path.rpartition("/")[2].lower() for path in tree.files}

    def why(message: str) -> str:
        for link, pattern in links.items():
            if pattern.search(message):
                return say(
                    "link-not-followed",
                    "{path} is a symbolic link, which Playproof does not follow. "
                    "Put the files themselves there to have them checked.",
                    path=link,
                )
        for name in _FILE_NAME.findall(message):
            if is_key_file(name) and name.lower() not in names:
                return say(
                    "key-file-absent",
                    "The game needs {path}, a file of keys that is not in the project. "
                    "Add one with made-up values, or name yours under `include`.",
                    path=name,
                )
        return ""

    return why
