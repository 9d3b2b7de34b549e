"""The stages: one subpackage each, named as in `med stage`."""
