"""Runs beside the editor. Given a PNG file, it holds that on the X clipboard."""

import ctypes
import sys
from ctypes import c_int, c_ulong, c_void_p
from pathlib import Path

SELECTION_REQUEST, SELECTION_NOTIFY = 30, 31

x11 = ctypes.CDLL("libX11.so.6")
x11.XOpenDisplay.restype = c_void_p
display = c_void_p(x11.XOpenDisplay(None))
clipboard, targets, png, atom = (
    x11.XInternAtom(display, name, 0) for name in (b"CLIPBOARD", b"TARGETS", b"image/png", b"ATOM")
)
window = x11.XCreateSimpleWindow(display, x11.XDefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0)
x11.XSetSelectionOwner(display, clipboard, window, 0)
content = Path(sys.argv[1]).read_bytes()
offers = {targets: (atom, 32, (c_ulong * 1)(png), 1), png: (png, 8, content, len(content))}

event = (c_ulong * 24)()
while x11.XNextEvent(display, event) == 0:
    if c_int(event[0]).value == SELECTION_REQUEST:
        asker, selection, target, place, time = event[5:10]
        if target in offers:
            kind, bits, data, count = offers[target]
            x11.XChangeProperty(display, asker, place, kind, bits, 0, data, count)
        answer = (
            SELECTION_NOTIFY,
            0,
            0,
            0,
            asker,
            selection,
            target,
            place * (target in offers),
            time,
        )
        x11.XSendEvent(display, asker, 0, 0, (c_ulong * 24)(*answer))
