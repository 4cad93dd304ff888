from typing import Annotated

import typer


def token(
    name: Annotated[str, typer.Option(help="What the token is for.")] = "playproof token",
    scope: Annotated[str, typer.Option(help="metrics, read, write, maintain or full.")] = "full",
    days: Annotated[int, typer.Option(help="How long it lasts. 0 is for ever.")] = 90,
) -> None:
    """Print a new API token for the local administrator."""
    from playproof.embedded import set_up_django

    set_up_django()
    from services.team.credentials import issue_token, local_administrator

    typer.echo(issue_token(local_administrator(), name, scope, days=days))
