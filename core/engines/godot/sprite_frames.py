"""A SpriteFrames resource for a sheet of the studio's."""

import json
from collections.abc import Sequence

from core.media.orders import SpriteAction


def resource(sheet: str, side: int, actions: Sequence[SpriteAction]) -> str:
    path = json.dumps(f"res://{sheet}", ensure_ascii=False)
    sections = [
        '[gd_resource type="SpriteFrames" format=3]',
        f'[ext_resource type="Texture2D" path={path} id="sheet"]',
    ]
    animations = []
    for row, action in enumerate(actions):
        frames = []
        for column in range(action.frames):
            name = f"frame_{row}_{column}"
            sections.append(
                f'[sub_resource type="AtlasTexture" id="{name}"]\n'
                'atlas = ExtResource("sheet")\n'
                f"region = Rect2({column * side}, {row * side}, {side}, {side})"
            )
            frames.append(f'{{\n"duration": 1.0,\n"texture": SubResource("{name}")\n}}')
        animations.append(
            f'{{\n"frames": [{", ".join(frames)}],\n"loop": {json.dumps(action.loop)},\n'
            f'"name": &"{action.name}",\n"speed": {action.fps}.0\n}}'
        )
    sections.append(f"[resource]\nanimations = [{', '.join(animations)}]")
    return "\n\n".join(sections) + "\n"
