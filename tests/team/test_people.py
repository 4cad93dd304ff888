from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from websockets.exceptions import ConnectionClosed

from services.accounts import attempts
from services.accounts.models import Attempts, Invitation, User
from services.projects.models import Role
from services.team import members
from services.team.credentials import issue_token
from tests.api.support import answer, refusal, unzipped
from tests.cast import commit
from tests.team.support import PASSWORD, logged, scoped, secret_on, socket, with_token
from web.sockets import feeds


def join(link, username="invitee", password=PASSWORD, client=None):
    client = client or Client()
    form = {"username": username, "password": password, "again": password}
    page = client.get(link).url
    return client.post(page, form, follow=True) if "join" in page else client.get(page)


def sign_in(username, password, address="192.0.2.1"):
    form = {"username": username, "password": password}
    return Client(REMOTE_ADDR=address).post("/sign-in/", form)


@pytest.fixture
def invite(api, administrator):
    body = {"email": "Invitee@example.com"}
    return lambda **more: answer(api(administrator).send("invitations/", body | more), 201)


def test_an_invitation_admits_one_person_to_its_project(browser, administrator, project):
    form = {"email": "invitee@example.com", "project_id": project.id, "role": Role.VIEWER}
    link = secret_on(browser(administrator).post("/settings/people/", form))
    assert "Coin Dash" in Client().get(link, follow=True).text
    assert "Coin Dash" in join(link).text
    invitee = User.objects.get(username="invitee")
    assert (invitee.memberships.get().role, invitee.is_superuser) == (Role.VIEWER, False)
    assert sign_in("invitee", PASSWORD).status_code == 302
    assert "already used" in join(link, "second").text
    assert not User.objects.filter(username="second")


@pytest.mark.parametrize(
    ("username", "password", "cause"),
    [
        ("ADMIN", PASSWORD, "taken"),
        ("ａｄｍｉｎ", PASSWORD, "taken"),
        ("two words", PASSWORD, "valid username"),
        ("..", PASSWORD, "dots"),
        ("invitee", "password", "too common"),
    ],
)
def test_a_refused_sign_up_keeps_its_invitation(invite, username, password, cause):
    link = invite()["url"]
    assert cause in join(link, username, password).text
    assert join(link, "新人").context["user"].username == "新人"


def test_an_invitation_ends_when_expired_revoked_or_replaced(invite, api, administrator):
    replaced, revoked = invite(), invite()
    assert "url" not in answer(api(administrator).read("invitations/"))["results"][0]
    api(administrator).send(f"invitations/{revoked['id']}/", method="DELETE")
    expired = invite(email="late@example.com")
    Invitation.objects.update(expires_at=timezone.now())
    for invitation in (replaced, revoked, expired):
        assert "already used" in join(invitation["url"]).text


def test_each_tab_joins_by_its_own_invitation(invite, project):
    client = Client()
    first = client.get(invite(project=project.id, role="viewer")["url"]).url
    second = client.get(invite(email="boss@example.com", administrator=True)["url"]).url
    assert "Viewer" in client.get(first).text and "Administrator" in client.get(second).text
    assert "already used" in Client().get(second, follow=True).text
    client.post(first, {"username": "invitee", "password": PASSWORD, "again": PASSWORD})
    invitee = User.objects.get(username="invitee")
    assert (invitee.email, invitee.is_superuser) == ("invitee@example.com", False)


def test_a_person_is_known_by_address_or_name_in_any_case(invite, project, maintainer):
    join(invite()["url"], "Artist")
    assert "taken" in join(invite(email="b@example.com")["url"], "INVITEE@example.com").text
    User.objects.create_user("invitee@example.com")
    for typed in ("artist", "ARTIST ", "Invitee@Example.com", "invitee@example.com"):
        assert sign_in(typed, PASSWORD).status_code == 302
        assert (
            members.set_member(maintainer, project.id, typed, Role.VIEWER).user.username == "Artist"
        )
    guesses = ["artist", "invitee@example.com"] * 3
    assert [sign_in(typed, "wrong").status_code for typed in guesses][-2:] == [200, 429]


def test_a_demoted_administrators_invitations_lapse(invite, api, administrator, developer):
    link = invite(administrator=True)["url"]
    answer(api(administrator).send(f"people/{developer.id}/", {"administrator": True}, "PATCH"))
    answer(api(developer).send(f"people/{administrator.id}/", {"administrator": False}, "PATCH"))
    assert "already used" in join(link).text


def test_guessing_is_stopped_without_locking_the_owner_out(developer):
    developer.set_password(PASSWORD)
    developer.save()
    for name in ("developer", " developer", "Developer", "ｄeveloper", "developer"):
        assert sign_in(name, "wrong").status_code == 200
    stopped = sign_in("developer", PASSWORD)
    assert (stopped.status_code, "sessionid" in stopped.cookies) == (429, False)
    assert "Try again in 15 min" in stopped.text
    assert sign_in("developer", PASSWORD, "192.0.2.2").status_code == 302
    Attempts.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert {sign_in("developer", PASSWORD).status_code for _ in range(7)} == {302}


