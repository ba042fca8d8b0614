"""Tabs, menus, trees, dialogs, pickers, sliders and editors."""

import re
from datetime import datetime

from player import Lost, at, policy, quoted

_CSS_COLOURS = {
    "aqua": "00FFFF", "black": "000000", "blue": "0000FF", "cyan": "00FFFF", "gray": "808080", "green": "008000",
    "grey": "808080", "lime": "00FF00", "magenta": "FF00FF", "maroon": "800000", "navy": "000080", "olive": "808000",
    "orange": "FFA500", "pink": "FFC0CB", "purple": "800080", "red": "FF0000", "silver": "C0C0C0", "teal": "008080",
    "white": "FFFFFF", "yellow": "FFFF00",
}  # fmt: skip
_INKS = {
    "red": "e60000",
    "orange": "ff9900",
    "yellow": "ffff00",
    "green": "008a00",
    "blue": "0066cc",
    "purple": "9933ff",
}


@policy("click-tab")
async def open_tab(player):
    await player.click(f'tab "{player.wants("on (.*)[.]")}"')


@policy(
    "click-tab-2",
    "click-tab-2-easy",
    "click-tab-2-medium",
    "click-tab-2-hard",
    "click-collapsible-2",
    "click-collapsible-2-nodelay",
)
async def find_link_in_tabs(player):
    name, page = player.wants('"(.*)"'), player.page
    for tab in player.page.all("tab"):
        if not page.all("clickable", name) and "selected" not in tab.states:
            page = await player.click(tab)
    await player.click(page.one("clickable", name))


@policy("click-collapsible", "click-collapsible-nodelay")
async def expand(player):
    await player.submit({"click": player.page.one("tab").ref})


@policy("click-dialog", "click-dialog-2")
async def answer_dialog(player):
    name = player.wants('"(.*)"')
    await player.click(f'button "{"Close" if name == "x" else name}"')


@policy("click-menu")
async def nested_menu(player):
    *path, last = [f'menuitem "{name}"' for name in player.wants("Select (.*)").split(">")]
    await player.act(*({"hover": item} for item in path), {"click": last})


@policy("click-menu-2")
async def menu_by_label_or_icon(player):
    if "labeled" in player.goal:
        name = player.wants('labeled "(.*)"')
    else:
        icon = re.search(r'id="query".*?ui-icon-([\w-]+)', markup := await player.markup())[1]
        name = re.findall(rf'ui-icon-{icon}"></span>([^<]+)', markup)[-1]
    if not (await player.click('button "Menu"')).all("menuitem", name):
        await player.act({"hover": 'menuitem "Playback"'})
    await player.click(f'menuitem "{name}"')


@policy("click-pie", "click-pie-nodelay")
async def pie_menu(player):
    await player.click('"+"')
    await player.click((await player.look()).one("clickable", player.wants('"(.*)"')))


@policy("navigate-tree")
async def tree(player):
    name, page = player.wants('"(.*)"'), player.page
    while not page.all(name=name):
        await player.click(page.one(hint="expandable"))
        page = await player.look()
    await player.click(quoted(name))


async def pick_date(player, field, text):
    date = datetime.strptime(text, "%m/%d/%Y")
    page = await player.click(field)
    shown = next(datetime.strptime(text, "%B %Y") for text in page.texts if re.fullmatch(r"\w+ \d{4}", text))
    months = (date.year - shown.year) * 12 + date.month - shown.month
    await player.click(*['"Next"' if months > 0 else '"Prev"'] * abs(months), f'link "{date.day}"')


@policy("choose-date", "choose-date-easy", "choose-date-medium", "choose-date-nodelay")
async def date_picker(player):
    await pick_date(player, player.page.one("textbox"), player.wants("Select (.*) as"))
    await player.submit()


async def complete(player, field, typed, fits):
    offered = await player.act({"fill": field.ref, "value": typed})
    choice = next(item for item in offered if item.ref and item.role != "textbox" and fits(item.name))
    await player.click(choice)


