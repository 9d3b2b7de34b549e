"""The `med` command: arguments and printing. Heavy imports wait until a command needs them."""
