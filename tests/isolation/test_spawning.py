from concurrent.futures import ThreadPoolExecutor

import pytest

from sandbox.isolation import Limits
from tests.isolation.support import eventually, programs, shell
from workspace.errors import BadInput, Cancelled


def spawn(sandbox, script, **options):
    return sandbox.spawn(["sh", "-c", script], **options)


def test_a_process_answers_line_by_line_and_ends_with_a_result(sandbox):
    script = 'read a; printf "$a $WORD "; read a; echo $PWD; printf last; echo oh >&2; exit 3'
    with spawn(sandbox, script, env={"WORD": "游戏"}, cwd="/tmp") as process:
        process.send(b"one\n")
        with pytest.raises(TimeoutError):
            process.readline(0.05)
        process.send(b"two\n")
        lines = [process.readline(60) for _ in range(4)]
        assert lines == ["one 游戏 /tmp\n".encode(), b"last", b"", b""]
        process.send(b"too late\n")
    result = process.close()
    assert (result.exit_code, result.stderr, result.timed_out) == (3, "oh\n", False)
    with sandbox.spawn(["missing-program"]) as missing:
        assert (missing.readline(60), missing.close().exit_code) == (b"", 127)


def test_each_process_ends_with_its_own_descendants_and_no_others(sandbox):
    first = spawn(sandbox, "(setsid sleep 600 &); exec cat")
    second = spawn(sandbox, "(setsid tail -f /dev/null &); read word")
    eventually(lambda: {"sleep", "tail"} <= set(programs(sandbox)))
    second.send(b"go\n")
    assert second.readline(60) == b""
    assert {"sleep", "tail"} & set(programs(sandbox)) == {"sleep"}
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(first.readline, 60)
        assert first.close().exit_code == 137
        assert waiting.result() == b""
    assert "sleep" not in programs(sandbox)


def test_output_that_nobody_reads_holds_up_only_its_writer(sandbox):
    flood = spawn(sandbox, "head -c 70M /dev/zero; touch flooded")
    with sandbox.spawn(["cat"]) as echo:
        line = b"x" * (10 << 20) + b"\n"
        echo.send(line + b"next\n")
        assert (echo.readline(60) == line, echo.readline(60)) == (True, b"next\n")
    assert not sandbox.get(["flooded"])
    with pytest.raises(BadInput, match="over 64 MiB"):
        flood.readline(60)
    assert shell(sandbox, "true").exit_code == 0


def test_processor_time_counts_descendants_that_have_ended(sandbox):
    burn = "python3 -c 'import time\nwhile time.process_time() < .15: pass'"
    with spawn(sandbox, f"{burn}; (setsid {burn} &) | cat; echo; cat") as busy:
        idle = sandbox.spawn(["cat"])
        busy.readline(60)
        assert busy.processor_seconds() > 0.25 > idle.processor_seconds()
    assert busy.processor_seconds() > 0.25


def test_an_idle_process_closes_but_an_awaited_one_does_not(sandbox):
    process = spawn(sandbox, "sleep 1; echo late; exec tail -f /dev/null", idle_seconds=0.5)
    assert process.readline(60) == b"late\n"
    eventually(lambda: not {"sleep", "tail"} & set(programs(sandbox)))
    assert process.readline(60) == b""
    assert process.close().timed_out


def test_a_process_says_that_memory_ran_out_or_the_sandbox_closed(start):
    sandbox = start(limits=Limits(memory=64 << 20))
    greedy = sandbox.spawn(["python3", "-c", "kept = b'x' * (200 << 20); input()"])
    assert (greedy.readline(60), greedy.close().ran_out_of) == (b"", "memory")
    with sandbox.spawn(["cat"]) as process, ThreadPoolExecutor() as pool:
        waiting = pool.submit(process.readline, 60)
        sandbox.close()
        with pytest.raises(Cancelled):
            waiting.result()
