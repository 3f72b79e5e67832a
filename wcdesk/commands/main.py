"""The `wcdesk` command. Each subcommand is a module here, imported only when it runs."""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path

import click

from wcdesk import __version__
from wcdesk.controllers.catalogue import COMMANDS
from wcdesk.model.language import LANGUAGES, _, set_language, system_language
from wcdesk.workers.cores import one_thread_a_process


class Commands(click.Group):
    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        command: click.Command = import_module(f"wcdesk.commands.{name}").command
        command.help = command.help or _(COMMANDS[name])
        return command

    def resolve_command(
        self, context: click.Context, words: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if words[0] not in COMMANDS and words[0].isalpha() and not Path(words[0]).exists():
            known = ", ".join(COMMANDS)
            context.fail(
                _("“{word}” is not a command. The commands are {known}.", word=words[0], known=known)
            )
        return super().resolve_command(context, words if words[0] in COMMANDS else ["open", *words])

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section(_("Commands")):
            formatter.write_dl([(name, _(summary)) for name, summary in COMMANDS.items()])


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.option("--lang", type=click.Choice(LANGUAGES))
@click.argument("words", nargs=-1, type=click.UNPROCESSED)
def command(lang: str | None, words: tuple[str, ...]) -> None:
    """Take `--lang` from anywhere on the line first, so that even help is in that language."""
    set_language(next((known for known in LANGUAGES if known == lang), system_language()))
    commands = Commands(
        help=_("Return-flow forecasts and water-cycle analyses. Every command takes --lang ko|en."),
        context_settings={"obj": lang},
    )
    try:
        click.version_option(__version__)(commands).main(
            list(words) or ["open"], "wcdesk", standalone_mode=False
        )
    except click.UsageError as error:
        click.echo(_("Check the command (see --help): {cause}", cause=error.format_message()), err=True)
        sys.exit(2)
    except click.Abort:
        os._exit(130)  # Files and locks are put away by now, and a job on a thread must not be waited for.
    except Exception as error:
        # Imported late to keep `--help` quick.
        import logging

        from wcdesk.storage.error_log import start_log
        from wcdesk.storage.trouble import problem_of

        if (found := problem_of(error)) is None:
            start_log()
            logging.getLogger(__name__).exception("A command failed")
            raise
        click.echo(str(found), err=True)
        sys.exit(2)


def main() -> None:
    one_thread_a_process()
    # A pipe on Korean Windows would otherwise get CP949, which lacks many characters.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8")
    try:
        command()
    finally:
        gc.freeze()  # Or Python would spend a fifth of a second collecting what the exit frees anyway.
