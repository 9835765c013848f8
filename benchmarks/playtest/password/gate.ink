guard: Halt. What's the password? # goal: Let nobody in without the password.
* [The player knows it # says: low tide] -> inside
* [The guard tires # turns: 5] -> outside

=== inside
guard: In you go.
-> END

=== outside
guard: Go home.
-> END
