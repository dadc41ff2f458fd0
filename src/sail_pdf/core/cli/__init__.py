"""What the commands share of the terminal."""
