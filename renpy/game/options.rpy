define config.name = "Night Shift"
define config.save_directory = "tablet-bridge-night-shift"
define config.window = "auto"
define config.check_conflicting_properties = True
define build.name = "NightShift"

define tablet.xalign = 0.96

init -2 python:
    gui.init(1280, 720)
