import json
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from playproof.shutdown import stop_on_signals
from workspace.errors import PlayproofError

TOKEN_DAYS = 30


def editor(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The project in the editor.")],
) -> None:
    """Serve an editor plugin until standard input ends. The plugin runs this itself."""
    stop_on_signals()

    from playproof.client.api import Api
    from playproof.client.folder import Folder
    from playproof.client.servers import connected
    from playproof.client.sync import Sync

    def say(text: str) -> None:
        typer.echo(text, err=True)

    game = Folder(folder, say)
    with suppress(KeyboardInterrupt), connected(say) as api:
        project, address = Sync(api, game, say).project, api.address
        wanted = {"name": "Godot editor", "scope": "maintain", "project": project}
        own = api.create("tokens/", json=wanted | {"days": TOKEN_DAYS})
        about = {"url": address.url, "project": project, "token": own["token"]}
        typer.echo(json.dumps(about | {"administrator": address.token}))
        for page in sys.stdin:
            _open(address.url, page.strip(), signed_in=api.embedded)
        # If that server has gone, none is to be started or waited for.
        with suppress(PlayproofError), closing(Api(address.url, lambda: address, say)) as same:
            same.request("DELETE", f"tokens/{own['id']}/")


def _open(url: str, page: str, *, signed_in: bool) -> None:
    from playproof import embedded

    if signed_in:
        embedded.set_up_django()
    embedded.open_browser(embedded.sign_in_link(url, page) if signed_in else url + page)
