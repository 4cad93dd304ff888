"""The studio's forms. What a value may be is for `Order` to say."""

from typing import Any, NamedTuple, get_args

import yaml
from django import forms
from django.utils.translation import gettext_lazy as _

from core.media.orders import Order, Preset
from workspace.errors import BadInput
from workspace.yamlfile import load_yaml


class Recipe(NamedTuple):
    title: Any
    hint: Any
    fields: str
    example: str = ""


PIXELS = """\
palette: {o: "#5a3210", y: "#ffcf3f", w: "#fff6c8"}
scale: 4
pixels:
  - ..oooo..
  - .oywyyo.
  - oywyyyyo
  - oyyyyyyo
  - oyyyyyyo
  - .oyyyyo.
  - ..oooo..
"""
SHAPES = """\
parts:
  - {name: tower, shape: cylinder, size: [1, 2, 1], at: [0, 1, 0], colour: "#e8dcc4"}
  - {name: roof, shape: cone, parent: tower, size: [1.3, 0.8, 1.3], at: [0, 1.4, 0],
     colour: "#b5432e"}
  - {name: sail, shape: box, parent: tower, size: [2.4, 0.25, 0.05], at: [0, 0.7, 0.7],
     colour: "#7a5230"}
tracks:
  - {clip: spin, part: sail, change: turn, seconds: 3, keys: [[0, 0, 0], [0, 0, 360]]}
"""
ACTIONS = """\
actions:
  - {name: idle, frames: 2, fps: 3, prompt: Breathes in and out}
  - {name: walk, frames: 6, fps: 10}
  - {name: attack, frames: 4, loop: false, prompt: Swings at what is in front}
"""
RECIPES = {
    "image": Recipe(
        _("Image"),
        _("A sprite is trimmed, centred and cut out. A backdrop fills the size."),
        "prompt width height transparent pixel_art review",
    ),
    "ui_kit": Recipe(
        _("UI kit"),
        _("A panel, a button and an icon in one style, or what a scene's controls need."),
        "prompt source width height pixel_art review",
    ),
    "reskin": Recipe(
        _("Reskin"),
        _("Repaints an image of the game, at the same size and in the same place."),
        "source prompt width height pixel_art review",
    ),
    "atlas": Recipe(
        _("Atlas variant"),
        _("Repaints a sheet. Each cell is measured against the source, and realigned or refused."),
        "source prompt columns rows width height pixel_art review",
    ),
    "animation": Recipe(
        _("Animation"),
        _("Animates a sprite. Each action is one paid request, and a row of the sheet."),
        "source description pixel_art review",
        ACTIONS,
    ),
    "pixels": Recipe(_("Pixels"), _("Drawn from rows of letters."), "description", PIXELS),
    "music": Recipe(_("Music"), _("Instrumental, unless it has lyrics."), "prompt lyrics"),
    "speech": Recipe(_("Speech"), _("The prompt is the words to say."), "prompt voice"),
    "effect": Recipe(_("Sound effect"), _("Made from a description."), "prompt seconds loop"),
    "synth": Recipe(
        _("Synthesised effect"), _("The same seed gives the same sound."), "preset seed seconds"
    ),
    "model": Recipe(
        _("3D model"), _("From a description or from an image."), "prompt source triangles clips"
    ),
    "shapes": Recipe(_("Shapes"), _("A 3D model built from parts."), "description", SHAPES),
}


class OrderForm(forms.Form):
    name = forms.RegexField(
        r"^[a-z0-9][a-z0-9_-]*$",
        label=_("File name"),
        help_text=_("Lower-case letters, digits, _ and -, with no suffix."),
    )
    prompt = forms.CharField(label=_("Prompt"), required=False, widget=forms.Textarea({"rows": 3}))
    source = forms.CharField(
        label=_("Source file in the game"),
        required=False,
        widget=forms.TextInput({"list": "files"}),
    )
    width = forms.IntegerField(label=_("Width"), required=False, initial=256)
    height = forms.IntegerField(label=_("Height"), required=False, initial=256)
    columns = forms.IntegerField(label=_("Columns"))
    rows = forms.IntegerField(label=_("Rows"))
    triangles = forms.IntegerField(label=_("Budget of triangles"), required=False)
    clips = forms.CharField(
        label=_("Clips"),
        help_text=_("For a humanoid from Meshy or Tripo, which rig it: such as “idle, run”."),
        required=False,
    )
    transparent = forms.BooleanField(
        label=_("Transparent background"), required=False, initial=True
    )
    pixel_art = forms.BooleanField(label=_("Pixel art"), required=False)
    review = forms.BooleanField(label=_("Have a vision model review it"), required=False)
    lyrics = forms.CharField(label=_("Lyrics"), required=False, widget=forms.Textarea({"rows": 3}))
    voice = forms.CharField(label=_("The provider's voice id"), required=False)
    seconds = forms.FloatField(label=_("Seconds"), required=False)
    loop = forms.BooleanField(label=_("Loops without a seam"), required=False)
    preset = forms.ChoiceField(label=_("Preset"), choices=[(one, one) for one in get_args(Preset)])
    seed = forms.IntegerField(label=_("Seed"), initial=1)
    description = forms.CharField(
        label=_("Description, in YAML"), widget=forms.Textarea({"rows": 11, "class": "code"})
    )

    def __init__(self, make: str, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.make, recipe = make, RECIPES[make]
        self.fields["description"].initial = recipe.example
        if make != "image":  # The others have a size of their own.
            self.fields["width"].initial = self.fields["height"].initial = None
        self.fields = {name: self.fields[name] for name in ["name", *recipe.fields.split()]}

    def order(self, data: dict[str, Any]) -> Order:
        if (
            "prompt" in self.fields
            and not data["prompt"]
            and not (self.make == "model" and data["source"])
        ):
            raise BadInput(_("Write a prompt."))
        described = load_yaml(data.pop("description", "{}"), str(_("The description")))
        if not isinstance(described, dict):
            raise BadInput(_("The description has to be a mapping, like the example."))
        if "clips" in data:
            data["clips"] = data["clips"].lower().replace(",", " ").split()
        given = {name: value for name, value in data.items() if value is not None}
        labels = {name: str(field.label) for name, field in self.fields.items()}
        return Order.of(described | given | {"make": self.make}, labels)


def initial_from(order: Order) -> dict[str, Any]:
    described = order.model_dump(exclude_defaults=True, exclude={"make", "name"})
    description = yaml.safe_dump(described, default_flow_style=None)
    return order.model_dump() | {"description": description, "clips": ", ".join(order.clips)}
