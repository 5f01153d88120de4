"""CSS values, made comparable."""

import colorsys
import re

COLOR = re.compile(
    r"(?<![\w&])#(?:[0-9a-f]{8}|[0-9a-f]{6}|[0-9a-f]{3,4})(?![\w-])"
    r"|\b(?:rgba?|hsla?|hwb|(?:ok)?lab|(?:ok)?lch|color)\([^()]{1,80}\)",
    re.IGNORECASE,
)
MEASURE = re.compile(r"(?<![\w.#-])(\d{1,6}(?:\.\d{1,9})?|\.\d{1,9})(px|rem|em|ms|s)\b", re.IGNORECASE)
HSL_PARTS = re.compile(r"[\d.]+(?:deg)?,? [\d.]+%,? [\d.]+%")
"""A colour that is only whole inside `hsl()`, as Tailwind themes have them."""

_NUMBER = re.compile(r"(-?(?:\d{1,9}(?:\.\d*)?|\.\d+))(%|deg)?")


def canonical(value: str) -> str:
    """Equal for two spellings of one value, such as `#0AF` and `rgb(0 170 255)`, or `.2s` and `200ms`."""
    value = " ".join(value.lower().split())
    if COLOR.fullmatch(value) and (color := _color(value)):
        return color
    if measure := MEASURE.fullmatch(value):
        number, unit = float(measure[1]), measure[2]
        return f"{number * 1000:g}ms" if unit == "s" else f"{number:g}{unit}"
    return re.sub(r"""["']|(?<=[,(/]) | (?=[,)/])|\b0(?=\.\d)|(?<=\b0)px""", "", value)


def _color(value: str) -> str:
    """`#rrggbb`, with two more digits unless it is opaque. Empty if it is in another colour space."""
    if value[0] == "#":
        digits = value[1:] if len(value) > 5 else "".join(digit * 2 for digit in value[1:])
        return "#" + digits[:6] + digits[6:].replace("ff", "")
    space, _, inside = value[:-1].partition("(")
    parts = [found for part in re.split(r"[ ,/]+", inside.strip()) if (found := _NUMBER.fullmatch(part))]
    if space[:3] not in ("rgb", "hsl") or len(parts) not in (3, 4) or re.search("[a-ce-z$]", inside.replace("deg", "")):
        return ""
    numbers = [float(part[1]) for part in parts]
    if space.startswith("hsl"):
        channels = list(colorsys.hls_to_rgb(numbers[0] % 360 / 360, numbers[2] / 100, numbers[1] / 100))
    else:
        channels = [number / (100 if part[2] == "%" else 255) for number, part in zip(numbers[:3], parts, strict=False)]
    channels += [numbers[3] / (100 if parts[3][2] == "%" else 1)] if len(parts) == 4 else []
    return _color("#" + "".join(f"{int(min(max(channel, 0), 1) * 255 + 0.5):02x}" for channel in channels))
