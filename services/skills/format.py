"""The Agent Skills format: a SKILL.md with YAML front matter, and the files beside it."""

import re
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import IO

import yaml
from django.utils.translation import gettext as _

from workspace import paths
from workspace.errors import BadInput
from workspace.yamlfile import load_yaml

FILE = "SKILL.md"
NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)", re.DOTALL)
LONGEST_NAME, LONGEST_DESCRIPTION, LONGEST_TEXT = 64, 1024, 100_000
MAX_FILES, LARGEST_UPLOAD = 500, 10 * 2**20


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    text: str
    """The whole SKILL.md."""
    engines: tuple[str, ...] = ()
    """The engines that it is for. None means all."""
    files: Mapping[str, str] = field(default_factory=dict)


def parse(text: str, files: Mapping[str, str] | None = None) -> Skill:
    """`allowed-tools` is not read: a skill grants nothing."""
    text = re.sub(r"\r\n?", "\n", text.lstrip("\ufeff")).strip() + "\n"
    if len(text) > LONGEST_TEXT:
        raise BadInput(_("SKILL.md can have at most %d characters.") % LONGEST_TEXT)
    if not (match := FRONT_MATTER.match(text)):
        raise BadInput(_("SKILL.md must start with its name and description, between --- lines."))
    # The first line stands for the dashes, so that an error's line is the file's.
    source = f"\n{match[1] or ''}".encode(errors="replace")
    try:
        load_yaml(source, FILE)
    except BadInput as error:
        if "mapping values are not allowed" not in str(error):
            raise
        hint = _("Put a description that holds “: ” in quotes.")
        raise BadInput(f"{error} {hint}") from None
    # Now known to be bounded, it is read as text alone: `2048` and `off` are names too.
    header = yaml.load(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    header = header if isinstance(header, dict) else {}
    name, description = header.get("name"), header.get("description")
    if not (isinstance(name, str) and len(name) <= LONGEST_NAME and NAME.fullmatch(name)):
        raise BadInput(
            _("Give a name of 1 to 64 lower-case letters, digits and hyphens, such as enemy-ai.")
        )
    if not (isinstance(description, str) and 0 < len(description.strip()) <= LONGEST_DESCRIPTION):
        raise BadInput(_("Give a description of 1 to 1,024 characters: when to use the skill."))
    if not (body := text[match.end() :].strip()):
        raise BadInput(_("Write the skill's instructions below the second --- line."))
    metadata = header.get("metadata")
    engines = metadata.get("engines") or "" if isinstance(metadata, dict) else ""
    names = tuple(re.findall(r"[a-z]+", str(engines).lower()))
    return Skill(name, " ".join(description.split()), body, text, names, files or {})


def decoded(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(_("SKILL.md is not plain text. Save it as UTF-8.")) from None


def from_files(files: Mapping[str, bytes]) -> Skill:
    """Keeps the text files below the topmost SKILL.md. The agent could not read the others."""
    found = sorted((path.count("/"), path) for path in files if _is_main(path))
    if not found or (found[1:] and found[0][0] == found[1][0]):
        raise BadInput(_("The zip must hold one skill: one folder with a SKILL.md."))
    main = found[0][1]
    folder = main[: -len(FILE)]
    beside = {
        path.removeprefix(folder): content.decode("utf-8-sig", "replace")
        for path, content in files.items()
        if path.startswith(folder) and path != main
        if b"\0" not in content and not paths.is_secret(path)
    }
    return parse(decoded(files[main]), beside)


def from_upload(file: IO[bytes]) -> Skill:
    """A SKILL.md, or a zip of its folder."""
    if not zipfile.is_zipfile(file):
        file.seek(0)
        _check_size(len(content := file.read(LARGEST_UPLOAD + 1)))
        return parse(decoded(content))
    try:
        with zipfile.ZipFile(file) as archive:
            entries = [entry for entry in archive.infolist() if _belongs(entry.filename)]
            _check_size(sum(entry.file_size for entry in entries), len(entries))
            files = {paths.clean_path(one.filename): _unpacked(archive, one) for one in entries}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError):
        raise BadInput(_("The zip is damaged or encrypted.")) from None
    return from_files(files)


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Only Deflate can be stopped at the size that the zip declares.
        raise BadInput(_("Make the zip again, with its usual compression (Deflate)."))
    with archive.open(entry) as content:
        return content.read(entry.file_size)


def _is_main(path: str) -> bool:
    return path.rpartition("/")[2].lower() == FILE.lower()


def _belongs(path: str) -> bool:
    *folders, name = path.replace("\\", "/").split("/")
    return bool(name) and not name.startswith(".") and not {"__MACOSX", ".git"} & set(folders)


def _check_size(size: int, files: int = 1) -> None:
    if size > LARGEST_UPLOAD or files > MAX_FILES:
        raise BadInput(_("A skill can have at most 10 MB, in at most 500 files."))
