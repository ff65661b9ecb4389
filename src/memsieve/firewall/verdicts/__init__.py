"""How a verdict is reached from what is stored."""
