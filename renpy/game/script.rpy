default door_open = False
default lights_on = False
default batteries = 0

init python:
    # The characters know these variables, and rules can test them.
    tablet.watch("door_open", "lights_on", "batteries")

    @tablet.command
    def open_door():
        """Open the door of the lab."""
        if store.door_open:
            raise tablet.Failed("The door is already open.")
        store.door_open = True

    @tablet.command
    def set_lights(on: bool):
        """Turn the corridor's lights on or off."""
        store.lights_on = on

    @tablet.command(max_uses=3)
    def give_battery():
        """Give the player a battery."""
        store.batteries += 1
        return {"name": "Battery", "description": "Warm, and nearly full."}

    @tablet.command(confirm=True, when={"door_open": True})
    def lock_door():
        """Close the door of the lab and lock it."""
        store.door_open = False


label start:
    scene corridor
    show screen door
    show screen tablet_icon
    show screen inventory

    "The night shift. The lab is locked, and your notes are inside."

    $ tablet.post("Still up? If you need a door or the lights, just ask.", "nova")
    $ tablet.post("Who left the lab locked again?", "crew", speaker="ada")

    "Your tablet buzzes."

    call tablet("nova") from first_chat

    while not door_open:
        "The door stays shut. Nova could open it, if you asked."
        call tablet("nova") from later_chat

    $ tablet.event("The player has walked into the lab.", "nova", reply=True)

    "You step into the lab. Your notes are where you left them."

    "That is the end. Roll back, and the door and the chat go back together."

    return
