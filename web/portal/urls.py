from django.contrib.auth.views import LogoutView
from django.urls import include, path
from django.views.i18n import set_language

from web.portal.views import (
    accounts,
    assets,
    decisions,
    footage,
    media,
    messages,
    models,
    previews,
    projects,
    remotes,
    tasks,
)

urlpatterns = [
    path("sign-in/", accounts.SignIn.as_view(), name="sign_in"),
    path("sign-in/<str:code>/", accounts.sign_in_link, name="sign_in_link"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("language/", set_language, name="set_language"),
    path("", projects.index, name="projects"),
    path("projects/import/", projects.import_project, name="import_project"),
    path("projects/<int:project_id>/", projects.overview, name="project"),
    path("projects/<int:project_id>/verify/", projects.verify, name="verify_project"),
    path("projects/<int:project_id>/history/", projects.revisions, name="project_history"),
    path("projects/<int:project_id>/download/", projects.download, name="download_project"),
    path("projects/<int:project_id>/revert/", projects.revert, name="revert"),
    path("projects/<int:project_id>/settings/", projects.settings, name="project_settings"),
    path("projects/<int:project_id>/delete/", projects.delete, name="delete_project"),
    path("projects/<int:project_id>/tasks/new/", tasks.new, name="new_task"),
    path("tasks/<int:task_id>/", tasks.detail, name="task"),
    path("tasks/<int:task_id>/timeline/", tasks.timeline, name="task_timeline"),
    path("tasks/<int:task_id>/diff/", tasks.changes, name="task_diff"),
    path(
        "tasks/<int:task_id>/footage/<int:number>/<str:name>", footage.picture, name="task_footage"
    ),
    path("tasks/<int:task_id>/patch/", tasks.patch, name="task_patch"),
    path("tasks/<int:task_id>/send/", messages.send, name="message_task"),
    path("tasks/<int:task_id>/rename/", messages.rename, name="rename_task"),
    path("tasks/<int:task_id>/delete/", messages.delete, name="delete_task"),
    path("tasks/<int:task_id>/pictures/<int:picture_id>/", messages.picture, name="task_picture"),
    path("projects/<int:project_id>/images/", messages.assets, name="project_images"),
    path("tasks/<int:task_id>/steer/", decisions.steer, name="steer_task"),
    path("tasks/<int:task_id>/decide/<int:number>/", decisions.decide, name="decide"),
    *previews.urlpatterns,
    *assets.urlpatterns,
    *media.urlpatterns,
    *remotes.urlpatterns,
    path("settings/account/", accounts.account, name="account"),
    path("settings/tokens/", accounts.tokens, name="tokens"),
    path("settings/tokens/<int:token_id>/revoke/", accounts.revoke_token, name="revoke_token"),
    path("settings/models/", models.index, name="models"),
    path("settings/models/<slug:role>/", models.change, name="change_model"),
    path("settings/prices/", models.change_price, name="change_price"),
    path("", include("web.portal.team_urls")),
]
