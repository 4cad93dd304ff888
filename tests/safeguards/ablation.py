"""A pytest plugin: each guard's test has to pass, and then to fail once the guard is out."""

from _pytest.runner import runtestprotocol


class Ablation:
    def __init__(self, guards):
        self.guards = guards
        self.shown = []

    def pytest_runtestloop(self, session):
        def outcome(node):
            """Of all its cases, if the test has parameters."""
            cases = (item for item in session.items if item.nodeid.partition("[")[0] == node)
            # With the session as what comes next, its database is kept.
            runs = [runtestprotocol(item, log=False, nextitem=session) for item in cases]
            reports = [report for run in runs for report in run]
            return next((f"failed in {one.when}" for one in reports if not one.passed), "passed")

        for guard in self.guards:
            with_it = outcome(guard.node)
            with guard.taken_out():
                without = outcome(guard.node)
            self.shown += [guard] * ((with_it, without) == ("passed", "failed in call"))
            print(f"{guard.promise:<42} in: {with_it:<8} out: {without}", flush=True)
        return True
