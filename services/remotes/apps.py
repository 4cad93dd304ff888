from importlib import import_module

from django.apps import AppConfig


class RemotesConfig(AppConfig):
    name = "services.remotes"

    def ready(self) -> None:
        import_module("services.remotes.receivers")
