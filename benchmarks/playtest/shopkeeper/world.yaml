facts: {coins: 100}
game:
  Sell:
    description: Sell an item to the player.
    parameters: {item: [lamp, rope]}
