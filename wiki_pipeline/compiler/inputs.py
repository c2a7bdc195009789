"""Fingerprints of all that the corpus-wide stages read besides the documents."""

from pathlib import Path

from wiki_pipeline import index
from wiki_pipeline.access.views import rules_fingerprint
from wiki_pipeline.hashing import code_version, fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.link.review import decisions
from wiki_pipeline.sources.listing import Listing
from wiki_pipeline.sql.models import load_models
from wiki_pipeline.store.columns import layouts_fingerprint


def corpus_inputs(home: Home, listing: Listing) -> dict[str, str]:
    settings = home.settings
    return {
        "rules": fingerprint(
            code_version("wiki_pipeline.compiler"),
            home.vocabulary.version,
            _contents(home.path / "templates"),
            (settings.title, settings.pages, settings.linking, settings.discovery),
        ),
        "layouts": layouts_fingerprint(),
        "decisions": fingerprint(decisions.load(home)),
        "models": fingerprint(settings.models),
        "access": rules_fingerprint(home),
        "links": fingerprint([file.url for file in listing.files if file.url]),
        "pictures": fingerprint([(file.source, file.path, file.revision) for file in listing.pictures]),
        "skipped": fingerprint([(file.source, file.path, file.problem) for file in listing.skipped]),
        "limits": fingerprint(settings.limits),
        "index": index.fingerprint(home),
        "sql": fingerprint([(model.name, model.layer, model.text) for model in load_models(home.path)]),
    }


def _contents(folder: Path) -> list[tuple[str, bytes]]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return [(path.relative_to(folder).as_posix(), path.read_bytes()) for path in paths]
