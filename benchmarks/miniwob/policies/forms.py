"""Buttons, boxes, fields and tables."""

import re
from datetime import datetime

from player import Lost, policy, quoted


def fill(item, value):
    return {"fill": item.ref, "value": str(value)}


@policy("click-test", "focus-text")
async def the_only_control(player):
    await player.click(next(item for item in player.page if item.ref))


@policy("click-test-2", "click-test-transfer", "click-button-sequence")
async def buttons_in_order(player):
    await player.click(*(f'button "{name}"' for name in re.findall("ONE|TWO", player.goal)))


@policy("click-button", "unicode-test")
async def named_button(player):
    await player.click(player.page.one("button", player.wants('"(.*)"')))


@policy("click-link")
async def named_link(player):
    await player.click(player.page.one("clickable", player.wants('"(.*)"')))


@policy("click-widget")
async def kind_of_widget(player):
    kind = player.wants('"(.*)"')
    for item in player.page.all("textbox" if kind.startswith("text") else kind):
        if item.role != "textbox" or ((await player.inspect(item)).tag == "textarea") == (kind == "textarea"):
            return await player.click(item)
    raise Lost(f"no {kind}")


@policy("click-checkboxes", "click-checkboxes-large", "click-checkboxes-transfer", "click-option")
async def tick(player):
    names = player.wants("Select (.*) and click").split(", ")
    await player.submit(*({"check": item.ref} for item in player.page if item.name in names and item.role != "button"))


@policy("choose-list", "click-scroll-list")
async def choose(player):
    names = player.wants("Select (.*) from the")
    field = next(item for item in player.page if item.ref)
    await player.submit({"select": field.ref, "values": names.split(", ") if field.role == "listbox" else [names]})


@policy("focus-text-2")
async def focus(player):
    await player.click(player.page.all("textbox")[int(player.wants(r"(\d)")) - 1])


@policy("enter-text", "enter-text-dynamic", "enter-text-2", "enter-password")
async def enter(player):
    text = player.wants('"(.*)"')
    text = text.upper() if "upper case" in player.goal else text.lower() if "lower case" in player.goal else text
    await player.submit(*(fill(field, text) for field in player.page.all("textbox")))


@policy("enter-date")
async def enter_date(player):
    month, day, year = player.wants(r"(\d+)/(\d+)/(\d+)")
    await player.submit(fill(player.page.one("textbox"), f"{year}-{month}-{day}"))


@policy("enter-time")
async def enter_time(player):
    time = datetime.strptime(player.wants("Enter (.*) as"), "%I:%M %p")
    await player.submit(fill(player.page.one("textbox"), f"{time:%H:%M}"))


@policy("login-user", "login-user-popup")
async def log_in(player):
    for label, value in zip(("Username", "Password"), player.wants('"(.*)" and .* "(.*)"'), strict=True):
        if "Exit to home page" in await player.attempt({"fill": label, "value": value}):
            await player.act({"click": 'button "Cancel"'}, {"fill": label, "value": value})
    await player.click(player.page.one("button"))


@policy("multi-layouts", "multi-orderings")
async def search_movies(player):
    values = player.wants(r"for (.*) movies directed by (.*) from year (\d+)")
    labels = [next(text for text in player.page.texts if re.search(word, text, re.IGNORECASE)) for word in _LABELS]
    steps = [{"fill": quoted(label), "value": value} for label, value in zip(labels, values, strict=True)]
    await player.act(*steps, {"click": [item for item in player.page if item.ref][-1].ref})


_LABELS = ("genre", "direct", "year|date")


@policy("form-sequence-2")
async def radio_and_field(player):
    radio, number, field = player.wants(r'the (\d).* "(.*)" into the (\d)')
    radios, fields = player.page.all("radio"), player.page.all("textbox")
    await player.submit({"check": radios[int(radio) - 1].ref}, fill(fields[int(field) - 1], number))


@policy("copy-paste", "copy-paste-2")
async def copy_and_paste(player):
    fields = player.page.all("textbox")
    answer = next(field for field in fields if not field.value)
    source = [field for field in fields if field.value][
        int(found[0]) - 1 if (found := re.search(r"\d", player.goal)) else 0
    ]
    await player.submit(
        {"press": "Control+A", "into": source.ref},
        {"press": "Control+C"},
        {"press": "Control+V", "into": answer.ref},
    )


@policy("find-word")
async def find_word(player):
    words = player.page.texts[0].split()
    word = words[-1 if "last" in player.goal else int(player.wants(r"(\d+)")) - 1]
    await player.submit(fill(player.page.one("textbox"), re.sub(r"\W", "", word)))


@policy("scroll-text")
async def last_word(player):
    area, answer = player.page.all("textbox")
    text = (await player.look(area.ref)).one("textbox").value
    await player.submit(fill(answer, text.split()[-1].replace(".", "")))


@policy("scroll-text-2")
async def scroll_text(player):
    await player.submit({"scroll": player.page.one("textbox").ref, "by": 5000 if "bottom" in player.goal else -5000})


@policy("sign-agreement")
async def sign(player):
    if "Scroll" not in player.goal:
        return await player.click('button "Cancel"')
    name, button = player.wants('name "(.*)" then press "(.*)"')
    scroll = {"scroll": player.page.one("textbox").ref, "by": 5000}
    return await player.act(scroll, {"fill": 'textbox "Name"', "value": name}, {"click": f'button "{button}"'})


@policy("text-transform")
async def copy_letters(player):
    await player.submit(fill(player.page.one("textbox"), "".join(player.page.texts).replace(" ", "")))


@policy("read-table", "read-table-2")
async def read_table(player):
    texts, fields = player.page.texts, player.page.all("textbox")
    keys = [text[:-1] for text in texts if text.endswith(":")] or [player.wants("value of (.*) into")]
    await player.submit(*(fill(field, texts[texts.index(key) + 1]) for field, key in zip(fields, keys, strict=True)))


@policy("simple-arithmetic")
async def calculate(player):
    one, sign, other, _ = player.page.texts[0].split()
    one, other = int(one), int(other)
    await player.submit(fill(player.page.one("textbox"), {"+": one + other, "-": one - other, "x": one * other}[sign]))


@policy("simple-algebra")
async def solve(player):
    one, sign, other, _, result = player.page.texts[0].split()
    known, result = int(other if one == "x" else one), int(result)
    x = result - known if sign == "+" else result + known if one == "x" else known - result
    await player.submit(fill(player.page.one("textbox"), x))


@policy("odd-or-even")
async def odd_or_even(player):
    numbers = [int(text) for text in player.page.texts]
    buttons = [player.page.all("button", "Odd" if number % 2 else "Even")[row] for row, number in enumerate(numbers)]
    await player.submit(*({"click": button.ref} for button in buttons))


@policy("guess-number")
async def guess(player):
    low, high = 0, 9
    while low <= high:
        middle = (low + high) // 2
        await player.submit(fill(player.page.one("spinbutton"), middle))
        feedback = " ".join((await player.look()).texts[1:])
        if "higher" not in feedback and "lower" not in feedback:
            return
        low, high = (middle + 1, high) if "higher" in feedback else (low, middle - 1)


@policy("generate-number")
async def generate(player):
    def suits(number):
        if bound := re.search(r"(less|greater) than (\d+)", player.goal):
            return number < int(bound[2]) if bound[1] == "less" else number > int(bound[2])
        return number % 2 == ("odd" in player.goal)

    while not any(suits(int(text)) for text in (await player.click('button "Generate"')).texts):
        pass
    await player.submit()
