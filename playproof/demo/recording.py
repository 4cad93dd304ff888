"""What the demo's model says. It was written beforehand, and reacts to nothing."""

from dataclasses import replace

from playproof.demo.sample import Sample
from workers.llm.replay import Answer, Json

LABEL = "(Recorded) "
NOT_RECORDED = (
    "The demo's model is a recording of one fix, and can do nothing else. "
    "For tasks of your own, start `playproof serve` and choose a model."
)


def _steps(sample: Sample, with_sandbox: bool) -> dict[str, list[Answer]]:
    """Each role is known by the tool that ends its turn."""
    check = Answer("First, what does the engine say?", [("verify", {})])
    read = Answer(f"I will read `{sample.file}`.", [("read", {"path": sample.file})])
    plan: Json = {"summary": sample.cause, "files": [sample.file]}
    if with_sandbox:
        plan["playtests"] = sample.playtests
    propose = Answer("I found the cause.", [("propose_plan", plan)])
    edit = {"path": sample.file, "old": sample.wrong, "new": sample.right}
    return {
        "propose_plan": [check, read, propose] if with_sandbox else [read, propose],
        "finish": [
            read,
            Answer("One word has to change.", [("edit", edit)]),
            Answer("That is all.", [("finish", {"summary": sample.summary})]),
        ],
        "submit_review": [
            Answer(
                "The diff changes only the name that the plan calls for.",
                [("submit_review", {"approve": True, "findings": []})],
            )
        ],
    }


def answer(request: Json, *, sample: Sample, with_sandbox: bool) -> Answer:
    tools = {tool["function"]["name"] for tool in request.get("tools", [])}
    said = [message for message in request["messages"] if message["role"] == "user"]
    recorded = _steps(sample, with_sandbox)
    steps = next((recorded[tool] for tool in recorded if tool in tools), None)
    if steps is None or sample.request not in str(said[0]["content"]):
        return Answer(NOT_RECORDED)
    taken = sum(message["role"] == "assistant" for message in request["messages"])
    if taken >= len(steps):
        return replace(steps[-1], text=f"{LABEL}A recording cannot act on feedback.")
    return replace(steps[taken], text=LABEL + steps[taken].text)
