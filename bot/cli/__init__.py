"""The command line. Each command imports what it needs when it runs, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from bot.example import EXAMPLE
from engine.core.errors import DiskFull, for_the_person

app = typer.Typer(
    help="A data analyst for your team's chat: attach a table, ask in English, get figures, models and charts.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

File = Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A table: CSV, Excel, Parquet, JSON and more.")]
Start = typer.Argument(exists=True, dir_okay=False, allow_dash=True, help="A table, or - to start without one.")
Target = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column to predict or explain.")]
Out = Annotated[Path | None, typer.Option(file_okay=False, help="Copy charts and tables to this folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object for each question.")]
Plan = Annotated[bool, typer.Option("--plan", help="Stop at the plan.")]
DayFirst = Annotated[bool | None, typer.Option("--day-first/--month-first", help="The order in dates.")]
Decimal = Annotated[Literal[".", ","] | None, typer.Option(help="The decimal mark.")]
Host = Annotated[str, typer.Option(help="The address to listen on.")]
Yes = Annotated[bool, typer.Option("--yes", help="Agree to publishing, deleting and calls to outside services.")]


@app.command()
def chat(file: Annotated[Path | None, Start] = None, out: Out = None) -> None:
    """Talk about a table; with no file, about the bundled example."""
    from bot.cli.conversation import converse

    converse(file or EXAMPLE, out)


@app.command()
def ask(
    file: Annotated[Path, Start],
    questions: Annotated[list[str], typer.Argument(metavar="QUESTION...")],
    target: Target = None,
    out: Out = None,
    json: Json = False,
    plan: Plan = False,
    separately: Annotated[bool, typer.Option("--separately", help="Ask each question in a fresh thread.")] = False,
    yes: Yes = False,
) -> None:
    """Ask questions as one thread, taking the recommended choice wherever there is one."""
    from bot.cli.script import Script

    raise typer.Exit(
        Script(file, target, out, as_json=json, plan_only=plan, agreeing=yes).ask(questions, separately=separately)
    )


@app.command()
def run(
    file: Annotated[Path, Start],
    daw: str,
    target: Target = None,
    out: Out = None,
    json: Json = False,
    plan: Plan = False,
    yes: Yes = False,
) -> None:
    """Run a DAW sentence, enriched like any other."""
    from bot.cli.script import Script

    raise typer.Exit(Script(file, target, out, as_json=json, plan_only=plan, agreeing=yes).run(daw))


@app.command()
def rerun(
    run: str, target: Target = None, out: Out = None, json: Json = False, plan: Plan = False, yes: Yes = False
) -> None:
    """Repeat a run from its provenance, and say whether the figures are the same."""
    from bot.cli.rerunning import rerun as repeat

    raise typer.Exit(repeat(run, target, out, as_json=json, plan_only=plan, agreeing=yes))


@app.command()
def inspect(
    file: File,
    csv: Annotated[bool, typer.Option("--csv", help="Print the table as read, as plain CSV.")] = False,
    sheet: Annotated[str | None, typer.Option(help="A sheet's name, or its place from 1.")] = None,
    header_row: Annotated[int | None, typer.Option(min=0, help="The header's row from 1, or 0 for none.")] = None,
    day_first: DayFirst = None,
    decimal: Decimal = None,
) -> None:
    """Show what was read: size, column kinds, characteristics and notes."""
    from bot.cli.inspection import inspect_file
    from engine.files.options import ReadOptions

    which = int(sheet) if sheet and sheet.isdecimal() else sheet
    inspect_file(
        file, ReadOptions(sheet=which, header_row=header_row, day_first=day_first, decimal=decimal), as_csv=csv
    )


@app.command()
def predict(
    run: str,
    file: File,
    out: Annotated[Path, typer.Option(dir_okay=False, help="The CSV or Excel file to write.")],
    day_first: DayFirst = None,
    decimal: Decimal = None,
) -> None:
    """Score new rows, in order, with a run's model."""
    from bot.cli.startup import prepared_settings
    from engine.files.options import ReadOptions
    from engine.runtime.jobs.predicting import predict as score
    from engine.runtime.store.database import open_store

    options = ReadOptions(day_first=day_first, decimal=decimal)
    print(*score(open_store(prepared_settings()), run, file, options, out), sep="\n")


@app.command()
def slack(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Take Slack's events over HTTP, on this port.")
    ] = None,
    host: Host = "127.0.0.1",
) -> None:
    """Run the Slack bot, over Socket Mode unless a port is given."""
    from bot.cli.bots import serve_slack

    serve_slack(host, port)


@app.command()
def discord() -> None:
    """Run the Discord bot."""
    from bot.cli.bots import serve_discord

    serve_discord()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    host: Host = "127.0.0.1",
    only: Annotated[
        Literal["data", "model", "xai", "evaluation"] | None, typer.Option(help="Serve just this service.")
    ] = None,
    source: Annotated[str | None, typer.Option(help="With --only: a data folder, or a model's network or run.")] = None,
) -> None:
    """Run the HTTP API and its web page."""
    from bot.cli.bots import serve_http

    serve_http(host, port, only, source)


@app.command()
def token() -> None:
    """Make and print another token for the API's operator."""
    from bot.cli.startup import prepared_settings
    from bot.http.tokens import OPERATOR, issue
    from engine.runtime.store.database import open_store

    print(issue(open_store(prepared_settings()), OPERATOR, OPERATOR)[1])


@app.command()
def register(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="JSON, as for POST /v1/services.")],
) -> None:
    """Register an outside service, for every channel."""
    from bot.cli.registering import register_from

    register_from(file)


@app.command()
def fetch_networks() -> None:
    """Download the two networks for pictures (135 MB). Nothing else ever does."""
    from engine.analyses.pictures.vision.networks import files

    print(*files(fetching=True), sep="\n")


@app.command()
def worker(
    lane: Annotated[Literal["both", "quick", "slow"], typer.Option(help="Quick questions, models, or both.")] = "both",
) -> None:
    """Run a worker for the several-machine set-up."""
    from bot.cli.bots import serve_jobs

    serve_jobs(lane)


@app.command()
def doctor() -> None:
    """Check settings, tokens, scopes, extras and services, and say how to mend each."""
    from bot.cli.doctor import examine

    raise typer.Exit(examine())


def main() -> None:
    try:
        app()
    except Exception as error:
        if (told := for_the_person(error)) is None:
            raise
        print(told, file=sys.stderr)
        sys.exit(1 if isinstance(told, DiskFull) else 2)
