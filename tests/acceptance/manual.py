"""A page's examples, run from its own text, top to bottom, in one shell.

| Fence | Treatment |
| --- | --- |
| `sh`, `python` | Run, and must succeed |
| `console` | Each `$ command` is run, and must print what follows it |
| `output` | What the example before it must print |
| `json` | Must parse. With `title="NAME"` it is saved under that name |
| `text` | Not an example |

In what a page shows, `…` stands for any text. Only the commands in LEFT_OUT are not run.
"""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

LEFT_OUT = {
    r"make|pip|python3? -m venv|source": "it installs from a package index",
    r"docker": "it needs a Docker engine",
    r"llama-server": "it needs a model's weights; the fake provider answers in its place",
    r"python (-m )?benchmarks": "it takes minutes, and corpora that are not ours to ship",
}

# A reader leaves `serve` or `worker` running in another terminal, until they start the next one.
SHELL = """\
set -eo pipefail
stop() { [ -z "$running" ] || { kill "$running"; wait "$running"; running=; }; }
trap stop EXIT
doctriage() {
  case $1 in
    serve) keep_running "$@" --port "$PORT" ;;
    worker) keep_running "$@" ;;
    *) env doctriage "$@" ;;
  esac
}
keep_running() {
  stop
  : > .running
  env doctriage "$@" >> .running 2>&1 &
  running=$!
  until grep -q Ctrl-C .running; do kill -0 "$running" || { cat .running; false; }; sleep 0.1; done
}
"""

_FENCE = re.compile(r'^ *```(\w*)(?: title="(.+?)")?\n(.*?)^ *```', re.DOTALL | re.MULTILINE)
_PROMPT = re.compile(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", re.MULTILINE)
_IS_LEFT_OUT = re.compile(rf"^({'|'.join(LEFT_OUT)})\b(.*\\\n)*.*\n", re.MULTILINE)


class Example(NamedTuple):
    shell: str
    shown: str = "…"


def fences(page):
    """Each block's language, title and text."""
    return _FENCE.findall(page.read_text())


def examples(page):
    found = []
    for language, title, text in fences(page):
        match language:
            case "sh":
                found.append(Example(_runnable(text)))
            case "python":
                found.append(Example(f"python -c {shlex.quote(text)}\n"))
            case "console":
                found += (Example(_runnable(a), b) for a, b in _PROMPT.findall(text))
            case "output":
                found[-1] = found[-1]._replace(shown=text)
            case "json" if json_values(text) and title:
                folder = Path(title).parent
                found.append(Example(f"mkdir -p {folder}; cat > {title} <<'END'\n{text}END\n"))
            case _:
                assert language in ("json", "text"), f"{page.name}: a fence says {language!r}"
    return [each for each in found if each.shell]


def _runnable(shell):
    return _IS_LEFT_OUT.sub("", shell)


def json_values(text):
    """One value, or one on each line."""
    try:
        return [json.loads(text)]
    except ValueError:
        return [json.loads(line) for line in text.splitlines()]


def follow(examples, folder, environment, stand_ins):
    """`stand_ins` has, by regular expression, what a reader would put in for a placeholder."""
    script = SHELL
    for number, (shell, _) in enumerate(examples):
        for placeholder, value in stand_ins.items():
            shell = re.sub(placeholder, value, shell)
        for address in re.findall(r"\w+://[^\s\"']+", shell):
            assert address.startswith(tuple(stand_ins.values())), f"no test may reach {address}"
        script += f"{{\n{shell}}} > .printed-{number} 2>&1\n"
    path = f"{Path(sys.executable).parent}:{environment['PATH']}"
    done = subprocess.run(["bash", "-c", script], cwd=folder, env=environment | {"PATH": path})
    for number, (shell, shown) in enumerate(examples):
        printed = (folder / f".printed-{number}").read_text()
        is_last = not (folder / f".printed-{number + 1}").exists()
        assert not (is_last and done.returncode), f"{shell}\nfailed:\n{printed}"
        assert matches(shown, printed), f"{shell}\nshows:\n{shown}\nbut prints:\n{printed}"


def matches(shown, printed):
    pattern = ".*?".join(re.escape(" ".join(piece.split())) for piece in shown.split("…"))
    return re.fullmatch(pattern, " ".join(printed.split()))
