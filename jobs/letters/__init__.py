"""Dead letters: listing them, explaining one, and trying them again. A stage succeeds despite them."""
