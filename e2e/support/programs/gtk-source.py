"""Another application, for tests: it owns the clipboard, or is the start of a drag."""
import json
import pathlib
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GLib, Gtk

mode, argument = sys.argv[1], json.loads(sys.argv[2])


def own_clipboard(forms):
    owner = Gtk.Invisible()
    files = list(forms.values())
    for index, target in enumerate(forms):
        Gtk.selection_add_target(owner, Gdk.SELECTION_CLIPBOARD, Gdk.Atom.intern(target, False), index)

    def give(_, data, index, __):
        data.set(data.get_target(), 8, pathlib.Path(files[index]).read_bytes())

    owner.connect("selection-get", give)
    owner.connect("selection-clear-event", lambda *_: Gtk.main_quit())
    Gtk.selection_owner_set(owner, Gdk.SELECTION_CLIPBOARD, Gdk.CURRENT_TIME)
    Gdk.Display.get_default().sync()
    print("ready", flush=True)
    return owner


def offer_drag(files):
    window = Gtk.Window(type=Gtk.WindowType.POPUP)
    box = Gtk.EventBox()
    box.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
    box.drag_source_add_uri_targets()
    uris = [GLib.filename_to_uri(file) for file in files]
    box.connect("drag-data-get", lambda _, __, data, *rest: data.set_uris(uris))
    box.connect("drag-begin", lambda *_: print("began", flush=True))
    window.add(box)
    window.set_default_size(60, 60)
    window.move(1530, 930)
    window.connect("map-event", lambda *_: print("1560 960", flush=True))
    window.show_all()
    return window


keep_alive = own_clipboard(argument) if mode == "copy" else offer_drag(argument)
Gtk.main()
