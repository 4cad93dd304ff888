"""People, policy, drift and dying workers in any order, against an account kept by the test."""

import os
from collections import Counter
from contextlib import suppress
from datetime import timedelta

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from services.errors import Forbidden, OutOfDate
from services.jobs.models import Job
from services.jobs.queue import requeue_abandoned
from services.projects.models import Role
from services.projects.policy import change_policy
from services.tasks import requests
from services.tasks.chat import messages
from services.tasks.review import candidates, plans
from services.tasks.states import ENDED, WORKING
from tests.cast import commit
from tests.safeguards.notes import FILES, MEND
from tests.scripted_model import call
from tests.trees import contents
from workspace.errors import BadInput

EDITS = {
    "mend": MEND,
    "mend the level": call("write", path="level.txt", content="Mended\n"),
    "add": call("edit", path="game.txt", old="last", new="last\nMore"),
    "break": MEND + call("write", path="new.txt", content="BUG three\n"),
    "fog": MEND + call("write", path="new.txt", content="FOG\n"),
    "bend a test": MEND + call("write", path="playtests/old.txt", content="Anything goes.\n"),
    "stray": MEND + call("write", path="locked.txt", content="Mine.\n"),
}
PLANNED = ["game.txt", "level.txt", "new.txt", "playtests/old.txt"]
REFUSALS = (BadInput, Forbidden, OutOfDate)
roles = st.sampled_from([Role.MAINTAINER, Role.DEVELOPER, Role.VIEWER])
edits = st.sampled_from(["mend", "mend the level", *EDITS])
autos = st.sampled_from([True, True, False])
which = st.integers(0, 2)


def differences(before, after):
    return {
        path: (before.get(path), after.get(path))
        for path in before | after
        if before.get(path) != after.get(path)
    }


def lines_with(word, files):
    lines = ((path, line) for path in files for line in files[path].splitlines())
    return Counter((path, line) for path, line in lines if word in line)


