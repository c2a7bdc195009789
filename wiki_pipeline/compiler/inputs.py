"""Fingerprints of all that a build reads besides the documents."""

from pathlib import Path

from wiki_pipeline import index, parse
from wiki_pipeline.access.views import rules_fingerprint
from wiki_pipeline.compiler.extraction import Extractors
from wiki_pipeline.hashing import code_version, fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.link.review import decisions
from wiki_pipeline.parse import tools
from wiki_pipeline.sources.listing import Listing
from wiki_pipeline.sql.models import load_models
from wiki_pipeline.store.columns import layouts_fingerprint
from wiki_pipeline.store.tableset import Tables


def corpus_inputs(home: Home, listing: Listing) -> dict[str, str]:
    settings = home.settings
    readers = code_version(parse.__name__), tools.has_ocr(), bool(tools.libreoffice())
    return {
        "reading": fingerprint(readers, Extractors(home, Tables()).basis),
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
