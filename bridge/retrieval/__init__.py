"""The one retriever, which finds memories, lore, commands, facts and speakers by their words and meaning."""
