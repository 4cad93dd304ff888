from importlib import import_module

from django.apps import AppConfig


class SpendingConfig(AppConfig):
    name = "services.spending"

    def ready(self) -> None:
        import_module("services.spending.receivers")
