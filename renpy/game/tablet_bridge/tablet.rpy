# What a script uses: the settings, the functions named tablet.*, and the label `tablet`.

init -900 python in tablet:
    # Change a setting in a file of your own, as in:  define tablet.url = "wss://chat.example.com/ws"

    # The address of a running bridge. With None, the game starts its own from the folder tablet_bridge beside game.
    url = None
    # That bridge's token, or a function that returns one. It is called before each connection, on another thread.
    token = None
    # The bridge's name for this player's chats. All save files share it.
    slot = "main"
    # The bridge's locale for each of the game's languages. None is the language that the script is written in.
    locales = {
        None: "en", "english": "en", "chinese": "zh-CN", "schinese": "zh-CN", "simplified_chinese": "zh-CN",
        "tchinese": "zh-TW", "traditional_chinese": "zh-TW", "japanese": "ja",
    }

    # A font file or a FontGroup. With None, it is the game's font, and one of the system's for Chinese and Japanese.
    font = None
    # Where the phone stands, from 0.0 at the left to 1.0 at the right.
    xalign = 0.5
    colors = {
        "case": "#475569", "screen": "#101827", "panel": "#1e2a3f", "raised": "#31425f", "text": "#eef3fb",
        "faint": "#9fb0c9", "accent": "#5eead4", "on_accent": "#06231f", "player": "#2563eb", "bad": "#fda4af",
    }


init -900 python in tablet:
    import time as _time
    from store import _tablet, ui as _ui
    from tablet_bridge.commands import Command as _Command, Failed

    def command(function=None, **rules):
        """Lets the characters call a function. Use it as @tablet.command, or with rules: @tablet.command(max_uses=1)."""
        if function is None:
            return lambda function: command(function, **rules)
        _tablet.must_be_init("tablet.command")
        made = _Command(function, **rules)
        _tablet.story.commands[made.name] = made
        return function

    def watch(*names, hidden=False):
        """Keeps these variables known to the bridge as facts. Rules see hidden ones, but the characters do not."""
        _tablet.must_be_init("tablet.watch")
        _tablet.watched.update((name, hidden) for name in names)

    def post(text, contact="default", **fields):
        """Adds a line that you wrote to a thread. The character remembers it as its own."""
        request("post", text=text, contact=contact, **fields)

    def event(text, contact="default", **fields):
        """Tells a character what has happened. With reply=True, it writes to the player about that."""
        request("event", text=text, contact=contact, **fields)

    def fact(name, value, **fields):
        """Sets a fact about the world. None removes it."""
        request("state.set", values={name: value}, **fields)

    def contact(contact, **fields):
        """Adds a character or a group, or changes one, as in tablet.contact("ada", visible=True)."""
        request("contact.set", contact=contact, **fields)

    def choices(contact="default"):
        """Returns the story's open choices in a thread, each as (bubble, index, text)."""
        return list(_tablet.phone.choices(contact)) if _tablet.story.started else []

    def choose(bubble, index):
        """Takes one of those choices. Its text becomes the player's message."""
        request("choose", bubble=bubble, index=index)

    def request(kind, /, **fields):
        """Sends any request of the protocol, and does not wait. A refusal goes to the log."""
        _tablet.connected_story().request({"type": kind, **fields})

    def generate(prompt, default=None, timeout=30, **fields):
        """Waits for one answer outside the chat, and returns it. Returns `default` if the model cannot give one."""
        story = _tablet.connected_story()
        if story.in_command:
            raise Exception("tablet.generate waits for the model, which a command cannot do. Call it from the script.")

        def wait(asked):
            deadline = _time.monotonic() + timeout
            while asked.answer is None and _time.monotonic() < deadline and not story.client.has_given_up:
                _ui.pausebehavior(0.05, True)
                _ui.interact(mouse="pause", type="pause")

        return story.generate({"prompt": prompt, **fields}, wait, default)

    def unread(contact=None):
        """Returns the number of new messages, from one contact or from all."""
        return _tablet.phone.unread(contact) if _tablet.story.started else 0


# Shows the phone until the player closes it, at a contact's thread or at the list.
label tablet(contact=None):
    $ _tablet.open_phone(contact)

# A save made here names this label, so it must keep its name.
label _tablet_wait:
    $ _tablet.wait_for_step()

# A rollback lands here, just before a message was sent or a choice was taken.
label _tablet_step:
    $ _tablet.take_step()
    if _tablet.is_open:
        jump _tablet_wait
    return
