"""`playproof eval`: frozen cases on the configured model."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from playproof.shutdown import stop_on_signals


def eval(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[CASE]...", help="By default, every case.")
    ] = None,
    folder: Annotated[
        Path | None, typer.Option("--cases", metavar="DIR", help="A folder of your own cases.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
    check: Annotated[
        bool,
        typer.Option("--check", help="With no model: is each case red, and green when solved?"),
    ] = False,
) -> None:
    """Measure the configured model on frozen cases. Exits 0 if every case passed."""
    from rich.console import Console

    from playproof.client.view import View
    from playproof.evaluation import soundness
    from playproof.evaluation.cases import BUILT_IN, load_cases
    from workspace.git.repository import Repository

    stop_on_signals()
    progress, output = View(Console(stderr=True, soft_wrap=True)), View()
    with TemporaryDirectory(prefix="playproof-eval-", ignore_cleanup_errors=True) as scratch:
        cases = load_cases(folder or BUILT_IN, names or [], Repository.open(Path(scratch, "cases")))
        if check:
            checked = []
            for case in cases:
                checked.append(soundness.check(case, progress.aside))
                (progress if as_json else output).say(checked[-1].line)
            results = {"cases": [one.model_dump() for one in checked]}
            passed = all(one.sound for one in checked)
        else:
            from playproof.evaluation.case_runner import evaluate

            report = evaluate(cases, progress)
            if not as_json:
                report.show(output)
            results = report.model_dump(mode="json")
            passed = report.total.passed == len(cases)
    if as_json:
        typer.echo(json.dumps(results, indent=2))
    raise typer.Exit(0 if passed else 1)
