"""The commands. A flag that is not given is not passed, so every default is the library's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

import click

import infosift
from infosift.cli import flags
from infosift.cli.lists import ListingCommand, TypedListsCommand, split_lists
from infosift.criteria import CHOICES
from infosift.estimators.methods import COUNTED_METHODS, METHODS

CHANGED = 1


def _examples(*lines: str) -> str:
    """For the foot of a help page. After a backspace, click leaves a paragraph's lines as they are."""
    return "\n".join(["\b", "Examples:", *(f"  infosift {line}" for line in lines)])


def _run(analysis: Callable[..., Any], files: Sequence[str], given: dict[str, Any]) -> Any:
    """`analysis` takes the keyword options. `files` are what it will read."""
    from infosift.cli.output import Output

    options = {name: value for name, value in given.items() if value not in (None, ())}
    if options.pop("no_groups", False):
        if "groups" in options:
            raise click.UsageError("--groups and --no-groups contradict each other. Give one.")
        options["groups"] = False
    output = Output(**{each.name: options.pop(each.name) for each in fields(Output) if each.name in options})
    output.check(files)
    result = analysis(**split_lists(options, files))
    output.show(result)
    return result


class _TypedPath(str):
    """A list of plain strings could be a column of labels, and `pathlib` would respell what was typed."""

    def __fspath__(self) -> str:
        return str(self)


def _run_on_table(name: str, files: Sequence[str], given: dict[str, Any]) -> None:
    data = files[0] if len(files) == 1 else list(map(_TypedPath, files))
    _run(lambda **options: getattr(infosift, name)(data, **options), files, given)


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_examples("rank titanic.csv --target Survived", "fit claims.xlsx --column amount --plot fit.png"),
)
@click.version_option(infosift.__version__, message="%(prog)s %(version)s")
def command() -> None:
    """Entropy, KL divergence and mutual information on real data.

    A FILE is delimited text, Parquet, Arrow, xlsx, JSON Lines or ARFF; a folder or a glob of such files;
    or - for standard input. Results are in nats, unless --base 2 asks for bits.
    """


command.command_class = ListingCommand


@command.command(
    epilog=_examples(
        "fit claims.csv --column amount --plot fit.png",
        "fit pumps.csv --column hours --event failed --quantiles 0.1 0.5",
        "fit worms.csv --column teeth --counts worms --family uniform binomial",
    )
)
@flags.files
@click.option("--column", metavar="NAME", help="The column to fit; by default, each numeric one.")
@flags.counts
@click.option("--family", "families", multiple=True, metavar="NAME...", help="Try only these families.")
@click.option(
    "--event", metavar="NAME[=VALUE]", help="A column: 1 if the value was seen, 0 if it is a lower bound."
)
@flags.number_or_name("--truncated-below", "Only values from here on could be seen.")
@flags.number_or_name("--truncated-above", "Only values up to here could be seen.")
@flags.number_or_name("--trials", "The binomial's number of trials, if it is known.")
@click.option("--quantiles", multiple=True, metavar="P...", help="Give these, such as 0.99, with intervals.")
@click.option("--resolution", type=float, metavar="STEP", help="The step of the values; 0 fits densities.")
@click.option("--order-by", type=str.lower, metavar="SCORE", help="aic (the default), bic or kl.")
@flags.slicing
@flags.shared
def fit(files: tuple[str, ...], **given: Any) -> None:
    """Find a column's distribution, and say how well it fits."""
    _run_on_table("fit", files, given)


@command.command(
    epilog=_examples(
        "rank titanic.csv --target Survived",
        "rank air.csv --target benzene --missing-values -200 --ignore Date Time --base 2",
    )
)
@flags.files
@flags.target
@click.option("--given", multiple=True, metavar="NAME...", help="Score what each column adds to these.")
@flags.scoring(METHODS)
@flags.counts
@flags.slicing
@flags.shared
def rank(files: tuple[str, ...], **given: Any) -> None:
    """Rank the columns by what each tells about a target."""
    _run_on_table("rank", files, given)


