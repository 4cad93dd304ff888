"""What this toolchain cannot check in a project, and which errors that may explain."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.config import ProjectConfig
from core.engines.godot import ENGINE, project
from core.engines.godot.api.history import numbers
from core.engines.godot.errors import messages
from core.engines.godot.errors.logged import doubted, named_files
from core.engines.godot.runs import Record
from core.engines.godot.suites.frameworks import FRAMEWORKS, not_installed
from core.index.store import index_of
from core.verdict import Finding
from workspace import paths
from workspace.git.tree import Tree
from workspace.messages import say, term

LFS_POINTER = b"version https://git-lfs"
MAY_DIFFER = say("engine-changed", "It does not run on that one as it is.")


@dataclass(frozen=True)
class Gap:
    reason: str
    explains: re.Pattern[str]
    """Matches the messages of load errors that may be due to it."""


def find_gaps(tree: Tree, settings: Record, findings: list[Finding]) -> list[Gap]:
    """`settings` is the load probe's record of that name."""
    every = index_of(ENGINE, tree).files
    foreign = sorted(path for path in every if path.endswith((".cs", ".csproj", ".gdextension")))
    files = [path for path in foreign if project.is_scanned(every, path)]
    gaps = []
    running = tuple(settings["version"])
    versions = [name for name in settings["features"] if re.fullmatch(r"\d+\.\d+", name)]
    if versions and tuple(map(int, versions[0].split("."))) > running:
        have = ".".join(map(str, running))
        reason = say(
            "newer-godot",
            "The project is made for Godot {wanted}, and the toolchain has {have}.",
            wanted=versions[0],
            have=have,
        )
        gaps.append(Gap(reason, re.compile(rf"^(?!{messages.SYNTAX.pattern}|.* does not exist)")))

    later = run_on_later_godot(tree, running)
    if later and _any_of(findings, messages.ENGINE_CHANGED):
        gaps.append(Gap(later + " " + MAY_DIFFER, messages.ENGINE_CHANGED))

    for framework in FRAMEWORKS:
        explains = re.compile(f"{framework.base_class}|{framework.folder}")
        if framework.base_file not in tree and _any_of(findings, explains):
            gaps.append(Gap(not_installed(framework), explains))

    # What a skipped addon lacks is a gap only when the game itself may have stumbled over it.
    if not _any_of(findings, messages.UNKNOWN_NAME):
        skipped = project.skipped(tree)
        files = [path for path in files if not path.startswith(skipped)]

    named = {path for finding in findings for path in named_files(finding.message)}
    classes = [posixpath.basename(path)[:-3] for path in files if path.endswith(".cs")]
    has_solution = any(path.endswith(".csproj") and "/" not in path for path in files)
    if classes and (has_solution or any(path.endswith(".cs") for path in named)):
        names = "|".join(map(re.escape, classes))
        explains = re.compile(rf"\.cs(\"| cannot be loaded)|nonexistent signal|[\"']({names})[\"']")
        gaps.append(Gap(say("csharp", "C# scripts are not compiled or run."), explains))

    for path in (path for path in files if path.endswith(".gdextension")):
        is_loaded = project.resource(path) in settings["extensions"]
        if not (is_loaded or _serves_only_the_editor(tree.text(path))):
            reason = say(
                "unloadable-extension",
                "The native extension {path} has no library that loads on this Linux.",
                path=path,
            )
            gaps.append(Gap(reason, messages.UNKNOWN_NAME))

    if any("No default WebRTC extension" in finding.message for finding in findings):
        message = say("no-webrtc", "WebRTC needs a native extension that is not here.")
        gaps.append(Gap(message, re.compile("WebRTC")))

    if settings["xr"] and any(found.step and found.severity == "error" for found in findings):
        message = say("needs-headset", "The game needs an XR headset to boot.")
        gaps.append(Gap(message, re.compile("OpenXR")))

    hidden = ProjectConfig.of(tree).hidden_patterns
    unusable = {
        term("hidden from the sandbox"): [
            path for path in named if paths.is_secret(path) or hidden.covers(path)
        ],
        term("in need of Blender"): [
            path for path in named if path.endswith(".blend") and path in tree
        ],
        term("a Git LFS pointer, not the file itself"): [
            path for path in named if path in tree and tree.read(path).startswith(LFS_POINTER)
        ],
    }
    for why, found in unusable.items():
        if found:
            named_first = (
                say(
                    "file-and-more",
                    "{path} (and {count} more)",
                    path=min(found),
                    count=len(found) - 1,
                )
                if found[1:]
                else min(found)
            )
            pattern = "|".join(re.escape(project.resource(path)) for path in found)
            message = say("unusable-file", "{files} is {why}.", files=named_first, why=why)
            gaps.append(Gap(message, re.compile(pattern)))
    return gaps


def run_on_later_godot(tree: Tree, running: Sequence[int]) -> str:
    """Names both versions, if the project is made for an older one."""
    made_for = numbers(project.version(tree))[:2]
    if not made_for or made_for >= tuple(running[:2]):
        return ""
    return say(
        "older-godot",
        "The project is made for Godot {wanted}, and was checked with {have}.",
        wanted=".".join(map(str, made_for)),
        have=".".join(map(str, running[:2])),
    )


def _serves_only_the_editor(extension: str) -> bool:
    """As the Git plugin does. No exported game has it."""
    libraries = extension.partition("[libraries]")[2].partition("\n[")[0]
    builds = re.findall(r"(?m)^([\w.]+) *=", libraries)
    return bool(builds) and all("editor" in build.split(".") for build in builds)


def _any_of(findings: list[Finding], pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(finding.message) for finding in findings)


def allow_for(gaps: list[Gap], finding: Finding) -> Finding:
    """With part of the game missing, no error of running code is certain."""
    gap = next((gap for gap in gaps if finding.step or gap.explains.search(finding.message)), None)
    return doubted(finding, gap.reason) if gap else finding
