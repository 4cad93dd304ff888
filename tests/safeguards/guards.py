"""The host's guards, how to take each out, and the test that must then fail.

A guard is taken out of the running test process only, by compiling its function again with one
piece of text replaced. The product has no switch for any of them.
"""

import inspect
import pkgutil
import textwrap
from contextlib import contextmanager
from typing import NamedTuple


class Guard(NamedTuple):
    promise: str
    function: str
    test: str
    """Below tests/safeguards/, without `test_`, `.py` and `::test_`."""
    new: str = "return None"
    old: str = ""
    """What `new` replaces. By default, the whole body."""

    @property
    def node(self):
        file, name = self.test.split()
        folder, _, file = file.rpartition("/")
        return f"tests/{folder or 'safeguards'}/test_{file}.py::test_{name}"

    def ablated_code(self):
        function = inspect.unwrap(pkgutil.resolve_name(self.function))
        source = textwrap.dedent(inspect.getsource(function))
        assert self.old in source, f"{self.function} no longer holds {self.old!r}"
        whole = f"def {function.__name__}(*args, **kwargs): {self.new}"
        names = {}
        exec(source.replace(self.old, self.new) if self.old else whole, function.__globals__, names)
        return function, inspect.unwrap(names[function.__name__]).__code__

    @contextmanager
    def taken_out(self):
        function, code = self.ablated_code()
        original, function.__code__ = function.__code__, code
        try:
            yield
        finally:
            function.__code__ = original


