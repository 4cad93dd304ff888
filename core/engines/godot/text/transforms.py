"""A Transform3D as the inspector shows it."""

import math
import re

PARTS = {"position", "rotation", "rotation_degrees", "quaternion", "basis", "scale"}
"""A node's properties that each set a part of its transform."""
_DEFAULTS = {"rotation_degrees": "Vector3(0, 0, 0)", "scale": "Vector3(1, 1, 1)"}


def decomposed(value: str) -> dict[str, str] | None:
    """None for what is no Transform3D, or flattens its node."""
    found = re.fullmatch(r"Transform3D\((.*)\)", value)
    try:
        xx, xy, xz, yx, yy, yz, zx, zy, zz, *origin = map(
            float, found[1].split(",") if found else ()
        )
    except ValueError:
        return None
    volume = xx * (yy * zz - yz * zy) - xy * (yx * zz - yz * zx) + xz * (yx * zy - yy * zx)
    if not volume or not math.isfinite(volume):
        return None
    axes = (xx, yx, zx), (xy, yy, zy), (xz, yz, zz)
    scale = [math.copysign(math.hypot(*axis), volume) for axis in axes]
    x, y, z = ([part / length for part in axis] for axis, length in zip(axes, scale, strict=True))
    # Godot's order of rotation is YXZ. Looking straight up or down, Y and Z are the same turn.
    if abs(z[1]) < 0.999999:
        angles = math.asin(-z[1]), math.atan2(z[0], z[2]), math.atan2(x[1], y[1])
    else:
        angles = math.copysign(math.pi / 2, -z[1]), math.atan2(-x[2], x[0]), 0.0
    parts = {
        "position": _vector(origin, 5),
        "rotation_degrees": _vector([math.degrees(angle) for angle in angles], 2),
        "scale": _vector(scale, 4),
    }
    return {key: text for key, text in parts.items() if text != _DEFAULTS.get(key)}


def _vector(numbers: list[float], digits: int) -> str:
    return f"Vector3({', '.join(f'{round(number, digits) + 0.0:.9g}' for number in numbers)})"
