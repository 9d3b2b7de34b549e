"""What a query can ask for."""

from typing import Literal

Intent = Literal[
    "pico",
    "endpoint",
    "adverse_event",
    "dose",
    "eligibility",
    "contraindication",
    "biomarker_lab",
    "guideline_strength",
    "safety_signal",
    "trial_design_phase",
]
