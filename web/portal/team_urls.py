from django.urls import include, path

from web.portal.views import accounts, audit, members, people, queue, usage, webhooks

of_a_project = [
    path("policy/", members.change_policy, name="change_policy"),
    path("members/", members.index, name="members"),
    path("members/remove/", members.remove, name="remove_member"),
    path("webhooks/", webhooks.index, name="webhooks"),
    path("webhooks/<int:webhook_id>/", webhooks.detail, name="webhook"),
    path("usage/", usage.month, name="project_usage"),
    path("audit/", audit.log, name="project_audit"),
]

urlpatterns = [
    path("queue/", queue.whole_board, name="queue"),
    path("queue/inbox/", queue.inbox, name="inbox"),
    path("queue/tasks/<int:task_id>/", queue.arrange, name="arrange_task"),
    path("invitations/<str:code>/", people.open_invitation, name="invitation"),
    path("reset/<str:code>/", accounts.reset_link, name="reset_link"),
    path("join/", people.join, name="join"),
    path("settings/people/", people.index, name="people"),
    path("settings/people/<int:person_id>/", people.change, name="change_person"),
    path("settings/people/<int:person_id>/reset/", people.reset, name="reset_password"),
    path("settings/invitations/<int:invitation_id>/", people.revoke, name="revoke_invitation"),
    path("settings/usage/", usage.month, name="usage"),
    path("settings/audit/", audit.log, name="audit"),
    path("projects/<int:project_id>/settings/", include(of_a_project)),
]
