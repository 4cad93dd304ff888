"""The playtest format in short, for a model."""

FORMAT = """\
A playtest is a YAML file in playtests/. It is replayed frame by frame (60 frames are a second) \
with real input events, a fixed seed and clock, and empty storage.
```yaml
{example}```
Steps, one verb each:
- click / tap / move: TARGET. Fails if it stays hidden, covered or disabled `within:` 60 frames.
- drag: [FROM, TO], with `frames:` and `touch: true`. look: [dx, dy] moves the mouse by that much.
- press: INPUT taps it. hold: INPUT with `frames: N`; without `frames` it stays down during the \
next steps, until release: INPUT. An INPUT is {inputs}, pad:a or mouse:left, or a list of them.
- axis: {{left_x: -1}} with `frames:`. type: text. wait: FRAMES.
- screenshot: name shows that moment to the reviewer and to people, who also see the end.
- remember: {{name: EXPRESSION}} keeps a value for later expressions.
- expect: EXPRESSION must be true now, or `within: N` frames, or on every frame `during: N`.
- repeat: N with a list of `steps:`. With `until: EXPRESSION` it stops as soon as that is true.
- reach: EXPRESSION or a node's name. The host finds inputs to get there, or fails.
- include: playtests/parts/NAME.yaml plays its steps. restart: true keeps only what was saved.
- do: STATEMENT stages the game (`Bag.gold = 500`). Expressions only read.
Beside `steps:` it may have `locale: de`, and `always: [EXPRESSION]` for every frame.
Steer by the game's state: [{{hold: Left}}, {{expect: ARRIVED, within: 120}}, {{release: Left}}].
It needs at least one expect, and fails on any error that the game raises. Put expressions in \
single quotes. Expect what a player would notice, and get there by input.
{expressions}"""


def guide(*, example: str, inputs: str, expressions: str) -> str:
    return FORMAT.format(example=example, inputs=inputs, expressions=expressions)
