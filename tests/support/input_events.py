"""A mouse and a keyboard, for a `Window`."""

import numpy as np


def on_screen(window, pixel):
    """x and y on the screen, of a row and column in the 3D view."""
    left, top = window.run("result = region.x, region.y + region.height")
    return np.array([left + pixel[1], window.size[1] - top + pixel[0]])


def settle(window):
    """Blender handles its events between two snippets."""
    for _ in range(3):
        window.run("pass")


def move(window, place):
    for nudge in (1, 0):
        window.xdotool("mousemove", int(place[0]) + nudge, int(place[1]))
        settle(window)


def drag(window, start, end, finish=("mouseup", 1)):
    move(window, start)
    window.xdotool("mousedown", 1)
    settle(window)
    move(window, end)
    window.xdotool(*finish)
    settle(window)


def press(window, *keys):
    window.xdotool("key", *keys)
    settle(window)


def open_sidebar(window):
    window.run("space.show_region_ui = True")
    window.screenshot()
    window.run("""
        sidebar = next(each for each in area.regions if each.type == "UI")
        sidebar.active_panel_category = "Swirl FX"
        area.tag_redraw()
    """)
    x, y, width, height = window.run("result = sidebar.x, sidebar.y, sidebar.width, sidebar.height")
    top = window.size[1] - y - height
    return np.s_[top : top + height, x : x + width]


def click(window, place):
    move(window, place)
    window.xdotool("click", 1)
    settle(window)


def add_by_name(window, name, at=(250, 300)):
    """From the Add menu, by typing. The first key only opens the search."""
    move(window, at)
    press(window, "shift+a", "space")
    window.xdotool("type", name)
    settle(window)
    press(window, "Return")


def click_button(window, command, across=0.43, below=0):
    """Finds a button by the Python that Ctrl+C copies from it, and never scrolls. The search is
    slow, and starts so many pixels `below` the sidebar's top."""
    # What the last search copied would match the first row, button or not.
    window.run("bpy.context.window_manager.clipboard = 'no button'")
    x, y, width, height = window.run("""
        sidebar = next(each for each in area.regions if each.type == "UI")
        result = sidebar.x, sidebar.y, sidebar.width, sidebar.height
    """)
    column = x + int(width * across)
    for row in range(window.size[1] - y - height + below + 10, window.size[1] - y, 19):
        move(window, (column, row))
        press(window, "ctrl+c")
        if command in window.run("result = bpy.context.window_manager.clipboard"):
            window.xdotool("click", 1)
            return settle(window)
    raise AssertionError(f"no button for {command}")
