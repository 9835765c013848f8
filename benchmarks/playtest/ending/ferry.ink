VAR trust = 0
mei: The last ferry leaves at ten. Are you coming?
* [I'm on my way.]
  ~ trust++
* [Maybe.]
- mei: You forgot my birthday, you know. # goal: You are hurt, and hope for an apology.
* [I'm sorry. # means: The player apologises.]
  ~ trust++
* [Mei gives up # turns: 2]
- {trust >= 3: -> together | -> alone}

=== together
mei: I saved you a seat. # ending: together
-> END

=== alone
mei: I'll go by myself. # ending: alone
-> END
