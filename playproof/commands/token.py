from typing import Annotated

import typer

from sandbox.errors import BadInput


def token(
    name: Annotated[str, typer.Option(help="What the token is for.")] = "playproof token",
) -> None:
    """Print a new API token for the local administrator."""
    from playproof.embedded import set_up_django

    if not 0 < len(name) <= 100 or not name.isprintable():
        raise BadInput("A token's name has 1 to 100 printable characters.")
    set_up_django()
    from services.accounts.credentials import issue_token, local_administrator

    typer.echo(issue_token(local_administrator(), name))
