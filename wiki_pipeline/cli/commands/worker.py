"""`wiki worker`."""

import click

from wiki_pipeline.cli.options import wiki, with_home


@wiki.command()
@click.option("--processes", type=click.IntRange(1), default=1, show_default=True, help="Batches at once.")
@with_home
def worker(processes: int, home: str | None, as_json: bool) -> None:
    """Read and extract documents for a build on another machine.

    Its own home needs a wiki.toml with [store] and [execution.cluster]. Each build sends the rest.
    """
    from wiki_pipeline.compiler.workers import check_cluster
    from wiki_pipeline.home import Home

    check_cluster(Home(home))
    from wiki_pipeline.defs.cluster import work

    work(Home(home), processes)
