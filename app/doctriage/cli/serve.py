"""The server, and its tokens and webhooks."""

from typing import Annotated

from typer import Argument, Option, Typer

from doctriage.cli import options as o
from doctriage.cli.output import print_json, show, tell

token = Typer(help="Personal tokens for the API and the page.", no_args_is_help=True)
webhook = Typer(help="URLs that are told of a task's results.", no_args_is_help=True)

Name = Annotated[str, Argument(help="The person or program. Reviews are recorded under it.")]


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    allowed_hosts: Annotated[
        list[str] | None,
        Option("--allow-host", help="A host name by which the server is reached."),
    ] = None,
    watch: o.Watch = None,
    task: o.NewTask = None,
) -> None:
    """Run the API, the review page and, without Redis, the workers."""
    import signal

    from doctriage.web.server import Server
    from doctriage_shared.store.steps import QUEUES

    with o.open_triage() as triage, Server(triage, host, port, allowed_hosts or ()) as server:
        if task is not None:
            task = triage.configure(task)
        # The server raises a signal again once it has stopped, when the workers have yet to.
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, lambda *_: server.stop())
        queues = () if triage.settings.redis_url else QUEUES
        with triage.working(queues, watch=watch or (), task=task):
            tell("Log in with this link, which works until the server stops. Ctrl-C stops it.")
            print(server.login_link(), flush=True)
            server.run()
            signal.signal(signal.SIGINT, signal.default_int_handler)


@token.command()
def create(
    name: Name,
    roles: Annotated[
        list[str] | None,
        Option("--role", help="submit, review (the default) or admin. Repeat it for several."),
    ] = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    with o.open_triage() as triage:
        show(triage.tokens.create(name, roles or "review"))


@token.command("list")
def list_tokens(as_json: o.AsJson = False) -> None:
    """Who has a token, and with which roles."""
    with o.open_triage() as triage:
        for holder in triage.tokens.holders():
            print_json(holder) if as_json else show(f"{holder.name}: {', '.join(holder.roles)}")


@token.command()
def revoke(name: Name) -> None:
    """End a token at once, in browsers too."""
    with o.open_triage() as triage:
        triage.tokens.revoke(name)


@webhook.command()
def add(url: str, task: o.StoredTask = None) -> None:
    """Post a task's changes to a URL from now on. Prints the secret that signs them."""
    with o.open_triage() as triage:
        show(triage.webhooks.add(url, task))


@webhook.command("list")
def list_webhooks(as_json: o.AsJson = False) -> None:
    """Each webhook, and how far behind it is."""
    with o.open_triage() as triage:
        for hook in triage.webhooks.all():
            trouble = f"; {hook.trouble}, {hook.failures} in a row" if hook.trouble else ""
            line = f"{hook.id} {hook.task} {hook.url}: {hook.behind} changes behind{trouble}"
            print_json(hook) if as_json else show(line)


@webhook.command()
def remove(id: Annotated[int, Argument(help="The number that `list` shows.")]) -> None:
    """Stop posting to a URL."""
    with o.open_triage() as triage:
        triage.webhooks.remove(id)
