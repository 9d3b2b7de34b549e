"""The pages of `med serve`. They are drawn on the server from the operations, and need no script."""
