"""Plays a project in the real engine, with real keys and clicks, and looks into it through `probe.rpy`."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

from tests.renpy.addon import ROOT, SAMPLE
from tests.support.engines import program

PATIENCE_S = 40


def copy_sample(project, **scripts):
    """Each keyword adds a script of that name to the game."""
    shutil.copytree(SAMPLE, project, ignore=shutil.ignore_patterns("*.rpyc", "cache", "saves", "__pycache__", ".env"))
    for name, source in scripts.items():
        (project / f"game/{name}.rpy").write_text(source, encoding="utf-8")
    return project


def environment(home):
    """The engine finds this Python's `tablet-bridge` on the PATH, and keeps its own files under `home`."""
    return os.environ | {
        "HOME": str(home),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
        "SDL_AUDIODRIVER": "dummy",
        "RENPY_PERFORMANCE_TEST": "0",
    }


@contextlib.contextmanager
def playing(project, home, display):
    """`home` is the player's machine: it holds the saves, and the bridge's data among them."""
    home.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name("probe.rpy"), project / "game")
    ours, theirs = socket.socketpair()
    env = environment(home) | {"DISPLAY": display, "PROBE_FD": str(theirs.fileno())}
    command = [program("renpy"), project, "--savedir", home / "saves"]
    with ours, subprocess.Popen(command, env=env, cwd=project, pass_fds=[theirs.fileno()]) as process:
        theirs.close()
        ours.settimeout(PATIENCE_S)
        player = Player(process, ours, env)
        try:
            yield player
            if process.poll() is None:
                player.quit()
        finally:
            process.kill()


class Player:
    def __init__(self, process, channel, env):
        self.process, self._channel, self._answers, self._env = process, channel, channel.makefile("rb"), env

    def __call__(self, expression):
        """Returns the value of a Python expression in the game's store."""
        self._channel.sendall(json.dumps(expression).encode() + b"\n")
        line = self._answers.readline()
        assert line, "The game has ended."
        answer = json.loads(line)
        assert "error" not in answer, f"{expression}: {answer['error']}"
        return answer["value"]

    def until(self, expression):
        """The game answers once a tick, which sets the pace of this loop."""
        deadline = time.monotonic() + PATIENCE_S
        while not (value := self(expression)):
            shown = "" if time.monotonic() < deadline else self("[probe.drawn(), probe.drawn('say'), probe.chat()]")
            assert not shown, f"It never came: {expression}. The screen: {shown}"
        return value

    def chat_is(self, texts, contact="nova"):
        self.until(f"probe.chat({contact!r}) == {texts!r}")

    def sees(self, text, screen="tablet"):
        self.until(f"any({text!r} in each for each in probe.drawn({screen!r}))")

    def press(self, *keys):
        self._xdotool("key", *keys)

    def click(self, label):
        """Follows the button until the mouse is on it, since a thread that grows moves its buttons."""
        deadline = time.monotonic() + PATIENCE_S
        while label not in self("probe.focused()"):
            assert time.monotonic() < deadline, f"The mouse never reached {label}."
            x, y = self.until(f"probe.place_of({label!r})")
            self._xdotool("mousemove", str(x), str(y + 1), "mousemove", str(x), str(y))
        self._xdotool("click", "1", "mousemove", *map(str, self("probe.corner()")))

    def type(self, text):
        """Other than ASCII goes in as SDL hands over an input method's text, since Xvfb has no keys for it."""
        self.until("probe.takes_keys()")
        before = self("_tablet.text_box.get_text()")
        if text.isascii():
            self._xdotool("type", "--delay", "2", text)
        else:
            pygame = "renpy.display.core.pygame"
            self(f"{pygame}.event.post({pygame}.event.Event({pygame}.TEXTINPUT, text={text!r}))")
        self.until(f"_tablet.text_box.get_text() == {before + text!r}")

    def say(self, text):
        self.type(text)
        self.press("Return")
        self.until("not _tablet.draft")

    def advance(self, line):
        """Waits for a line of dialogue, and goes past it."""
        self.sees(line, "say")
        self.press("space")

    def quit(self):
        self("renpy.quit()")
        assert self.process.wait(PATIENCE_S) == 0

    def _xdotool(self, *arguments):
        subprocess.run([program("xdotool"), *arguments], env=self._env, check=True)
