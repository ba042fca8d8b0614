"""Commands made from the declarations of tools and verbs."""

from __future__ import annotations

import re
import time
from itertools import islice
from typing import Any

import click

from pagewitness.cli.options import absolute, call, finish, session_options, setting_options
from pagewitness.core.errors import BadInput
from pagewitness.core.options import OPTIONS
from pagewitness.core.reply import Reply
from pagewitness.core.steps import parse_steps
from pagewitness.core.verbs import Verb
from pagewitness.tools.common.declaration import Param, Tool

_LONG_OPTION = re.compile(r"--[a-z][\w-]*(=.*)?", re.DOTALL)


def parameter_for(param: Param) -> click.Parameter:
    if param.positional:
        shown = "|".join(param.choices).replace("_", "-") or param.name.upper()
        many = -1 if param.type == "array" else 1
        return click.Argument(
            [param.name], required=param.required, nargs=many, metavar=shown if param.required else f"[{shown}]"
        )
    choices = f" One of {', '.join(param.choices)}." if param.choices else ""
    how: dict[str, Any] = (
        {"is_flag": True, "default": None} if param.type == "boolean" else {"multiple": param.type == "array"}
    )
    return click.Option(
        [f"--{param.name.replace('_', '-')}", param.name], help=f"{param.summary}{choices}".strip(), **how
    )


def command_for_tool(tool: Tool) -> click.Command:
    def run(**options: Any) -> None:
        arguments = {param.name: options.pop(param.name) for param in tool.params}
        arguments = {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in arguments.items()
            if value not in (None, ())
        }
        for param in tool.params:
            if param.is_path and (value := arguments.get(param.name)):
                arguments[param.name] = list(map(absolute, value)) if isinstance(value, list) else absolute(value)
        if tool.name == "screenshot":
            # A terminal shows no picture. A bare name goes to the output folder.
            file = arguments.get("file") or time.strftime(
                f"screenshot-%Y%m%d-%H%M%S-{time.time_ns() // 10**6 % 1000:03}"
            )
            arguments["file"] = file if file.lower().endswith((".png", ".jpg", ".jpeg")) else f"{file}.png"
        finish(call(tool.name, arguments, options), options)

    own = {param.name for param in tool.params}
    settings = [option for option in setting_options(hidden=True) if option.name not in own]
    parameters = [*map(parameter_for, tool.params), *session_options(), *settings]
    return click.Command(tool.name, callback=run, params=parameters, help=tool.summary)


def run_steps(steps: object, options: dict[str, Any], *, quiet: bool = False) -> None:
    """A bad step starts no browser."""
    try:
        data = [step.to_data() for step in parse_steps(steps)]
    except BadInput as error:
        return finish(Reply.of_error(error), options)
    for step in data:
        if "upload" in step:
            files = step.pop("values", None) or [step.pop("value")]
            step["values"] = [absolute(file) if file else file for file in files]
    return finish(call("act", {"steps": data, "quiet": quiet}, options), options)


def command_for_verb(verb: Verb) -> click.Command:
    has_many = "values" in verb.options
    named = [key for key in verb.keys if key not in (verb.needs, "values")]

    def run(**options: Any) -> None:
        step = {verb.name: options.pop("subject", True), **{key: options.pop(key) for key in named}}
        if verb.needs:
            given = [*options.pop("needed"), *options.pop(verb.needs)]
            step["values" if has_many and len(given) > 1 else verb.needs] = (
                given[0] if len(given) == 1 else given or None
            )
        run_steps([step], options)

    parameters: list[click.Parameter] = []
    if verb.takes != "nothing":
        parameters.append(click.Argument(["subject"], metavar=verb.takes.upper()))
    if verb.needs:
        parameters.append(click.Argument(["needed"], nargs=-1, metavar=verb.needs.upper() + "..." * has_many))
        parameters.append(click.Option([f"--{verb.needs}"], multiple=True, help="The same as the second argument."))
    parameters += [_option_for(key) for key in named]
    parameters += [*session_options(), *setting_options(hidden=verb.name != "open")]
    return StepCommand(verb.name.replace("_", "-"), callback=run, params=parameters, help=verb.summary)


def _option_for(key: str) -> click.Option:
    is_flag = OPTIONS[key].type == "boolean"
    return click.Option([f"--{key}", key], help=OPTIONS[key].summary, is_flag=is_flag or None, default=None)


class StepCommand(click.Command):
    """A page's text may start with a dash, as `-5 g` does. Only what looks like an option is read as one."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        known = {name for each in options for name in (*each.opts, *each.secondary_opts)}
        valued = {name for each in options if not each.is_flag for name in each.opts}
        named: list[str] = []
        plain: list[str] = []
        words = iter(args)
        for word in words:
            if word == "--":
                plain += words
            elif word in known or _LONG_OPTION.fullmatch(word):
                named += [word, *islice(words, word in valued)]
            else:
                plain.append(word)
        if named and named[-1] in valued and args[-1] == named[-1]:
            return super().parse_args(ctx, named)  # Its value is missing, which click says.
        return super().parse_args(ctx, [*named, "--", *plain])
