# The few screens that this sample needs. A project made by Ren'Py's launcher has its own, and the add-on works with those.

style default:
    size 24
    color "#eef3fb"

style button_text:
    color "#9fb0c9"
    hover_color "#5eead4"
    insensitive_color "#4b5a72"

screen say(who, what):
    window id "window" background "#05080fdd" xfill True ysize 150 yalign 1.0 padding (120, 30):
        text what id "what"

screen inventory():
    if batteries:
        text "Batteries: [batteries]" size 20 pos (24, 20)

screen quick_menu():
    zorder 100
    hbox spacing 24 pos (120, 684):
        textbutton "Back" text_size 17 action Rollback()
        textbutton "Save" text_size 17 action QuickSave()
        textbutton "Load" text_size 17 action QuickLoad()
        textbutton "Menu" text_size 17 action ShowMenu()

init python:
    config.overlay_screens.append("quick_menu")
    _game_menu_screen = "pause_menu"

screen main_menu():
    tag menu
    use menu_page:
        textbutton "New Game" action Start()

screen pause_menu():
    tag menu
    use menu_page:
        textbutton "Return" action Return()
        textbutton "Save" action [FileSave(1, page="quick", confirm=False, cycle=True), Return()]
        textbutton "Main Menu" action MainMenu(confirm=False)

screen menu_page():
    add "corridor"
    use door
    frame background "#05080fdd" xalign 1.0 xsize 480 yfill True padding (60, 200):
        vbox spacing 14:
            text config.name size 48
            null height 16
            transclude
            textbutton "Load" action FileLoad(1, page="quick", confirm=False)
            textbutton "Quit" action Quit(confirm=False)

screen confirm(message, yes_action, no_action):
    modal True
    zorder 200
    add "#05080fdd"
    vbox align (0.5, 0.5) spacing 30:
        text message text_align 0.5
        hbox xalign 0.5 spacing 80:
            textbutton "Yes" action yes_action
            textbutton "No" action no_action
