"""Write docs/settings.md and docs/commands.md from the code. A test checks that they are current."""

from collections.abc import Iterator
from inspect import get_annotations
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel
from pydantic.fields import FieldInfo
from typer.main import get_command

from bot.cli.main import app
from bot.settings import PREFIX, Settings

DOCS = Path(__file__).parent.parent / "docs"
GENERATED = "<!-- Written by scripts/write_reference.py. -->"


def variables(name: str, field: FieldInfo) -> str:
    alias = field.validation_alias or PREFIX + name.upper()
    return " or ".join(f"`{choice}`" for choice in (alias.choices if isinstance(alias, AliasChoices) else [alias]))


def default(field: FieldInfo) -> str:
    if field.default_factory or field.default is None or not str(field.default).strip("[](){}"):
        return ""
    return f"`{str(field.default).lower() if isinstance(field.default, bool) else field.default}`"


def own_fields(part: type[BaseModel]) -> dict[str, FieldInfo]:
    return {name: field for name, field in part.model_fields.items() if name in get_annotations(part)}


def settings_page() -> str:
    lines = [
        "# Settings",
        "",
        GENERATED,
        "",
        "Settings come from the environment, or from a `.env` file in the working directory. All are optional.",
    ]
    parts = [part for part in Settings.__mro__[1:] if issubclass(part, BaseModel)]
    for part in filter(own_fields, (*parts, Settings)):
        title = "Logs" if part is Settings else part.__name__.removesuffix("Options")
        lines += ["", f"## {title}", "", "| Variable | Default | Meaning |", "|---|---|---|"]
        fields = own_fields(part).items()
        lines += [f"| {variables(name, field)} | {default(field)} | {field.description} |" for name, field in fields]
    return "\n".join(lines) + "\n"


def command_lines(name: str, command: Any) -> Iterator[str]:
    if hasattr(command, "commands"):
        for child_name, child in command.commands.items():
            yield from command_lines(f"{name} {child_name}", child)
        return
    arguments = [param for param in command.params if param.param_type_name == "argument"]
    names = [(param.metavar or param.name.upper(), param.required) for param in arguments]
    usage = " ".join([name, *(text if required else f"[{text}]" for text, required in names)])
    yield from ("", f"## `{usage}`", "", " ".join(command.help.split()))
    if options := [param for param in command.params if param not in arguments]:
        yield from ("", "| Option | Meaning |", "|---|---|")
    for option in options:
        shown_default = f" Default: `{option.default}`." if option.default not in (None, False) else ""
        yield f"| `{option.opts[0]}` | {option.help}{shown_default} |"


def commands_page() -> str:
    lines = ["# Commands", "", GENERATED, "", "Exit codes and JSON formats are in [interface.md](interface.md)."]
    return "\n".join([*lines, *command_lines("policybot", get_command(app))]) + "\n"


def pages() -> dict[Path, str]:
    return {DOCS / "settings.md": settings_page(), DOCS / "commands.md": commands_page()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
