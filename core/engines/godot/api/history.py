"""What came with which Godot. The engine describes only its present API, so this is kept by hand.

It is not complete. It lists what people often reach for, under names that nothing older had.
"""

import re

from workspace.messages import say

_CLASSES = {
    "4.2": "AnimationMixer GraphElement",
    "4.3": "TileMapLayer Parallax2D AudioStreamInteractive AudioStreamPlaylist"
    " AudioStreamSynchronized SkeletonModifier3D PhysicalBoneSimulator3D Compositor"
    " CompositorEffect StatusIndicator NativeMenu PackedVector4Array GraphFrame"
    " AudioEffectHardLimiter XRBodyModifier3D XRFaceModifier3D XRHandModifier3D XRHandTracker",
    "4.4": "LookAtModifier3D RetargetModifier3D SpringBoneSimulator3D ColorPalette ExternalTexture"
    " SpringBoneCollisionCapsule3D SpringBoneCollisionPlane3D SpringBoneCollisionSphere3D"
    " SubtweenTweener TranslationDomain",
    "4.5": "Logger ScriptBacktrace FoldableContainer FoldableGroup DPITexture BoneConstraint3D"
    " AimModifier3D ConvertTransformModifier3D CopyTransformModifier3D ModifierBoneTarget3D",
    "4.6": "IKModifier3D TwoBoneIK3D FABRIK3D CCDIK3D JacobianIK3D SplineIK3D StreamPeerUDS"
    " UDSServer ChainIK3D IterateIK3D BoneTwistDisperser3D LimitAngularVelocityModifier3D"
    " JointLimitationCone3D",
}
_METHODS = {
    "4.2": "rotate_toward angle_difference type_convert type_string",
    "4.3": "merged get_or_add containsn rand_weighted reset_physics_interpolation"
    " gui_get_hovered_control get_canvas_layer_node",
    "4.4": "find_custom rfind_custom tween_subtween has_connections from_rgba8 play_section"
    " set_bus_volume_linear get_bus_volume_linear list_directory get_temp_dir"
    " get_global_transform_interpolated set_ignore_time_scale play_section_with_markers"
    " is_cell_flipped_h is_cell_flipped_v is_cell_transposed create_temp store_half",
    "4.5": "duplicate_deep add_logger replace_char remove_char remove_chars"
    " capture_script_backtraces is_action_just_pressed_by_event is_action_just_released_by_event"
    " get_screen_rotation get_orphan_node_ids get_action_description",
    "4.6": "change_scene_to_node draw_ellipse draw_ellipse_arc",
}
_PROPERTIES = {
    "4.3": "physics_interpolation_mode",
    "4.4": "volume_linear",
    "4.5": "mouse_behavior_recursive focus_behavior_recursive",
    "4.6": "pivot_offset_ratio",
}
RENAMED = {
    "instance": "instantiate",
    "empty": "is_empty",
    "change_scene": "change_scene_to_file",
    "change_scene_to": "change_scene_to_packed",
    "set_network_peer": "set_multiplayer_peer",
    "has_network_peer": "has_multiplayer_peer",
    "get_network_unique_id": "get_unique_id",
    "get_rpc_sender_id": "get_remote_sender_id",
    "is_network_server": "is_server",
    "is_network_master": "is_multiplayer_authority",
    "set_network_master": "set_multiplayer_authority",
    "linear_interpolate": "lerp",
    "find_node": "find_child",
    "get_position_in_parent": "get_index",
    "raise": "move_to_front",
    "world_to_map": "local_to_map",
    "map_to_world": "map_to_local",
    "get_cellv": "get_cell_source_id",
    "set_cellv": "set_cell",
    "get_slide_count": "get_slide_collision_count",
    "move_and_slide_with_snap": "move_and_slide",
    "interpolate_property": "tween_property",
    "set_collision_mask_bit": "set_collision_mask_value",
    "set_collision_layer_bit": "set_collision_layer_value",
    "add_color_override": "add_theme_color_override",
    "add_font_override": "add_theme_font_override",
    "add_stylebox_override": "add_theme_stylebox_override",
    "plus_file": "path_join",
    "is_valid_integer": "is_valid_int",
}
"""Methods of Godot 3 that no class has any more, and what took their place."""
_LANGUAGE = {
    "static var": ("4.1", r"\bstatic\s+var\b"),
    "for x: Type in": ("4.2", r"\bfor\s+\w+\s*:"),
    "is not": ("4.3", r"\bis\s+not\b"),
    # An area and particles had it before. A body has it since.
    "get_gravity": ("4.3", r"\bvelocity\b.*(?<![\w.])get_gravity\("),
    "@export_storage": ("4.3", r"@export_storage\b"),
    "@export_custom": ("4.3", r"@export_custom\b"),
    "Dictionary[Key, Value]": ("4.4", r"\bDictionary\["),
    "@export_tool_button": ("4.4", r"@export_tool_button\b"),
    "@warning_ignore_start": ("4.4", r"@warning_ignore_start\b"),
    "@abstract": ("4.5", r"@abstract\b"),
    "func f(...rest)": ("4.5", r"[(,]\s*\.\.\.\w"),
}


def _by_name(names: dict[str, str]) -> dict[str, str]:
    return {name: version for version, listed in names.items() for name in listed.split()}


CLASSES, METHODS, PROPERTIES = map(_by_name, (_CLASSES, _METHODS, _PROPERTIES))
SINCE = CLASSES | METHODS | PROPERTIES | {name: since for name, (since, _) in _LANGUAGE.items()}

_NAMES = re.compile(
    rf"(?<![\w.$%/])({'|'.join(CLASSES)})\b|\b({'|'.join(METHODS)})\(|\b({'|'.join(PROPERTIES)})\b"
)


def numbers(version: str) -> tuple[int, ...]:
    """Of the first version that the text names."""
    found = re.search(r"\d+(\.\d+)+", version)
    return tuple(map(int, found[0].split("."))) if found else ()


def is_later(name: str, version: str) -> bool:
    """Whether it is known to have come after that version."""
    return bool(version) and name in SINCE and numbers(SINCE[name]) > numbers(version)


def came_later(name: str, version: str) -> str:
    return say(
        "newer-api",
        "{name} came with Godot {since}, and the project is made for Godot {version}.",
        name=name,
        since=SINCE[name],
        version=version,
    )


def used_in(code: str) -> dict[str, int]:
    """Where each name of SINCE is first used, in GDScript with its strings and comments blanked."""
    used = {found[found.lastindex or 0]: found.start() for found in [*_NAMES.finditer(code)][::-1]}
    uses = {name: re.search(pattern, code) for name, (_, pattern) in _LANGUAGE.items()}
    return used | {name: found.end() for name, found in uses.items() if found}
