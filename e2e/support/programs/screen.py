"""Saves the whole X screen as a PNG, and prints the colour at one point of it."""
import sys

import gi

gi.require_version("Gdk", "3.0")
from gi.repository import Gdk

file, x, y = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
root = Gdk.get_default_root_window()
picture = Gdk.pixbuf_get_from_window(root, 0, 0, root.get_width(), root.get_height())
picture.savev(file, "png", [], [])
start = y * picture.get_rowstride() + x * picture.get_n_channels()
print("#" + picture.get_pixels()[start : start + 3].hex())
