"""The open pull requests of a tracked project."""

from services.remotes.models import Remote
from tests.verifier.test_report import judgement


def case_pull_checks(site):
    url = f"{site.url}settings/git/"
    remote = Remote.objects.create(project=site.project, url="https://example.com/game.git")
    _, verdict, comparison, _ = judgement("Null instance.")
    data = {
        "verdict": verdict.model_dump(),
        "comparison": comparison.model_dump(),
        "waivable": True,
    }
    pull = {"title": "Faster", "url": "https://example.com/7", "commit": "a" * 40}
    held = remote.pull_checks.create(**pull, number=1, status="held")
    failed = remote.pull_checks.create(**pull, number=2, status="failed", data=data)
    remote.pull_checks.create(
        **pull, number=3, status="unverified", problem="Gone.", waived_by="me"
    )
    site.get(url, "Judge it", "Judge again", "Waive<", "Waived by me", "Gone.")
    assert "Judge again" not in site.get(url, "From a fork", user="viewer")
    site.get(f"/pull-checks/{held.id}/", "Open pull requests")
    site.get(f"/pull-checks/{failed.id}/", "#2 Faster", "Null instance.", user="viewer")
