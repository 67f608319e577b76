"""Writes docs/commands.md from the command line itself: python -m tests.reference"""

from pathlib import Path

from typer.main import get_command

from doctriage.cli import app

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

Data goes to stdout; progress and logs go to stderr. Exit 0: done; 1: some documents failed or are
left pending; 2: wrong use. `python -m tests.reference` writes this page.
"""


def commands(group=None, path=()):
    for name, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield (*path, name), command


def _argument(parameter):
    name = parameter.metavar or parameter.name.upper()
    return name if parameter.required or name.startswith("[") else f"[{name}]"


def reference():
    parts = [INTRODUCTION]
    for path, command in commands():
        options = [p for p in command.params if p.param_type_name == "option"]
        arguments = [_argument(p) for p in command.params if p not in options]
        parts.append(f"## {' '.join((*path, *arguments))}\n\n{command.help}\n")
        rows = "".join(f"| `{', '.join(o.opts)}` | {_described(o)} |\n" for o in options)
        parts += [f"| Option | |\n| --- | --- |\n{rows}"] if rows else []
    return "\n".join(parts)


def _described(option):
    has_default = option.default is not None and not option.is_flag and not option.required
    return f"{option.help or ''}{f' Default: {option.default}.' * has_default}".strip()


if __name__ == "__main__":
    PAGE.write_text(reference())