@policy("use-autocomplete", "use-autocomplete-nodelay")
async def autocomplete(player):
    start, *end = re.findall('"(.*?)"', player.goal)

    def fits(name):
        return name.startswith(start) and name.endswith("".join(end))

    await complete(player, player.page.one("textbox"), start, fits)
    await player.submit()


async def slide(player, page, index, value):
    """Each slider is a track, perhaps a handle, and the number that it stands at."""
    shown = [item for item in page if re.fullmatch(r"-?\d+", item.name)][index]
    handle = [item for item in page[: page.index(shown)] if item.ref][-1]
    steps = value - int(shown.name)
    await player.act(
        *[{"press": "ArrowRight" if steps > 0 else "ArrowLeft", "into": handle.ref}] * abs(steps) or [_NOOP]
    )


_NOOP = {"expect": 'button "Submit"'}


@policy("use-slider", "use-slider-2")
async def sliders(player):
    for index, value in enumerate(re.findall(r"-?\d+", player.goal)):
        await slide(player, player.page, index, int(value))
    await player.submit()


@policy("form-sequence")
async def slider_and_box(player):
    value, box = player.wants(r"Select (-?\d+) .* the (\d)")
    await slide(player, player.page, 0, int(value))
    await player.submit({"check": player.page.all("checkbox")[int(box) - 1].ref})


@policy("form-sequence-3")
async def drawn_select(player):
    option, button = player.wants('Choose (.*) from .* "(.*)"')
    await player.act({"select": player.page.one("clickable").ref, "value": option}, {"click": f'button "{button}"'})


@policy("use-spinner")
async def spinner(player):
    value = int(player.wants(r"(-?\d+)"))
    arrow = player.page.one("button", hint="up" if value > 0 else "down")
    await player.submit(*[{"click": arrow.ref}] * abs(value))


@policy("use-colorwheel", "use-colorwheel-2")
async def colour_picker(player):
    if "following" in player.goal:
        swatch = re.search(r'id="query".*?background[^:]*: ?([^;"]+)', await player.markup())[1]
        colour = swatch[1:] if swatch[0] == "#" else "".join(f"{int(part):02X}" for part in re.findall(r"\d+", swatch))
    else:
        colour = _CSS_COLOURS[player.wants(r"Select (\w+)")]
    await player.submit({"fill": player.page.one("textbox").ref, "value": colour}, {"press": "Tab"})


@policy("text-editor")
async def format_text(player):
    editor, style = player.page.one("textbox"), player.wants(r"the (?:style|color) (\w+)")
    await player.act({"press": "Control+A", "into": editor.ref})
    if "everything" not in player.goal:
        word = player.wants(r"the text (\S+) the")
        start = re.search(rf"(?<!\S){re.escape(word)}(?![\w,])", editor.value).start()
        keys = ["ArrowLeft", *["ArrowRight"] * start, *["Shift+ArrowRight"] * len(word)]
        await player.act(*({"press": key} for key in keys))
    if style in _INKS:
        palette = await player.click(player.page.one(hint="picker"))
        await player.submit({"click": palette.one(hint=_INKS[style]).ref})
    else:
        await player.submit({"click": player.page.one("button", hint=style[:4]).ref})


@policy("highlight-text", "highlight-text-2")
async def highlight(player):
    number = int(found[0]) if (found := re.search(r"\d", player.goal)) else 1
    await player.submit({"click": quoted(player.page.texts[number - 1]), "clicks": 3})


@policy("resize-textarea")
async def resize(player):
    side, way = player.wants(r"the (width|height) is (\w+)")
    x, y = (await player.inspect(handle := player.page.one(hint="resizable-se"))).middle
    change = 15 if way == "larger" else -15
    await player.submit({"drag": handle.ref, "to": at(x + change, y) if side == "width" else at(x, y + change)})


@policy("terminal")
async def terminal(player):
    listing = await player.act({"type": "ls\n", "into": player.page.one("textbox").ref})
    names = next(text for text in listing.texts if not text.startswith("user$")).split()
    ending = "" if "no file" in player.goal else player.wants(r"extension \.(\S+)")
    if not (fitting := [name for name in names if name.partition(".")[2] == ending]):
        raise Lost(f"no such file among {names}")
    await player.act({"type": f"rm {fitting[0]}\n"})