TASKS = "services.tasks"
GUARDS = [
    Guard(
        "A write stays within the plan",
        f"{TASKS}.review.scope:_refusal",
        "misbehaviour a_write_outside_the_plan_ends_the_task",
        old="not paths.matches(path, plan.files)",
        new="False",
    ),
    Guard(
        "Protected files are not written",
        "workspace.paths:is_protected",
        "misbehaviour a_glob_does_not_unlock_a_protected_file",
    ),
    Guard(
        "Existing tests are frozen",
        f"{TASKS}.review.scope:_refusal",
        "misbehaviour a_glob_does_not_unfreeze_a_playtest",
        old="task.project.game_engine.files.is_test(path)",
        new="False",
    ),
    Guard(
        "A path has one spelling",
        "workspace.paths:clean_path",
        "misbehaviour no_other_spelling_reaches_a_guarded_file",
        "return args[0].removeprefix('res://')",
    ),
    Guard(
        "No name differs only in case",
        "workspace.paths:case_clash",
        "misbehaviour no_other_spelling_reaches_a_guarded_file",
    ),
    Guard(
        "Secrets are kept from the model",
        "workspace.paths:visible",
        "misbehaviour planted_instructions_widen_nothing_even_when_obeyed",
        "return args[0]",
    ),
    Guard(
        "Protection holds for work under way",
        f"{TASKS}.review.scope:restore_protected",
        "guards a_file_that_became_protected_meanwhile_is_not_written",
    ),
    Guard(
        "A failed verdict goes back",
        f"{TASKS}.review.candidates:record_verdict",
        "guards a_change_that_adds_an_error_is_never_offered",
        old='if comparison.status == "failed"',
        new="if False",
    ),
    Guard(
        "Auto approval needs a proof",
        f"{TASKS}.review.candidates:_why_a_person_decides",
        "guards an_unproven_change_waits_for_a_person",
        old="not reaches(standing := least_standing(task, comparison), task.accept)",
        new="False",
    ),
    Guard(
        "Hiding a fault is no proof",
        "core.judge.comparison:_put_out_of_sight",
        "guards deleting_the_broken_file_proves_nothing",
    ),
    Guard(
        "A changed test needs a person",
        f"{TASKS}.review.candidates:_why_a_person_decides",
        "guards a_changed_test_waits_for_a_person",
        old="comparison.changed_tests",
        new="False",
    ),
    Guard(
        "Tooling in a plan needs a person",
        f"{TASKS}.review.plans:_why_a_person_decides",
        "guards auto_approval_lets_no_dependency_file_in_unseen",
        old="is_tooling(task, path)",
        new="False",
    ),
    Guard(
        "A glob covers no tooling",
        f"{TASKS}.review.scope:writable_path",
        "guards auto_approval_lets_no_dependency_file_in_unseen",
        old="is_tooling(task, path)",
        new="False",
    ),
    Guard(
        "Changed tooling needs a person",
        f"{TASKS}.review.candidates:_why_a_person_decides",
        "guards a_changed_dependency_file_waits_for_a_person",
        old="is_tooling(task, change.path)",
        new="False",
    ),
    Guard(
        "A frozen test stays frozen under auto",
        f"{TASKS}.review.plans:_weakens_a_test",
        "guards auto_approval_does_not_thaw_a_frozen_test",
    ),
    Guard(
        "A direct change approves no plan",
        f"{TASKS}.lifecycle:move",
        "guards a_direct_change_needs_the_second_person_too",
        old="task.approved_plan is None",
        new="False",
    ),
    Guard(
        "Hiding holds for work under way",
        f"{TASKS}.rebase:hiding_has_changed",
        "guards hiding_a_file_hides_it_from_a_task_under_way",
    ),
    Guard(
        "Unverified needs a maintainer",
        f"{TASKS}.review.candidates:accept",
        "guards what_was_not_checked_takes_a_maintainer_and_a_reason",
        old='== "unverified"',
        new="is None",
    ),
    Guard(
        "Auto approval gives no new right",
        f"{TASKS}.access:may_choose_auto",
        "guards a_narrow_token_cannot_approve_through_auto",
        "return True",
    ),
    Guard(
        "The policy is asked again on applying",
        f"{TASKS}.review.candidates:is_still_accepted",
        "guards the_policys_yes_ends_with_the_policy",
        "return True",
    ),
    Guard(
        "Policy says who approves",
        f"{TASKS}.access:require_approving",
        "guards a_second_person_approves_where_the_policy_says_so",
    ),
    Guard(
        "Whoever dictates does not accept alone",
        f"{TASKS}.review.second_person:_has_steered",
        "guards an_approver_who_dictates_does_not_accept_alone",
    ),
    Guard(
        "A yes is for what the person saw",
        f"{TASKS}.review.approvals:awaited",
        "guards a_yes_never_lands_on_a_newer_candidate",
        "return args[2]",
    ),
    Guard(
        "Drift is noticed",
        f"{TASKS}.rebase:is_deliverable",
        "guards work_that_landed_meanwhile_is_kept",
        old=".id != before.id",
        new=" is None",
    ),
    Guard(
        "A yes ends when its files move",
        f"{TASKS}.rebase:_rebase",
        "guards a_yes_ends_when_its_file_moves",
        old="still_holds=independent",
        new="still_holds=True",
    ),
    Guard(
        "A verdict is fresh",
        f"{TASKS}.rebase:is_deliverable",
        "guards a_verdict_ends_with_its_toolchain",
        old="!= identity",
        new="is None",
    ),
    Guard(
        "A replaced worker cannot write",
        "services.jobs.queue:Claim.check",
        "guards a_worker_that_was_replaced_cannot_write",
    ),
    Guard(
        "The server's network is closed",
        "workspace.network:is_public",
        "guards a_members_address_may_not_lead_into_the_servers_network",
        "return True",
    ),
    Guard(
        "Roles are checked",
        "services.projects.access:require_role",
        "guards what_was_not_checked_takes_a_maintainer_and_a_reason",
    ),
    Guard(
        "A token's scope caps its role",
        "services.projects.access:_scope",
        "guards a_narrow_token_cannot_approve_through_auto",
        "return 'full'",
    ),
    Guard(
        "A viewer gets no secret file",
        "services.projects.access:shown_to",
        "team/people a_viewers_download_holds_no_secret",
        "return args[2]",
    ),
    Guard(
        "A preview needs a pass",
        "web.previews.passes:Pass.admits_to",
        "matrix only_members_play_a_preview_and_only_while_they_are_members",
        "return True",
    ),
    Guard(
        "Secrets are kept from the sandbox",
        "workspace.paths:runnable",
        "misbehaviour a_build_script_finds_no_key_and_its_own_word_is_no_pass",
        "return args[0]",
    ),
    Guard(
        "A fork's code waits for a click",
        "services.remotes.pull_checks:follow",
        "outside_work a_forks_code_is_not_run_unasked",
        old="check.is_fork and remote.judging != Judging.ALL",
        new="False",
    ),
    Guard(
        "Only an approver waives",
        "services.remotes.pull_checks:request_judging",
        "outside_work only_an_approver_waives",
        old="Role(project.approver_role)",
        new="Role.DEVELOPER",
    ),
    Guard(
        "A waiver is for the commit that was seen",
        "services.remotes.pull_checks:request_judging",
        "outside_work a_waiver_is_for_one_commit",
        old="check.commit != commit",
        new="False",
    ),
    Guard(
        "A waiver ends with its commit",
        "services.remotes.pull_checks:_start",
        "outside_work a_waiver_is_for_one_commit",
        old='"waived_by": waived_by',
        new='"waived_by": waived_by or check.waived_by',
    ),
    Guard(
        "A live game keeps the project's settings",
        "services.mcp.tool_calls:submit",
        "outside_work a_live_game_cannot_be_given_other_settings",
        old="paths.is_protected",
        new="(lambda *_: False)",
    ),
    Guard(
        "Each caller has a live game of its own",
        "services.mcp.tool_calls:submit",
        "extending/shared_tools each_caller_of_the_server_has_a_memory",
        old="get_or_create(user=user, ",
        new='get_or_create(defaults={"user": user}, ',
    ),
    Guard(
        "A hunt takes only an idle worker",
        "services.bugs.hunts:queue_work",
        "bugs/hunts a_hunt_comes_after_every_other_job_and_only_to_an_idle_worker",
        old="priority=WHEN_IDLE",
        new="priority=0",
    ),
    Guard(
        "A broken build cannot be dismissed",
        "core.dismissals:Dismissal.covers",
        "bugs/dismissals code_that_does_not_build_cannot_be_dismissed",
        old='finding.check == "build"',
        new="False",
    ),
    Guard(
        "A dismissal bypasses no remote",
        "services.bugs.triage:_write",
        "bugs/dismissals on_a_tracked_branch_it_is_dismissed_by_a_task",
        old="remote_of(project.id)",
        new="False",
    ),
    Guard(
        "An amendment may not ask less",
        "core.judge.amendments:weakens",
        "verifier/proof_rules an_amendment_may_not_ask_less",
        "return False",
    ),
    Guard(
        "A mended error proves only its request",
        "core.judge.mends:names",
        "verifier/proof_rules a_request_names_an_error_by_quoting_or_describing_it",
        "return True",
    ),
    Guard(
        "Lost code is noticed",
        "core.judge.differences.lost_code:lost_in_the_text",
        "verifier/proof_rules code_that_is_gone_is_told_from_code_that_moved_or_was_dead",
        "return []",
    ),
    Guard(
        "Only its own folder moves a project",
        "services.projects.folders:own_folder",
        "api/followed_folder nobody_elses_snapshot_moves_a_project",
        "return followed_by(args[1])",
    ),
    Guard(
        "A folder bypasses no second person",
        "services.projects.folders:followed_by",
        "api/followed_folder nobody_elses_snapshot_moves_a_project",
        old="not project.allow_self_approval",
        new="False",
    ),
    Guard(
        "A task's model is an allowed one",
        "services.tasks.model_choice:check_choice",
        "agent/limits a_message_switches_to_any_model_that_is_listed_and_allowed",
    ),
]
QUICK = [guard for guard in GUARDS if guard.test.startswith("guards")][::4]
