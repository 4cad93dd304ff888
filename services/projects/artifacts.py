"""Files made from a tree, such as a build or pictures. They are kept as a git tree of their own."""

from collections.abc import Mapping

from services import live
from services.projects.models import Artifact, Project
from workspace.git.tree import File, Tree


def store_artifact(
    project: Project, tree: str, kind: str, files: Mapping[str, bytes | File]
) -> Tree:
    made = Tree.empty(project.repository.git).with_files(files)
    project.flush(made.id, known=project.tree_at(project.head).id)
    Artifact.objects.update_or_create(
        project=project, tree=tree, kind=kind, defaults={"files": made.id}
    )
    live.announce(f"project.{project.id}")
    return made


def find_artifact(project: Project, tree: str, kind: str) -> Tree | None:
    artifact = project.artifacts.filter(tree=tree, kind=kind).first()
    return project.repository.tree(artifact.files) if artifact else None
