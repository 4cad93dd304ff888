"""The server compares frame rates when it is asked to."""

import pytest

from services.projects.verifications import reusable

pytestmark = pytest.mark.usefixtures("real_programs")


def test_the_projects_page_compares_frame_rates(client, developer, project, work):
    client.force_login(developer)
    client.post(f"/projects/{project.id}/verify/", {"frame_rates": "on"})
    work()
    assert "Compare frame rates" in client.get(f"/projects/{project.id}/").text
    asked = project.verifications.latest("id")
    assert "frame rates" in asked.verdict.checks[3].steps
    assert reusable(project, asked.tree, asked.verifier, asked.toolchain) != asked
