"""Drags, shapes and colours."""

import colorsys
import math
import re

from player import Lost, at, policy, quoted

_WAYS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_TAGS = {"rectangle": "rect", "circle": "circle", "triangle": "polygon"}


def drag(source, goal):
    return {"drag": quoted(source), "to": quoted(goal)}


@policy("drag-items")
async def reorder(player):
    names, (name, where) = player.page.texts, player.wants(r"Drag (\S+) (.*)")
    here = names.index(name)
    places = {"top": 0, "bottom": 4, "up": here - 1, "down": here + 1, **{str(n + 1): n for n in range(5)}}
    await player.act(drag(name, names[next(place for word, place in places.items() if word in where)]))


@policy("drag-items-grid")
async def reorder_grid(player):
    names, (name, where) = player.page.texts, player.wants(r"Drag (\S+) (.*)")
    if "by one" in where:
        across, down = _WAYS[where.split()[0]]
        place = names.index(name) + across + 3 * down
    else:
        place = 4 + 3 * (("bottom" in where) - ("top" in where)) + ("right" in where) - ("left" in where)
    await player.act(drag(name, names[place]))


@policy("drag-sort-numbers")
async def sort_numbers(player):
    numbers = player.page.texts
    for place, number in enumerate(sorted(numbers, key=int)):
        if numbers[place] != number:
            await player.act(drag(number, numbers[place]))
            numbers = (await player.look()).texts[1:]
    await player.submit()


@policy("drag-box")
async def box_into_box(player):
    await player.submit(drag("s", "L"))


@policy("drag-circle", "drag-single-shape")
async def drag_aside(player):
    across, down = _WAYS[player.wants(r"(\w+) then")]
    x, y = (await player.inspect(shape := player.page.one("clickable"))).middle
    await player.submit({"drag": shape.ref, "to": at(max(1, x + 25 * across), y + 25 * down)})


def shapes_in(markup, tags):
    found = re.findall(rf"<({tags}) ([^>]*)>([^<]*)", markup)
    return [{"tag": tag, "text": text, **dict(re.findall(r'([\w-]+)="([^"]*)"', rest))} for tag, rest, text in found]


async def drawing(player, tags):
    """The shapes of the page's drawing, and its corner."""
    picture = await player.inspect("img")
    return shapes_in(await player.markup("img"), tags), picture.x, picture.y


