"""The kinds of job, by the name under which they are enqueued."""

from collections.abc import Callable
from dataclasses import dataclass

from services.delivery import remote_fetch, to_remote
from services.jobs.queue import Claim
from services.webhooks import sender
from workers import (
    bugs,
    builds,
    footage,
    media,
    pull_checks,
    recordings,
    streams,
    tasks,
    tool_calls,
    verification,
)
from workers.sandboxes import WarmSandboxes


@dataclass(frozen=True)
class Handler:
    run: Callable[[Claim, WarmSandboxes], None]
    """May be cut off anywhere and run again."""
    give_up: Callable[[Claim, str], None]
    report_retry: Callable[[Claim, str], None] = lambda claim, text: None


HANDLERS = {
    "advance_task": Handler(tasks.advance, tasks.give_up, tasks.notify),
    "run_tool_call": Handler(tool_calls.answer, tool_calls.give_up),
    "build_game": Handler(builds.build_game, builds.give_up),
    "stream_game": Handler(streams.stream_game, streams.give_up),
    "replay_report": Handler(recordings.replay_report, recordings.give_up_report),
    "take_cover": Handler(footage.take_cover, footage.give_up_cover),
    "try_recording": Handler(recordings.try_recording, recordings.give_up),
    "fetch_remote": Handler(
        lambda claim, _: remote_fetch.fetch_remote(claim), remote_fetch.give_up
    ),
    "send_revert": Handler(lambda claim, _: to_remote.send_revert(claim), to_remote.give_up_revert),
    "judge_pull_request": Handler(pull_checks.judge, pull_checks.give_up),
    "make_asset": Handler(media.make, media.give_up, media.report_retry),
    "verify_revision": Handler(verification.verify_revision, verification.give_up),
    "hunt_bugs": Handler(bugs.work, bugs.give_up),
    "deliver_webhook": Handler(lambda claim, _: sender.deliver(claim), sender.give_up),
}
