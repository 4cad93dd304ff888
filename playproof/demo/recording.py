"""What the demo's model says. It was written beforehand, and reacts to nothing."""

from dataclasses import replace

from playproof.demo.sample import FAULTY_FILE, REQUEST, RIGHT, WRONG
from workers.llm.replay import Answer, Json

LABEL = "(Recorded) "
NOT_RECORDED = (
    "The demo's model is a recording of one fix, and can do nothing else. "
    "For tasks of your own, start `playproof serve` and choose a model."
)
PLAN = (
    f"`{FAULTY_FILE}` still passes `worth` to the score, but that variable is now called `value`. "
    "The script does not parse, so no coin reacts to the player. Use the new name."
)
PLAYTEST = """\
name: A coin adds to the score
steps:
  - click: Start
  - hold: move_right
  - expect: 'shows("Score: 1")'
    within: 120
"""
FOUND, SCOPE = "I found the cause.", {"summary": PLAN, "files": [FAULTY_FILE]}
PROPOSE = Answer(
    FOUND, [("propose_plan", SCOPE | {"playtests": {"playtests/coin.yaml": PLAYTEST}})]
)
CHECK = Answer("First, what does the engine say?", [("verify", {})])
READ = Answer("I will read the coin's script.", [("read", {"path": FAULTY_FILE})])
EDIT = ("edit", {"path": FAULTY_FILE, "old": WRONG, "new": RIGHT})
FINISH = ("finish", {"summary": "Coins add their `value` to the score again."})
# Each role is known by the tool that ends its turn.
STEPS = {
    "propose_plan": [
        CHECK,
        READ,
        PROPOSE,
    ],
    "finish": [READ, Answer("One word has to change.", [EDIT]), Answer("That is all.", [FINISH])],
    "submit_review": [
        Answer(
            "The diff changes only the name that the plan calls for.",
            [("submit_review", {"approve": True, "findings": []})],
        )
    ],
}


def answer(request: Json, *, with_sandbox: bool) -> Answer:
    tools = {tool["function"]["name"] for tool in request.get("tools", [])}
    said = [message for message in request["messages"] if message["role"] == "user"]
    steps = next((STEPS[tool] for tool in STEPS if tool in tools), None)
    if steps is None or REQUEST not in str(said[0]["content"]):
        return Answer(NOT_RECORDED)
    if not with_sandbox and PROPOSE in steps:
        steps = [READ, Answer(FOUND, [("propose_plan", SCOPE)])]
    taken = sum(message["role"] == "assistant" for message in request["messages"])
    if taken >= len(steps):
        return replace(steps[-1], text=f"{LABEL}A recording cannot act on feedback.")
    return replace(steps[taken], text=LABEL + steps[taken].text)
