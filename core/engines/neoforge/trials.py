"""A plan's tests are frozen once approved, so one that could never pass is refused beforehand."""

from core.engines.neoforge import gametests, java
from core.engines.neoforge.lint import lint
from core.engines.neoforge.mod import mod_of
from core.engines.neoforge.records import records_for
from core.knowledge import notes_for
from core.verdict import Case, Finding
from workspace.errors import BadInput
from workspace.git.tree import Tree


def refuse_malformed(tree: Tree, paths: list[str]) -> None:
    for path in paths:
        if path.endswith(".java") and java.parse(tree.read(path)).has_error:
            raise BadInput(f"{path} is not valid Java.")
    for finding in lint(tree).findings:
        if finding.severity == "error" and finding.file in paths:
            raise BadInput(f"{finding.place}: {finding.message}")


def refuse_outdated(tree: Tree, errors: list[Finding]) -> None:
    """A compile error that no change to the mod can mend: the API is another version's."""
    for error in errors:
        for note in notes_for(records_for(mod_of(tree)), [error.message]):
            raise BadInput(f"{error.place}: {error.message}. {note}")


def red(tree: Tree, paths: list[str], reason: str) -> list[Case]:
    """The tests in these files, read from their source as they cannot be run."""
    cases = [case for case in gametests.not_run(mod_of(tree), reason).cases if case.file in paths]
    for source in (java.Source(path, tree.read(path)) for path in paths if path.endswith(".java")):
        for annotation in source.annotations.get("Test", []):
            if method := java.enclosing(annotation, java.METHODS):
                name = f"{source.name}.{java.field(method, 'name')}"
                cases.append(
                    Case(check="tests", name=name, file=source.path, passed=False, message=reason)
                )
    return cases
