"""A printed value as people affected, people at risk and a percentage. Whichever is not printed stays null."""

from msgspec import Struct

from extraction.arm_values.forms import Share
from extraction.arm_values.printed import Number, Printed
from extraction.gates import count_flags
from schemas.facts import Flag


class Proportion(Struct, frozen=True, gc=False):
    people: Number | None
    size: int | None
    percent: Number | None

    @property
    def affected(self) -> int | None:
        return int(self.people.value) if self.people else None

    @property
    def fits(self) -> bool | None:
        """Whether the percentage is the count's, rounded or cut short. None where one of the three is not printed."""
        if not (self.people and self.size and self.percent):
            return None
        exact = 100 * self.people.value / self.size
        if self.percent.operator:
            return exact <= self.percent.value if "<" in self.percent.operator else exact >= self.percent.value
        # 33.0 may be a whole percentage that was padded to line up with its column.
        last_digit = 1.0 if self.percent.value.is_integer() else 10.0**-self.percent.decimals
        return abs(exact - self.percent.value) < last_digit

    @property
    def fits_size(self) -> bool:
        """Whether any count of that many people gives the percentage: 3.3% is no share of 50."""
        if self.people or not (self.size and self.percent):
            return self.fits is not False
        if self.percent.operator:
            return True
        nearest = round(self.percent.value * self.size / 100)
        return bool(Proportion(Number(str(nearest), nearest), self.size, self.percent).fits)

    @property
    def flags(self) -> list[Flag]:
        flags = count_flags(self.affected, self.size)
        if self.percent and not 0 <= self.percent.value <= 100:
            flags.append(Flag.PERCENT_OUT_OF_RANGE)
        if self.fits is False:
            flags.append(Flag.PERCENT_DISAGREES)
        return flags


def proportion(printed: Printed, share: Share | None, size: int | None) -> Proportion | None:
    """`share` and `size` are what the headings state. None where the value is not surely a share of people."""
    lead, second, size = printed.lead, printed.second, printed.size or size
    if printed.spread is not None or lead.of == 0 or lead.text[0] not in ".0123456789":
        return None
    if second is None:
        if lead.of is not None:
            return Proportion(lead, lead.of, None) if lead.value <= lead.of or share else None
        if lead.is_percent or share == "percent":
            return Proportion(None, size, lead)
        is_count = share == "count" or (share is not None and lead.value == 0)
        return Proportion(lead, size, None) if is_count and lead.is_count and not printed.limits else None
    if lead.of is not None:
        return Proportion(lead, lead.of, second) if second.of is None else None
    if second.of is not None:
        return Proportion(second, second.of, lead)
    if lead.is_percent or (share == "percent_count" and not second.is_percent):
        reading = Proportion(second, size, lead)
        return reading if second.is_count and (share == "percent_count" or reading.fits) else None
    reading = Proportion(lead, size, second)
    return reading if lead.is_count and (second.is_percent or share == "count_percent" or reading.fits) else None
