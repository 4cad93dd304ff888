"""Asking the person at the terminal for the decision that a task is waiting for."""

import sys
from typing import NamedTuple

from playproof.client.api import Json
from playproof.client.view import View


class Question(NamedTuple):
    subject: str
    prompt: str
    yes: str
    no: str


QUESTIONS = {
    "awaiting_brief": Question("brief", "Confirm this brief?", "confirm", "revise"),
    "awaiting_plan": Question("plan", "Approve this plan?", "approve", "refuse"),
    "awaiting_action": Question("action", "Allow this, once?", "approve", "refuse"),
    "awaiting_acceptance": Question(
        "candidate", "Accept this change?", "accept", "request-changes"
    ),
}
CHOICES = "[y]es, give [f]eedback, [d]iscard the task, or decide [l]ater"


class Decision(NamedTuple):
    path: str
    """Below the task's own."""
    body: Json


def at_a_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def agrees(question: str) -> bool:
    _forget_typing()
    try:
        return input(f"{question} [y]es, or decide [l]ater: ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def ask(view: View, task: Json) -> Decision | None:
    """None leaves the task waiting."""
    if not at_a_terminal():
        return None
    question = QUESTIONS[task["state"]]
    proposal = task[question.subject]
    path = f"{question.subject}/{proposal['number']}"
    unverified = question.subject == "candidate" and proposal["comparison"]["status"] != "passed"
    view.heading(f"{task['reason']} {question.prompt}".strip())
    _forget_typing()
    try:
        while True:
            match input(f"{CHOICES}: ").strip().lower():
                case "y" | "yes" if not unverified:
                    return Decision(f"{path}/{question.yes}/", {})
                case "y" | "yes" if reason := input("It is unverified. Why accept it? ").strip():
                    return Decision(f"{path}/{question.yes}/", {"reason": reason})
                case "f" | "feedback" if feedback := input("What should change? ").strip():
                    return Decision(f"{path}/{question.no}/", {"feedback": feedback})
                case "d" | "discard":
                    return Decision("discard/", {})
                case "l" | "later":
                    return None
    except (EOFError, KeyboardInterrupt):
        view.say("")
        return None


def _forget_typing() -> None:
    """A "y" typed while the agent worked must not approve what had not been shown yet."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