@command.command(
    epilog=_examples(
        "explain titanic.csv --target Survived --report survival.html",
        "explain loans.csv --target status --positive default --columns income age --monotone",
    )
)
@flags.files
@flags.target
@click.option("--positive", metavar="CLASS", help="The class of interest; by default the rarer of two.")
@click.option("--monotone", is_flag=True, default=None, help="Keep each number's rates in one direction.")
@flags.counts
@flags.shared
def explain(files: tuple[str, ...], **given: Any) -> None:
    """Show how each column bears on a target, segment by segment."""
    _run_on_table("explain", files, given)


@command.command(
    epilog=_examples(
        "select titanic.csv --target Survived", "select genes.parquet --target class -k 20 --criterion mrmr"
    )
)
@flags.files
@flags.target
@click.option("-k", "--k", type=int, metavar="N", help="Pick N columns. By default it stops by itself.")
@click.option("--keep", multiple=True, metavar="NAME...", help="Pick these first.")
@click.option("--criterion", type=flags.choice(CHOICES), help="How to pick; by the joint model by default.")
@flags.scoring(COUNTED_METHODS)
@flags.counts
@flags.shared
def select(files: tuple[str, ...], **given: Any) -> None:
    """Pick a few columns that together tell most about a target."""
    _run_on_table("select", files, given)


@command.command(
    epilog=_examples("pairwise houses.csv --plot pairs.png", "pairwise houses.csv --format csv > matrix.csv")
)
@flags.files
@flags.scoring(COUNTED_METHODS)
@flags.shared
def pairwise(files: tuple[str, ...], **given: Any) -> None:
    """Measure the mutual information between every two columns."""
    _run_on_table("pairwise", files, given)


@command.command(
    epilog=_examples("profile houses.csv --report houses.html", "profile 'events/*.parquet' --save ref.json")
)
@flags.files
@click.option("--save", metavar="FILE", help="Also save it as .json, to be the reference of compare.")
@click.option("--target", metavar="NAME", help="In a wide table, keep this column's relations to all others.")
@flags.shared
def profile(files: tuple[str, ...], **given: Any) -> None:
    """Describe each column, and find keys, copies and dependencies."""
    _run_on_table("profile", files, given)


@command.command(
    epilog=_examples(
        "compare train.csv live.csv --target churned --report drift.html",
        "compare ref.json 'live/*.csv' --by created --every month --fail-on-change",
    )
)
@click.argument("reference")
@click.argument("current")
@click.option("--target", metavar="NAME", help="A column whose relations to the others come first.")
@flags.slicing
@click.option("--alpha", type=float, metavar="P", help="The rate of false alarms allowed; 0.05 by default.")
@click.option("--min-effect", type=float, metavar="JS", help="The least divergence that counts as a change.")
@flags.bins
@click.option(
    "--fail-on-change",
    is_flag=True,
    help=f"Exit with {CHANGED} if anything changed, or the rows are too few to tell.",
)
@flags.shared
def compare(reference: str, current: str, fail_on_change: bool, **given: Any) -> int:
    """Find what changed since a reference table, or its saved profile."""
    result = _run(
        lambda **options: infosift.compare(reference, current, **options), [reference, current], given
    )
    return CHANGED if fail_on_change and not result.passed else 0


@command.command(
    cls=TypedListsCommand,
    epilog=_examples(
        "measure 0.5,0.25,0.25 --base 2",
        "measure rain=0.9,sun=0.1 sun=0.5,rain=0.5 --pointwise",
        "measure observed.csv model.csv --normalize",
        "measure 2,0,-1 -1,0,-inf --log --normalize",
    ),
)
@click.argument("p")
@click.argument("q", required=False)
@click.option(
    "--normalize/--no-normalize", default=None, help="Take counts; or take the numbers as they are."
)
@click.option("--log", is_flag=True, help="Take natural logs; with --normalize, logits.")
@click.option("--pointwise", is_flag=True, help="Also give each outcome's term.")
@flags.showing
@flags.reading
def measure(p: str, q: str | None, **given: Any) -> None:
    """Give the entropy of P, and its divergences from Q.

    Each is a typed list, such as 0.5,0.5 or 1/3,2/3 or a=0.9,b=0.1, or a file of label,probability.
    """
    from infosift.analyses import measure as measuring
    from infosift.cli.distributions import typed_or_path

    sides = [typed_or_path(name, typed) for name, typed in (("P", p), ("Q", q)) if typed is not None]
    files = [side for side in sides if isinstance(side, str)]
    _run(lambda **options: measuring.measure(*sides, **options), files, given)
