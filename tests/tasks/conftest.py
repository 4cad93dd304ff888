from tests.safeguards.conftest import agent, engine, game, next_claim, offered, start  # noqa: F401
