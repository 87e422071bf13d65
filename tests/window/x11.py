"""What a window manager and a file manager send to a window, which xdotool cannot."""

import ctypes
import struct
from contextlib import contextmanager

from desktop import eventually

CLIENT_MESSAGE, SELECTION_REQUEST, SELECTION_NOTIFY = 33, 30, 31
EVENT_BYTES = 192

xlib = ctypes.CDLL("libX11.so.6")
xlib.XOpenDisplay.restype = ctypes.c_void_p


class Connection:
    def __init__(self, name):
        self.display = ctypes.c_void_p(xlib.XOpenDisplay(name.encode()))

    def call(self, function, *arguments):
        return getattr(xlib, function)(
            self.display, *(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)
        )

    def atom(self, name):
        return self.call("XInternAtom", name.encode(), 0)

    def send(self, window, kind, layout, *fields):
        event = struct.pack("iLiP" + layout, kind, 0, 1, 0, *fields).ljust(EVENT_BYTES, b"\0")
        self.call("XSendEvent", window, 0, 0, event)

    def tell(self, window, name, *data):
        self.send(window, CLIENT_MESSAGE, f"LLi{len(data)}l", window, self.atom(name), 32, *data)


@contextmanager
def connected(desktop):
    connection = Connection(desktop.name)
    yield connection
    connection.call("XCloseDisplay")


def ask_to_close(desktop, window):
    with connected(desktop) as x:
        x.tell(window, "WM_PROTOCOLS", x.atom("WM_DELETE_WINDOW"))


def drop_file(desktop, window, path):
    """By version 5 of XDND."""
    with connected(desktop) as x:
        source = x.call("XCreateSimpleWindow", x.call("XDefaultRootWindow"), 0, 0, 1, 1, 0, 0, 0)
        selection, kind = x.atom("XdndSelection"), x.atom("text/uri-list")
        x.call("XSetSelectionOwner", selection, source, 0)
        x.tell(window, "XdndEnter", source, 5 << 24, kind)
        x.tell(window, "XdndPosition", source, 0, 0, 0, x.atom("XdndActionCopy"))
        x.tell(window, "XdndDrop", source)

        request = ctypes.create_string_buffer(EVENT_BYTES)
        eventually(lambda: x.call("XCheckTypedEvent", SELECTION_REQUEST, request))
        *_, requestor, _, _, place = struct.unpack_from("iLiP5L", request)
        text = f"{path.resolve().as_uri()}\r\n".encode()
        x.call("XChangeProperty", requestor, place, kind, 8, 0, text, len(text))
        x.send(requestor, SELECTION_NOTIFY, "5L", requestor, selection, kind, place, 0)

        def is_finished():
            return x.call("XCheckTypedEvent", CLIENT_MESSAGE, request) and x.atom("XdndFinished") in struct.unpack_from(
                "40xL", request
            )

        eventually(is_finished)
