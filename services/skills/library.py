"""Finding, saving and switching skills. Without a `project_id`, they are the user's own."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import IO, Any

from django.db import models, transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from services.accounts.models import User
from services.audit import log as audit
from services.errors import NotFound, first_of
from services.projects.access import project_for, require_whole_account
from services.projects.models import Project, Role
from services.skills.format import FILE, Skill, decoded, from_files, from_upload, parse
from services.skills.models import StoredSkill, SwitchedOff
from workspace import paths
from workspace.errors import BadInput
from workspace.git.tree import Tree

FOLDER = ".agents/skills"
MAX_SKILLS = 100


class Origin(models.TextChoices):
    """In order of precedence among skills of one name."""

    PROJECT = "project", gettext_lazy("Project")
    FILES = "files", gettext_lazy("In the game's files")
    PERSONAL = "personal", gettext_lazy("Personal")
    BUILT_IN = "built-in", gettext_lazy("Built in")


@dataclass(frozen=True)
class Entry:
    skill: Skill
    origin: Origin
    enabled: bool = True
    problem: str = ""
    """Why a SKILL.md among the game's files cannot be used."""
    row: int | None = None
    tree: Tree | None = None

    def files(self) -> dict[str, str]:
        """Those beside SKILL.md, which listing the skills does not load."""
        if self.row:
            return StoredSkill.objects.values_list("files", flat=True).get(id=self.row)
        if self.tree and not self.problem:
            return dict(from_files({path: self.tree.read(path) for path in self.tree.files}).files)
        return {}


def available(user: User, project: Project, tree: Tree) -> list[Entry]:
    """What this person's tasks in the project could use, switched on or not."""
    mine = models.Q(project=project) | models.Q(owner=user)
    off = set(SwitchedOff.objects.filter(mine).values_list("owner", "name"))
    found = [*_stored(mine), *_among_files(tree), *_built_in()]
    by_name: dict[str, Entry] = {}
    for entry in sorted(found, key=lambda entry: Origin.values.index(entry.origin)):
        if project.engine in (entry.skill.engines or [project.engine]):
            owner = user.id if entry.origin == Origin.PERSONAL else None
            entry = _switched(entry, (owner, entry.skill.name) in off)
            if entry.enabled or not owner:
                by_name.setdefault(entry.skill.name, entry)
    return sorted(by_name.values(), key=lambda entry: entry.skill.name)


def skills_of(user: User, project_id: int | None = None) -> list[Entry]:
    if project_id is not None:
        project = project_for(user, project_id)
        return available(user, project, project.tree_at(project.head))
    require_whole_account(user)
    off = set(SwitchedOff.objects.filter(owner=user).values_list("name", flat=True))
    return [_switched(entry, entry.skill.name in off) for entry in _stored(models.Q(owner=user))]


def skill_for(user: User, project_id: int | None, name: str) -> Entry:
    for entry in skills_of(user, project_id):
        if entry.skill.name == name:
            return entry
    raise NotFound(_("There is no such skill."))


def save_skill(
    user: User,
    project_id: int | None,
    *,
    text: str = "",
    upload: IO[bytes] | None = None,
    replacing: str = "",
) -> Entry:
    """`replacing` names the skill that is being edited. Its files stay unless new ones come."""
    place = _place(user, project_id)
    skill = from_upload(upload) if upload else parse(text)
    if (project := place["project"]) and project.engine not in (skill.engines or [project.engine]):
        raise BadInput(_("This skill is only for: %s.") % ", ".join(skill.engines))
    with transaction.atomic():
        stored = StoredSkill.objects.filter(**place)
        row = _row(place, replacing) if replacing else StoredSkill(**place)
        if stored.filter(name=skill.name).exclude(name=replacing).exists():
            raise BadInput(_("A skill named %s exists. Open it to change it.") % skill.name)
        if not replacing and stored.count() >= MAX_SKILLS:
            raise BadInput(_("There can be at most %d skills here.") % MAX_SKILLS)
        if skill.name != replacing:
            switches = SwitchedOff.objects.filter(**place)
            switches.filter(name=skill.name).delete()
            switches.filter(name=replacing).update(name=skill.name)
        row.name, row.text = skill.name, skill.text
        row.files = skill.files or row.files
        row.save()
        _audit(user, "skill.saved", skill.name, place)
    return skill_for(user, project_id, skill.name)


@transaction.atomic
def delete_skill(user: User, project_id: int | None, name: str) -> None:
    place = _place(user, project_id)
    _row(place, name).delete()
    SwitchedOff.objects.filter(**place, name=name).delete()
    _audit(user, "skill.deleted", name, place)


@transaction.atomic
def switch_skill(user: User, project_id: int | None, name: str, enabled: bool) -> Entry:
    place = _place(user, project_id)
    entry = skill_for(user, project_id, name)
    if project_id and entry.origin == Origin.PERSONAL:
        raise BadInput(_("That is a personal skill. Switch it in your own settings."))
    if enabled:
        SwitchedOff.objects.filter(**place, name=name).delete()
    else:
        SwitchedOff.objects.get_or_create(**place, name=name)
    _audit(user, "skill.switched", name, place, enabled=enabled)
    return skill_for(user, project_id, name)


def _place(user: User, project_id: int | None) -> dict[str, Any]:
    if project_id is not None:
        return {"owner": None, "project": project_for(user, project_id, Role.MAINTAINER)}
    # Personal skills reach every project, which a token for one of them must not.
    require_whole_account(user)
    return {"owner": user, "project": None}


def _row(place: dict[str, Any], name: str) -> StoredSkill:
    wanted = StoredSkill.objects.filter(**place, name=name)
    return first_of(wanted, _("No skill of that name was saved here."))


def _audit(user: User, action: str, name: str, place: dict[str, Any], **details: Any) -> None:
    audit.record(user, action, name, place["project"], **details)


def _switched(entry: Entry, off: bool) -> Entry:
    return replace(entry, enabled=entry.enabled and not off)


_parsed = lru_cache(maxsize=256)(parse)


def _stored(whose: models.Q) -> Iterator[Entry]:
    rows = StoredSkill.objects.filter(whose).order_by("name").values_list("id", "owner", "text")
    for row, owner, text in rows:
        yield Entry(_parsed(text), Origin.PERSONAL if owner else Origin.PROJECT, row=row)


def _among_files(tree: Tree) -> Iterator[Entry]:
    folder = paths.visible(tree).subtree(FOLDER)
    names = [path.partition("/")[0] for path in folder.files if path.partition("/")[2] == FILE]
    for name in names[:MAX_SKILLS]:
        try:
            skill = _parsed(decoded(folder.read(f"{name}/{FILE}")))
            yield Entry(skill, Origin.FILES, tree=folder.subtree(name))
        except BadInput as error:
            yield Entry(Skill(name, "", "", ""), Origin.FILES, enabled=False, problem=str(error))


@cache
def _built_in() -> list[Entry]:
    files = sorted(Path(__file__).with_name("built_in").glob(f"*/{FILE}"))
    return [Entry(parse(file.read_text("utf-8")), Origin.BUILT_IN) for file in files]
