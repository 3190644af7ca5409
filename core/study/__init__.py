"""What to ask: suites, people, verbs and protocols, and the files that give them."""
