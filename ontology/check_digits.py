"""Check-digit schemes. Each function takes a whole code, its check character last."""

# Verhoeff's permutation of the ten symmetries of a pentagon, applied once more at each place.
VERHOEFF_STEP = (1, 5, 7, 6, 2, 8, 3, 0, 9, 4)
VERHOEFF_PERIOD = 8


def passes_luhn(digits: str) -> bool:
    return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits))) % 10 == 0


def passes_gs1(digits: str) -> bool:
    return sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(reversed(digits))) % 10 == 0


def passes_base36_sum(code: str) -> bool:
    return sum(int(character, 36) for character in code[:-1]) % 36 == int(code[-1], 36)


def passes_verhoeff(digits: str) -> bool:
    product = 0
    for place, digit in enumerate(map(int, reversed(digits))):
        for _ in range(place % VERHOEFF_PERIOD):
            digit = VERHOEFF_STEP[digit]
        # 0 to 4 are rotations and 5 to 9 reflections; a reflection reverses the turn that follows it.
        turn = (product + digit if product < 5 else product - digit) % 5
        product = turn + 5 * ((product < 5) != (digit < 5))
    return product == 0
