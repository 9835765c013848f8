# A chapter for the tests, which does what the sample does not.

default coins = 0
default bag = []

init python:
    from typing import Literal

    @tablet.command
    def pack(things: list[Literal["rope", "lamp"]]):
        """Pack the bag."""
        store.bag = things
        store.never_declared = "packed"

label chapter:
    "One."
    $ coins += 1
    $ tablet.post("A letter.", "nova")
    "Two."
    $ coins += 10
    call tablet("nova") from chapter_chat
    $ pick = tablet.generate("Pick one.", choices=["north", "south"], default="nothing")
    "Three."
    "Four."
    return
