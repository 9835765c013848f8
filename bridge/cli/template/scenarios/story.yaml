# These play story/story.ink.json. `choose` presses a button, and `lines` are the story's written lines.

name: A promise wins Juno over
contact: juno
steps:
  - choose: Who is this?
    expect:
      lines: Will you tell the captain?
  - say: Why should I keep quiet?
    reply: Please. I have nowhere else to go.
    expect:
      prompt: frightened stowaway
  - say: Your secret is safe with me.
    means: promises not to report
    expect:
      called:
        - OpenDoor: {id: 2}
      ending: friends

---
name: Juno does not wait for ever
contact: juno
steps:
  - choose: Are you hurt?
  - say: Stowing away is a crime.
    reply: I know.
  - say: The captain should hear of this.
    reply: Please don't.
  - say: I am calling her now.
    reply: No!
    expect:
      not_called: OpenDoor
      ending: gone
