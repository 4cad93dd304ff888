"""An image in the place of an SVG file, whose name a game goes on using."""

import base64
import re

from workspace.errors import BadInput
from workspace.messages import say

NUMBER = r"(\d{1,6}(?:\.\d{1,20})?)"


def size_of(content: bytes) -> tuple[float, float]:
    text = content[:65536].decode(errors="replace")
    tag = text.partition("<svg")[2].partition(">")[0]
    sides = [
        re.search(rf"""\s{name}=["']{NUMBER}(?:px)?["']""", tag) for name in ("width", "height")
    ]
    box = re.search(rf"""\sviewBox=["'](?:[-\d.]+[ ,]+){{2}}{NUMBER}[ ,]+{NUMBER}""", tag)
    numbers = [float(side[1]) for side in sides if side]
    if box and not re.search(r"""\s(width|height)=["'][\d.]+[^%"']*["']""", tag):
        numbers = [float(box[1]), float(box[2])]
    if len(numbers) != 2 or not all(numbers):
        raise BadInput(say("svg-no-size", "The SVG does not state its size in pixels."))
    return numbers[0], numbers[1]


def around(png: bytes, size: tuple[float, float]) -> bytes:
    sides = 'width="{:g}" height="{:g}"'.format(*size)
    link = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'{sides}><image {sides} preserveAspectRatio="none" xlink:href="{link}"/></svg>\n'
    ).encode()