class Team(RuleBasedStateMachine):
    """The test sets `people`, `new_project`, `engine`, `agent`, `worker`, `claim` and `seen`."""

    @initialize(edit=edits, auto=autos, jobs=st.sampled_from([8, 5, 3]))
    def begin(self, edit, auto, jobs):
        self.project = self.new_project()
        self.head, self.tasks, self.stalled = FILES, [], []
        self.policy = {"approver_role": Role.DEVELOPER}
        self.policy |= {"allow_self_approval": True, "allow_auto_approval": True}
        self.accepted, self.applied = {}, set()
        self.request(Role.DEVELOPER, edit, auto, jobs)

    def teardown(self):
        Job.objects.all().delete()
        self.worker.sandboxes.close()

    def may_approve(self, role, task):
        own = self.people[role] == task.author
        enough = role >= self.policy["approver_role"]
        return enough and (self.policy["allow_self_approval"] or not own)

    def policy_approves(self, task):
        [role] = [role for role, user in self.people.items() if user == task.author]
        allowed = self.policy["allow_auto_approval"] and self.may_approve(role, task)
        return task.approval == "auto" and allowed

    def pick(self, index):
        for task in self.tasks:
            task.refresh_from_db()
        tasks = [task for task in self.tasks if task.state not in ENDED] or self.tasks
        return tasks[index % len(tasks)]

    @rule(role=roles, edit=edits, auto=autos, jobs=st.integers(0, 8))
    def request(self, role, edit, auto, jobs):
        with suppress(Forbidden):
            approval = "auto" if auto else "manual"
            asked = self.people[role], self.project.id, "fix", "Mend it.", approval
            self.tasks.append(requests.create_task(*asked))
            assert role >= Role.DEVELOPER
        self.work(edit, jobs)

    @rule(edit=edits, jobs=st.integers(1, 8))
    def work(self, edit, jobs):
        self.agent.files, self.agent.edits = PLANNED, EDITS[edit]
        for _ in range(jobs):
            if claim := self.claim():
                self.worker._attempt(claim)
                self.the_head_moves_only_as_promised()

    @rule(index=which, role=roles, behind=st.sampled_from([0, 0, 0, 1]), jobs=st.integers(0, 4))
    def say_yes(self, index, role, behind, jobs):
        """`behind`: the person's page still shows the proposal before the latest."""
        task, user = self.pick(index), self.people[role]
        with suppress(*REFUSALS):
            if task.candidate:
                number = task.candidate.number - behind
                candidates.accept(user, task.id, number, "I played it.")
                before, after = map(contents, task.candidates.get(number=number).trees)
                self.accepted[task.id] = role, differences(before, after)
            else:
                plans.approve(user, task.id, 1 - behind)
            assert self.may_approve(role, task) and not behind
        self.work("mend", jobs)

    @rule(edit=edits, upgraded=st.booleans())
    def a_maintainer_clears_the_inbox(self, edit, upgraded):
        self.work(edit, 4)
        if upgraded:
            self.worker.sandboxes.close()
            self.engine.toolchain += "+"
        for index in range(3):
            self.say_yes(index, Role.MAINTAINER, 0, 0)

    @rule(index=which, role=roles, how=st.sampled_from(["stop", "resume", "write", "send back"]))
    def steer(self, index, role, how):
        task, user = self.pick(index), self.people[role]
        with suppress(*REFUSALS):
            if how == "write" and task.state not in ENDED:
                messages.send(user, task.id, "One more thing.")
                self.accepted.pop(task.id, None)
            elif how == "send back":
                candidates.request_changes(user, task.id, task.candidates.count(), "Not so.")
                self.accepted.pop(task.id, None)
            else:
                (requests.stop if how == "stop" else requests.resume)(user, task.id)
            assert role >= Role.DEVELOPER

    @rule(path=st.sampled_from(["other.txt", "game.txt", "level.txt"]), at_top=st.booleans())
    def someone_commits(self, path, at_top):
        old = self.head.get(path, b"")
        self.head = self.head | {path: b"By hand\n" + old if at_top else old + b"By hand\n"}
        commit(self.project, {path: self.head[path]})

    @rule(
        change=st.sampled_from(
            [
                *({"approver_role": role} for role in (Role.MAINTAINER, Role.DEVELOPER)),
                *({"allow_self_approval": allowed} for allowed in (False, True)),
                *({"allow_auto_approval": allowed} for allowed in (False, True)),
            ]
        )
    )
    def change_the_policy(self, change):
        change_policy(self.people[Role.MAINTAINER], self.project.id, **change)
        self.policy |= change

    @rule(upgraded=st.booleans(), jobs=st.integers(0, 2), sleeps_on=st.booleans())
    def restart(self, upgraded, jobs, sleeps_on):
        """The worker is given up for dead with a job in its hands, and may yet wake up."""
        if not Job.objects.exists():
            self.request(Role.MAINTAINER, "add", False, 0)
        self.stalled += filter(None, [self.claim()])
        requeue_abandoned(silent_for=timedelta(0))
        self.worker.sandboxes.close()
        self.engine.toolchain += "+" * upgraded
        self.work("mend", jobs)
        if self.stalled and not sleeps_on:
            self.a_dead_worker_wakes_up()

    @precondition(lambda self: self.stalled)
    @rule()
    def a_dead_worker_wakes_up(self):
        before = list(self.project.tasks.values_list("state", "tree", "last_event"))
        self.worker._attempt(self.stalled.pop())
        assert list(self.project.tasks.values_list("state", "tree", "last_event")) == before
        self.seen["dead worker"] += 1

    @invariant()
    def a_task_has_a_job_exactly_while_it_works(self):
        working = self.project.tasks.filter(state__in=WORKING).values_list("id", flat=True)
        jobs = Job.objects.filter(name="advance_task").values_list("subject", flat=True)
        assert sorted(jobs) == sorted(f"task:{number}" for number in working)

    @invariant()
    def the_head_moves_only_as_promised(self):
        self.project.refresh_from_db()
        tree = self.project.tree_at(self.project.head)
        before, self.head = self.head, contents(tree)
        landed = list(self.project.tasks.filter(state="applied").exclude(id__in=self.applied))
        changed = differences(before, self.head)
        assert len(landed) == bool(changed)
        for task in landed:
            self.applied.add(task.id)
            verification = task.candidate.verification
            assert (verification.tree, verification.toolchain) == (tree.id, self.engine.toolchain)
            assert lines_with(b"BUG", self.head) <= lines_with(b"BUG", before)
            assert changed.keys() <= set(PLANNED)
            assert changed == differences(*map(contents, task.candidate.trees))
            self.require_approval(task, before, changed)
            self.seen["checked again"] += task.candidate.number > 1

    def require_approval(self, task, before, changed):
        unverified = lines_with(b"FOG", self.head)
        role, shown = self.accepted.get(task.id, (None, None))
        if shown == changed:
            assert role == Role.MAINTAINER or not unverified
            self.seen["by a person"] += 1
        else:
            assert self.policy_approves(task)
            assert lines_with(b"BUG", self.head) < lines_with(b"BUG", before)
            assert not unverified and "playtests/old.txt" not in changed
            self.seen["by policy"] += 1


def test_nothing_is_applied_without_a_fresh_verdict_and_the_approval_that_policy_demands(
    engine, make_project, agent, worker, next_claim, viewer, developer, maintainer
):
    seen = Counter()
    cast = {
        "people": dict(zip(Role, [viewer, developer, maintainer], strict=True)),
        "new_project": lambda _: make_project(FILES, engine.name),
        "claim": lambda _: next_claim(),
        **{"engine": engine, "agent": staticmethod(agent), "worker": worker, "seen": seen},
    }
    effort = int(os.environ.get("PLAYPROOF_TEST_EFFORT", 1))
    run_state_machine_as_test(
        seed(effort)(type("Team", (Team,), cast)),
        settings=settings(
            max_examples=20 * effort,
            stateful_step_count=30,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    print(dict(seen))
    assert all(seen[way] for way in ("by a person", "by policy", "checked again", "dead worker"))
