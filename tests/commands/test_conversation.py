from tests.commands.steps import Terminal
from tests.scripted_model import call, say


def test_a_command_is_decided_on_a_terminal_after_a_crash_and_the_talk_goes_on(server, model, game):
    model.script(call("run", argv=["echo", "two words"]), say("No coins."), say("Still none."))
    waiting = server.command("run", game, "How many coins?", "--kind", "ask", "--auto")
    assert waiting.returncode == 1
    assert "echo 'two words'" in waiting.stdout
    server.kill()
    server.start()
    with Terminal(server, "run", game) as terminal:
        terminal.decide("Allow this, once?", "f")
        terminal.type("Just read it")
        terminal.expect("No coins.")
        assert terminal.wait() == 0
    assert "refused this call. Just read it" in str(model.requests[1])
    task = waiting.stdout.partition("Task ")[2].partition(":")[0]
    assert "Still none." in server.command("run", game, "Sure?", "--task", task).stdout
