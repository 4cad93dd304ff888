"""What `godot:` in playproof.yaml may hold."""

import re
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field

from workspace.project_file import ListOrLines, Settings


def _as_addon(name: str) -> str:
    return re.sub(r"^(res://|\./)?addons/", "", name.strip().replace("\\", "/")).strip("/")


class GodotSettings(Settings):
    heading = "godot"
    model_config = ConfigDict(coerce_numbers_to_str=True)

    version: Annotated[str, Field(pattern=r"^\d\.\d{1,2}(\.\d{1,2})?$")] | None = None
    """Where the one in project.godot is not exact enough."""
    skip_addons: Annotated[tuple[Annotated[str, AfterValidator(_as_addon)], ...], ListOrLines] = ()
    """Folders of addons/ whose own faults are not reported."""
    skip_presets: Annotated[tuple[str, ...], ListOrLines] = ()
    """Export presets that are not packed and booted."""