@policy("drag-shapes", "drag-shapes-2")
async def sort_shapes(player):
    kind = player.wants(r"all (\w+?)s? (?:shapes )?into")
    rectangles, left, top = await drawing(player, "rect")
    boxes = sorted((each for each in rectangles if each["fill"] == "none"), key=lambda each: float(each["x"]))
    for index, item in enumerate(player.page.all("clickable")):
        shape = await player.inspect(item)
        is_meant = shape.tag == _TAGS.get(kind) or shape.attributes.get("fill") == kind
        if shape.attributes.get("fill") != "none" and (is_meant or len(boxes) > 1):
            x, y, width, height = (float(boxes[not is_meant][key]) for key in ("x", "y", "width", "height"))
            goal = at(left + x + width * (0.3 + index % 3 * 0.2), top + y + height * (0.35 + index // 3 * 0.3))
            await player.act({"drag": item.ref, "to": goal})
    await player.submit()


def _is_described(words, tag, text, fill, size):
    kind = "shape" if tag != "text" else "digit" if text.isdigit() else "letter"
    names = {"item", kind, text, fill, "large" if size > 15 else "small", *(k for k, v in _TAGS.items() if v == tag)}
    return set(words.split()) <= names


def _size(shape):
    if shape["tag"] == "polygon":
        across = [float(point.split(",")[0]) for point in shape["points"].split()]
        return max(across) - min(across)
    return float(re.sub("[a-z]", "", shape.get("font-size") or shape.get("width") or "0")) or 2 * float(shape["r"])


@policy("click-shape")
async def click_shape(player):
    for item in player.page.all("clickable"):
        found = await player.inspect(item)
        size = _size({"tag": found.tag, **found.attributes})
        if _is_described(player.wants("Click on a (.*)"), found.tag, item.name, found.attributes["fill"], size):
            return await player.click(item)
    raise Lost("no shape fits")


@policy("count-shape")
async def count_shapes(player):
    words = player.wants("many (.*)s are")
    shapes = shapes_in(await player.markup("img"), "rect|circle|polygon|text")
    count = sum(_is_described(words, each["tag"], each["text"], each["fill"], _size(each)) for each in shapes)
    await player.click(f'button "{count}"')


@policy("identify-shape")
async def identify(player):
    shape = await player.inspect(item := player.page.one("clickable"))
    names = {tag: name for name, tag in _TAGS.items()}
    await player.click(f'button "{names.get(shape.tag) or ("Number" if item.name.isdigit() else "Letter")}"')


async def colour_of(player, item):
    return tuple(map(int, re.findall(r"\d+", (await player.inspect(item)).styles["background-color"])[:3]))


@policy("click-color")
async def click_colour(player):
    boxes = [box for box in player.page.all(hint=".color") if "query" not in box.hint]
    if sample := player.page.all(hint="query"):
        colours = [await colour_of(player, box) for box in boxes]
        await player.click(boxes[colours.index(await colour_of(player, sample[0]))])
    else:
        styles = [(await player.inspect(box)).attributes["style"] for box in boxes]
        name = player.wants(r"the (\w+) colored")
        await player.click(next(box for box, style in zip(boxes, styles, strict=True) if f" {name};" in style))


@policy("click-shades")
async def shades(player):
    hue = ("red", "green", "blue").index(player.wants(r"of (\w+)"))
    boxes = player.page.all("clickable")
    hues = [round(colorsys.rgb_to_hsv(*await colour_of(player, box))[0] * 3) % 3 for box in boxes]
    await player.submit(*({"click": box.ref} for box, own in zip(boxes, hues, strict=True) if own == hue))


@policy("grid-coordinate")
async def grid(player):
    x, y = map(int, player.wants(r"\((.*),(.*)\)"))
    points = player.page.all("clickable")
    # Two points give the direction in which the outline runs through the grid.
    first, second = [await player.inspect(point) for point in points[:2]]
    await player.click(points[(x + 2) * 5 + 2 - y if first.x == second.x else (2 - y) * 5 + x + 2])


async def dots(player):
    circles, left, top = await drawing(player, "circle")
    return [(complex(left + float(each["cx"]), top + float(each["cy"])), each) for each in circles]


async def mark(player, point):
    await player.submit({"click": at(round(point.real), round(point.imag))})


@policy("circle-center", "find-midpoint")
async def middle(player):
    points = [point for point, _ in await dots(player)]
    await mark(player, sum(points) / len(points))


def _vertex_first(found):
    return [point for point, _ in sorted(found, key=lambda each: "blue" not in str(each[1]))]


@policy("bisect-angle")
async def bisect(player):
    vertex, *ends = _vertex_first(await dots(player))
    one, other = (abs(end - vertex) for end in ends)
    await mark(player, (ends[0] * other + ends[1] * one) / (one + other))


@policy("right-angle")
async def right_angle(player):
    vertex, end = _vertex_first(await dots(player))
    middle, turn = complex(*(await player.inspect("img")).middle), (end - vertex) / abs(end - vertex) * 35j
    points = [vertex + way * turn for way in (1, -1, 0.4, -0.4)]
    await mark(player, min(points, key=lambda point: abs(point - middle)))


@policy("draw-line")
async def line(player):
    ((dot, _),) = await dots(player)
    reach = 20j if "vertical" in player.goal else 20
    start, end = dot - reach, dot + reach
    await player.submit({"drag": at(start.real, start.imag), "to": at(end.real, end.imag)})


@policy("hot-cold")
async def hot_and_cold(player):
    area = await player.inspect(player.page.one(hint="touch"))
    rings = {"HOT": (0, 5), "WARM": (5, 10), "COLD": (10, 40), "ICE COLD": (40, 999)}
    spots = [(area.x + x, area.y + y) for x in range(1, area.width, 2) for y in range(1, area.height, 2)]
    signal = ""
    while signal != "HOT":
        probe = spots[len(spots) // 2]
        shown = [item.name for item in await player.act({"hover": at(*probe)}) if item.name in rings]
        near, far = rings[signal := shown[0] if shown else signal]
        spots = [spot for spot in spots if near - 1 <= math.dist(spot, probe) < far + 1]
    await player.click(at(*probe))


@policy("visual-addition")
async def count_blocks(player):
    count = (await player.markup()).partition("<body")[2].count('class="addition-block"')
    await player.submit({"fill": player.page.one("textbox").ref, "value": str(count)})
