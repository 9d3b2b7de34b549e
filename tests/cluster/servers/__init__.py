"""Real servers for the tests, installed without root and bound to loopback."""
