"""The step `reach`: finds inputs that make a condition true, or take the player to a node.

A route that was `kept` is tried first. Otherwise `search` lets the explorer play towards the
`goal`, which gets through menus and shows which thing is the player. Where that is not enough, it
measures how the player moves (`gait`), and goes from one foothold to the next (`course`),
steering as a person would (`walker`).
"""
