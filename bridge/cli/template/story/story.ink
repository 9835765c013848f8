// Edit this in Inky. Then choose File > Export to JSON, and replace story.ink.json: that is the file which is played.
// A line that starts with a contact's id is a text from that contact. Juno is in bridge.toml.

EXTERNAL OpenDoor(id)

juno: Hello? I'm shut in the galley.
* [Who is this?]
  juno: Juno. I'm not exactly on the crew list.
* [Are you hurt?]
  juno: Only hungry. And not exactly on the crew list.

// Free talk: a model plays Juno, with this goal, until one of the choices is taken.
- juno: Will you tell the captain? # goal: You are a frightened stowaway. Get the player to promise not to report you.
* [I won't tell. # means: The player promises not to report Juno. # says: I promise # button] -> friends
* [Juno loses her nerve # turns: 3] -> gone

=== friends
// A command of the game. This one is in commands/doors.py.
{OpenDoor(2):
  juno: It's open! I owe you one.
- else:
  juno: The door is stuck, but I owe you one.
}
You have a friend on board. # ending: friends
-> END

=== gone
juno: Forget it. I'll try the air ducts.
Juno has gone. # ending: gone
-> END

// Inky has no game, so this stands in for the command there.
=== function OpenDoor(id)
~ return true