def test_guessing_is_also_counted_by_name_and_by_address(db, monkeypatch):
    monkeypatch.setattr(attempts, "FOR_NAME", 2)
    monkeypatch.setattr(attempts, "FOR_ADDRESS", 2)
    assert [sign_in("a", "x", f"192.0.2.{n}").status_code for n in range(3)] == [200, 200, 429]
    assert [sign_in(name, "x", "192.0.2.9").status_code for name in "bcd"] == [200, 200, 429]


def test_deactivating_ends_tokens_and_sessions_for_good(api, browser, administrator, developer):
    token, session = api(developer), browser(developer)
    for action in ("deactivate", "reactivate"):
        browser(administrator).post(f"/settings/people/{developer.id}/", {"action": action})
    refusal(token.read("me/"), 401)
    assert session.get("/").status_code == 302
    assert logged("person") == [("admin", "person.deactivated"), ("admin", "person.reactivated")]


def test_a_reset_ends_the_old_password_and_lets_its_owner_set_one(api, administrator, developer):
    developer.set_password("forgotten")
    developer.save()
    link = answer(api(administrator).send(f"people/{developer.id}/reset-password/"))["url"]
    assert [sign_in("developer", "forgotten").status_code for _ in range(6)] == [200] * 5 + [429]
    client = Client(REMOTE_ADDR="192.0.2.1")
    assert "sessionid" not in Client().get(link).cookies
    account = client.post(f"{link}?next=/settings/account/").url
    client.post(account, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert sign_in("developer", PASSWORD).status_code == 302
    assert "already used" in client.post(link, follow=True).text


def test_the_last_administrator_and_maintainer_stay(api, administrator, project, maintainer):
    admin, member = api(administrator), f"projects/{project.id}/members"
    for change in ({"active": False}, {"administrator": False}):
        refused = admin.send(f"people/{administrator.id}/", change, "PATCH")
        assert "last administrator" in refusal(refused, 400)
    for refused in (
        admin.send(f"{member}/maintainer/", {"role": "developer"}, "PUT"),
        api(maintainer).send(f"{member}/maintainer/", method="DELETE"),
    ):
        assert "last maintainer of Coin Dash" in refusal(refused, 400)
    answer(api(maintainer).send(f"{member}/developer/", {"role": "maintainer"}, "PUT"))
    assert api(maintainer).send(f"{member}/maintainer/", method="DELETE").status_code == 204


def test_even_a_last_maintainer_is_deactivated_at_once(api, administrator, project, maintainer):
    token = api(maintainer)
    answer(api(administrator).send(f"people/{maintainer.id}/", {"active": False}, "PATCH"))
    refusal(token.read("me/"), 401)


def test_members_are_added_changed_and_removed(browser, project, maintainer, developer, outsider):
    page = f"/projects/{project.id}/settings/members/"
    form = {"username": "outsider", "role": Role.DEVELOPER}
    assert browser(developer).post(page, form).status_code == 403
    assert "invite" in browser(maintainer).post(page, form | {"username": "nobody"}).text
    browser(maintainer).post(page, form)
    browser(maintainer).post(page, form | {"role": Role.VIEWER})
    assert browser(outsider).get(page).status_code == 200
    token = scoped(outsider, "read", project)
    browser(maintainer).post(f"{page}remove/", form)
    assert browser(outsider).get(page).status_code == 404
    refusal(token.read("me/"), 401)
    actions = [action for _, action in logged("member")]
    assert actions == ["member.added", "member.changed", "member.removed"]


def test_removing_someone_closes_their_sockets(
    address, api, bearer, administrator, project, maintainer, developer, viewer, monkeypatch
):
    monkeypatch.setattr(feeds, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(feeds, "ACCESS_SECONDS", 0.05)
    with (
        socket(address, f"projects/{project.id}/", bearer(developer)) as removed,
        socket(address, "queue/", bearer(viewer)) as deactivated,
    ):
        assert "current" in removed.recv(20) and "current" in deactivated.recv(20)
        members.remove_member(maintainer, project.id, "developer")
        answer(api(administrator).send(f"people/{viewer.id}/", {"active": False}, "PATCH"))
        for ended in (removed, deactivated):
            with pytest.raises(ConnectionClosed, match="4403"):
                while ended.recv(20):
                    pass


def test_a_viewers_download_holds_no_secret(api, browser, project, developer, viewer):
    commit(project, {".env": "KEY=private", "deal.txt": "private"})
    before_hiding = project.head
    commit(project, {"playproof.yaml": "hidden: [deal.txt]"})
    route = f"projects/{project.id}/archive/"
    assert {".env", "deal.txt"} <= unzipped(api(developer).read(route)).keys()
    for download in (
        api(viewer).read(route),
        api(viewer).read(route, revision=before_hiding),
        with_token(issue_token(developer, "Reader", "read")).read(route),
        browser(viewer).get(f"/projects/{project.id}/download/"),
    ):
        files = unzipped(download)
        assert "player.gd" in files and not {".env", "deal.txt"} & files.keys()
