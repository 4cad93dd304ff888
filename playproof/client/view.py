"""A task in a terminal. What a project, a model or a server wrote is only ever shown as text."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from core.judge.comparison import Comparison
from core.judge.reports import CONTROLS, STYLES, print_verdict
from core.verdict import Verdict
from playproof.client.api import Json
from workspace.git.apply import FileUpdate

# These reorder a line, so that a diff would not read as it runs.
REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
HEADINGS = {
    "answering": "Answering",
    "briefing": "Drafting the brief",
    "planning": "Planning",
    "editing": "Editing",
    "verifying": "Verifying",
    "reviewing": "Reviewing",
}
PLAIN_ANSWERS = ("answerer", "briefer")
DIFF_STYLES = {"diff ": "bold", "+": "green", "-": "red", "@@": "cyan"}
MAIN_ARGUMENTS = ("path", "query")
LONGEST_ASIDE = 200


def printable(text: str) -> str:
    return REORDERING.sub("\ufffd", CONTROLS.sub("\ufffd", text.replace("\r\n", "\n")))


class View:
    def __init__(self, console: Console | None = None) -> None:
        self.console = console or Console(soft_wrap=True)
        self._spinner = Spinner("dots")
        self._streamed = ""

    def say(self, text: str, style: str = "") -> None:
        self.console.print(Text(printable(text), style))

    def aside(self, text: str) -> None:
        self.say(text, "dim")

    def heading(self, text: str, style: str = "bold") -> None:
        self.say(f"\n{text}", style)

    @contextmanager
    def working(self) -> Iterator[None]:
        """On a terminal, a spinner with the last words that the model has streamed."""
        if not self.console.is_terminal:
            yield
            return
        with Live(self._spinner, console=self.console, transient=True):
            yield

    def event(self, kind: str, data: Json) -> None:
        self._stream(self._streamed + data["text"] if kind == "delta" else "")
        match kind:
            case "state" if data["state"] in HEADINGS:
                self.heading(f"{HEADINGS[data['state']]}… {data['reason']}".strip(), "bold blue")
            case "message":
                self.say(f"{data['author']}: {data['text']}")
            case "notice":
                self.aside(f"  {data['text']}")
            case "reply":
                self._reply(data)
            case "tool_result" if data["failed"] or data["name"] in ("verify", "run"):
                self.say(f"    {_gist(data['text'])}", "yellow" if data["failed"] else "dim")
            case "brief":
                self.heading(f"Brief {data['number']}")
                self.say(data["text"])
            case "plan":
                self._plan(data)
            case "action":
                self.heading(f"The agent asks to use {data['tool']}:")
                self.say(data["summary"])
            case "candidate":
                self.heading(f"Change {data['number']}")
                self.say(data["summary"])
            case "review":
                approved = data["approve"]
                outcome = "approves" if approved else "asks for changes"
                self.say(f"The reviewer {outcome}.", "green" if approved else "yellow")
                self._list(data["findings"])
            case "approval":
                subject = "change" if data["subject"] == "candidate" else data["subject"]
                outcome = "approved" if data["approved"] else "sent back"
                by = f"by {data['by']}" if data["by"] else "automatically"
                self.aside(f"The {subject} was {outcome} {by}. {data['comment']}".strip())

    def written(self, folder: Path, updates: list[FileUpdate]) -> None:
        self.heading(f"In {folder}:")
        for update in updates:
            self.say(f"  {'removed' if update.new is None else 'wrote'} {update.path}")

    def diff(self, patch: str) -> None:
        lines = printable(patch).removesuffix("\n").split("\n")
        self.console.print(Text("\n").join(Text(line, _diff_style(line)) for line in lines))

    def verdict(self, verdict: Verdict, comparison: Comparison) -> None:
        self.console.print()
        print_verdict(self.console, verdict)
        for title, findings in (("Mended", comparison.mended), ("Added", comparison.added)):
            self._list([f"{title}: {f.place or f.check}: {f.message}" for f in findings])
        self._list([f"Turned green: {case.name}" for case in comparison.turned_green])
        self._list([f"Red or no longer run: {case.name}" for case in comparison.broken])
        self._list([f"Changes an existing test: {path}" for path in comparison.changed_tests])
        self._list([f"Seems lost: {found.text}" for found in comparison.regressions])
        self._list([f"Differs: {one.text}" for one in comparison.differences if not one.regression])
        doubted = (proof for proof in comparison.proofs if proof.doubt)
        self._list([f"No proof: {proof.file or 'error'}: {proof.doubt}" for proof in doubted])
        if comparison.gate:
            self.say("\n".join(comparison.gate.lines()))
        if any(finding.severity == "error" for finding in comparison.inherited):
            self.aside("Errors that were there before this change do not block it.")

    def outcome(self, event: Json) -> None:
        status = event["status"]
        short = "only inspected" if event.get("standing") == "inspected" else "unproven"
        proof = ", and proven" if event["proven"] else f", but {short}"
        summary = f"The change: {status}{proof if status == 'passed' else ''}."
        self.say(f"Before: {event['base_status']}. {summary}", f"bold {STYLES[status]}")

    def _stream(self, text: str) -> None:
        self._streamed = text[-LONGEST_ASIDE:]
        tail = " ".join(printable(self._streamed).split())[-(self.console.width // 2) :]
        self._spinner.update(text=Text(tail or " ", "dim"))

    def _reply(self, reply: Json) -> None:
        # A brief or an answer is shown when the task takes it as one.
        if reply["text"].strip() and (reply["calls"] or reply["role"] not in PLAIN_ANSWERS):
            self.say("  " + reply["text"].strip().replace("\n", "\n  "))
        for call in reply["calls"]:
            self.aside(f"  > {_gist(call['name'] + ' ' + _main_argument(call['arguments']))}")

    def _plan(self, plan: Json) -> None:
        self.heading(f"Plan {plan['number']}")
        self.say(plan["summary"])
        if gate := plan.get("gate"):
            self.say(f"\n{plan['design']}".rstrip())
            self.say(f"Animation: {gate['animation']}. For the gate:", "bold")
            self._list([f"{name}: {path}" for name, path in gate["shows"].items()])
        self.say("It may write:", "bold")
        self._list(plan["files"])
        for path, text in plan["playtests"].items():
            self.say(f"It adds the playtest {path}:", "bold")
            self.say(text)

    def _list(self, items: list[str]) -> None:
        for item in items:
            self.say("  - " + item.replace("\n", "\n    "))


def _diff_style(line: str) -> str:
    return next((style for start, style in DIFF_STYLES.items() if line.startswith(start)), "")


def _gist(text: str) -> str:
    line = text.strip().partition("\n")[0]
    return line if len(line) <= LONGEST_ASIDE else f"{line[:LONGEST_ASIDE]}…"


def _main_argument(arguments: str) -> str:
    try:
        given = dict(json.loads(arguments))
    except (ValueError, TypeError, RecursionError):
        return ""
    return next((str(given[name]) for name in MAIN_ARGUMENTS if name in given), "")
