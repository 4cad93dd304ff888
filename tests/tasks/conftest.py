from tests.holds.conftest import agent, engine, game, next_claim, offered, start  # noqa: F401
