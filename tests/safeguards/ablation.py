"""A pytest plugin: each guard's test has to pass, and then to fail once the guard is out."""

from _pytest.runner import runtestprotocol


class Ablation:
    def __init__(self, guards):
        self.guards = guards
        self.shown = []

    def pytest_runtestloop(self, session):
        def outcome(item):
            # With the session as what comes next, its database is kept.
            reports = runtestprotocol(item, log=False, nextitem=session)
            return next((f"failed in {one.when}" for one in reports if not one.passed), "passed")

        items = {item.nodeid: item for item in session.items}
        for guard in self.guards:
            with_it = outcome(items[guard.node])
            with guard.taken_out():
                without = outcome(items[guard.node])
            self.shown += [guard] * ((with_it, without) == ("passed", "failed in call"))
            print(f"{guard.promise:<40} in: {with_it:<8} out: {without}", flush=True)
        return True
