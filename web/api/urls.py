from django.urls import include, path, re_path

from web.api import (
    decisions,
    docs,
    errors,
    folders,
    footage,
    messages,
    model_settings,
    previews,
    projects,
    tasks,
    verifications,
)

version_1 = [
    path("projects/", projects.Projects.as_view()),
    path("projects/<int:id>/", projects.OneProject.as_view()),
    path("projects/<int:id>/archive/", projects.Archive.as_view()),
    path("projects/<int:id>/history/", projects.History.as_view()),
    path("projects/<int:id>/revert/", projects.Revert.as_view()),
    path("projects/<int:id>/snapshots/", folders.Snapshots.as_view()),
    path("projects/<int:id>/blobs/", folders.Blobs.as_view()),
    path("projects/<int:id>/verifications/", verifications.Verifications.as_view()),
    path("verifications/<int:id>/", verifications.OneVerification.as_view()),
    path("tasks/", tasks.Tasks.as_view()),
    path("tasks/<int:id>/", tasks.OneTask.as_view()),
    path("tasks/<int:id>/events/", tasks.Events.as_view()),
    path("tasks/<int:id>/messages/", messages.Messages.as_view()),
    path("tasks/<int:id>/pictures/<int:picture>/", messages.OnePicture.as_view()),
    path("tasks/<int:id>/diff/", tasks.Diff.as_view()),
    path("tasks/<int:id>/candidate/<int:number>/footage/<str:name>", footage.Footage.as_view()),
    path("tasks/<int:id>/offer/", folders.Offers.as_view()),
    path("tasks/<int:id>/changes/", folders.Changes.as_view()),
    *decisions.urlpatterns,
    *previews.urlpatterns,
    path("models/", model_settings.Models.as_view()),
    path("models/<slug:role>/", model_settings.RoleModel.as_view()),
    path("models/<slug:role>/available/", model_settings.AvailableModels.as_view()),
    path("models/<slug:role>/test/", model_settings.ModelTest.as_view()),
]

urlpatterns = [
    path("v1/", include(version_1)),
    path("schema/", docs.Schema.as_view(), name="api-schema"),
    path("docs/", docs.Docs.as_view(), name="api-docs"),
    re_path("", errors.unknown_route),
]
