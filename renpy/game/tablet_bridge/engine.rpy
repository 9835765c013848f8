# Ties the add-on's Python modules to Ren'Py: its variables, its event loop, its rollback log and its build.

# These are saved and rolled back with the game. story.py and phone.py say what they mean.
default _tablet.position = ("", "")
default _tablet.archive = _tablet.Archive()
default _tablet.thread = None
default _tablet.draft = ""
default _tablet.is_open = False
default _tablet.has_picked = False

init -901 python in _tablet:
    import functools
    import json
    import logging
    import os
    import sys
    import store
    from store import config, ui
    from tablet_bridge.frames import logger, new_id
    from tablet_bridge.phone import Phone
    from tablet_bridge.sidecar import Sidecar
    from tablet_bridge.story import Archive, Story

    watched = {}

    def read_facts():
        # A dotted name reaches into an object or a named store.
        return {
            (name, hidden): functools.reduce(lambda owner, part: getattr(owner, part, None), name.split("."), store)
            for name, hidden in watched.items()
        }

    def adopt(value):
        """Rebuilds JSON from Ren'Py's own lists and dictionaries, since only those take part in rollback."""
        if isinstance(value, store._list):
            return [adopt(each) for each in value]
        if isinstance(value, store._dict):
            return {key: adopt(each) for key, each in value.items()}
        return value

    story = Story(sys.modules[__name__], read_facts, adopt)
    with renpy.open_file("tablet_bridge/words.json") as words_file:
        phone = Phone(story, sys.modules[__name__], json.loads(words_file.read()))
    del words_file
    sidecars = []

    def must_be_init(name):
        if not renpy.is_init_phase():
            raise Exception(name + " belongs in an `init python` block.")

    def locale():
        language, locales = store._preferences.language, store.tablet.locales
        return locales.get(language) or locales.get(None) or "en"

    def locate_running_bridge():
        token = store.tablet.token
        return store.tablet.url, token() if callable(token) else token

    def connected_story():
        """Connects on first use, so that lint and builds start no bridge."""
        if renpy.is_init_phase():
            raise Exception("The chat cannot be changed at init time. Do this after `label start`.")
        if not story.started:
            locate = locate_running_bridge
            if not store.tablet.url:
                folders = (os.path.join(parent, "tablet_bridge") for parent in (config.basedir, config.savedir))
                sidecars.append(Sidecar(*folders))
                locate = sidecars[0].locate
            story.connect(locate, store.tablet.slot, locale())
        return story

    def is_playing():
        """An error screen can come up before the `default` statements have run."""
        return not renpy.is_init_phase() and "is_open" in globals()

    def follow():
        if is_playing():
            connected_story().follow()

    def tick():
        if not (is_playing() and story.started):
            return
        calls_before, is_shown = story.calls_run, renpy.get_screen("tablet")
        # In the game menu, a command that shows or hides something would do so on the menu's layers.
        story.client.set_paused(bool(getattr(renpy.context(), "_menu", False)) and not is_shown)
        story.client.set_locale(locale())
        changed = story.poll()
        if story.calls_run != calls_before:
            note_changes()
        if is_shown:
            changed = phone.follow_story() or changed
            phone.look()
        if changed:
            renpy.restart_interaction()

    def note_changes():
        # Ren'Py saves a variable that has no `default` only once the statement that first changed it has ended.
        renpy.game.log.complete()
        for store_name, changes in renpy.game.log.current.stores.items():
            renpy.python.store_dicts[store_name].ever_been_changed.update(changes)
        # An autosave that is under way may hold the variables from before the command. This makes it give up.
        renpy.revertable.mutate_flag = True

    def stop():
        if story.started:
            story.client.close()
        for sidecar in sidecars:
            sidecar.stop()

    config.start_interact_callbacks.append(follow)
    config.periodic_callbacks.append(tick)
    config.quit_callbacks.append(stop)

    # The phone takes two kinds of entry in Ren'Py's rollback log. Waiting is one: a load keeps what happened in it, and
    # rollback passes over it. Each step is another: rollback stops at its start.

    def open_phone(contact):
        global thread, is_open
        thread, is_open = contact, True
        scroll_to_end()
        # This ends the script's entry, whose statements a load would otherwise run again on the kept variables.
        renpy.checkpoint(hard=False)

    def wait_for_step():
        follow()
        phone.step = None
        phone.follow_story()
        # renpy.retain_after_load() would stay in force after a rollback out of the phone. A save made there would
        # then run the statements before it twice.
        log = renpy.game.log
        log.retain_after_load_flag = False
        if renpy.game.context().rollback:
            for entry in log.log[-2:]:  # Without the mark on the entry before, a load would go back past both.
                entry.retain_after_load = True
        renpy.mode("screen")
        renpy.show_screen("tablet", _transient=True)
        ui.interact(mouse="screen", type="screen", suppress_window=True)

    def take_step():
        if phone.take_step():
            scroll_to_end()
            # Data that never repeats leaves nothing to roll forward to: the old future had another reply.
            renpy.checkpoint(new_id())
        else:
            renpy.checkpoint(hard=False)

    class LogHandler(logging.Handler):
        def emit(self, record):
            renpy.write_log("%s", "tablet_bridge: " + self.format(record))

    logger.handlers[:] = [LogHandler(), logging.StreamHandler()]


init -900 python:
    # The first pattern that fits a file counts, so these come before the game's own.
    build.classify("tablet_bridge/**.env", None)
    build.classify("tablet_bridge/**.env.*", None)
    build.classify("tablet_bridge/.**", None)
    build.classify("tablet_bridge/linux/**", "linux")
    build.classify("tablet_bridge/windows/**", "windows")
    build.classify("tablet_bridge/macos/**", "mac")
    build.classify("tablet_bridge/**", "linux windows mac")
    build.executable("**tablet_bridge/linux/tablet-bridge")
    build.executable("**tablet_bridge/macos/tablet-bridge")
