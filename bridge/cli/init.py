"""`tablet-bridge init`"""

import argparse
from pathlib import Path

from bridge.config.load import FILE_NAME
from bridge.config.samples import STATION, can_run_ink, sample_commands
from bridge.errors import BridgeError

_TEMPLATE = Path(__file__).with_name("template")
_IGNORED = b"# Keys stay out of version control, as do the reports of playtests.\n.env\n/playtest/\n"
_STORY = b'''
# Juno has a written story. To do without it, delete these two sections, story/ and scenarios/story.yaml.
[story]
ink = "story/story.ink.json"

[contacts.juno]
name = "Juno"
commands = []
system_prompt = """
You are Juno, a young stowaway on a small space station, and you text the player from a borrowed tablet.
Answer in one or two short sentences, in the player's language.
"""
'''
_MEMORY = b"""
[memory]
# Characters recall what was said in other words, too. The first start downloads a model of 220 MB for this.
embeddings = true
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="default: this one")


def run(args: argparse.Namespace) -> int:
    folder: Path = args.folder.expanduser()
    sources = {Path(FILE_NAME): STATION / FILE_NAME}
    sources |= {Path("commands", file.name): file for file in sorted(sample_commands().glob("*.py"))}
    for pattern in ("commands/*.py", "scenarios/*.yaml", "story/story.ink*"):
        sources |= {file.relative_to(_TEMPLATE): file for file in sorted(_TEMPLATE.glob(pattern))}
    wanted = (name for name in sources if can_run_ink() or not name.name.startswith("story."))
    files = {folder / name: sources[name].read_bytes() for name in wanted}
    files[folder / FILE_NAME] += _STORY + _MEMORY if can_run_ink() else _MEMORY
    try:
        # A mix of the sample's files and the user's own would not run.
        if taken := [str(path) for path, data in files.items() if path.exists() and path.read_bytes() != data]:
            raise BridgeError("exists", f"Nothing was written, to keep your {', '.join(taken)}. Name another folder.")
        files[folder / ".gitignore"] = _IGNORED
        for path, data in files.items():
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
                print(f"wrote {path}")
    except OSError as error:
        raise BridgeError("cannot_write", f"Cannot write {error.filename or folder}: {error.strerror}.") from None
    print(f"\nIn {folder.absolute()}, try:")
    print("  tablet-bridge test                          run the scenarios")
    print("  tablet-bridge serve --inspector --reload    play at http://127.0.0.1:8765/, and edit as you go")
    return 0
