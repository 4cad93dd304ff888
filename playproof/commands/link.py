import typer


def link() -> None:
    """Print a link that signs the first administrator in. It works once, for an hour."""
    from playproof import embedded, home_lock

    embedded.set_up_django()
    running = home_lock.running_server()
    usual = f"http://{embedded.LOOPBACK}:{embedded.USUAL_PORT}"
    typer.echo(embedded.sign_in_link(running.url if running else usual))
