"""One version of the wiki, as one reader sees it, in files for other tools."""

#: Each format's module, which has `files(view, history) -> Iterator[tuple[str, bytes]]`: the relative path
#: and the content of each file. `history` is the same reader's earlier versions, newest first. A module
#: with a `FOLDER` has that folder to itself, and its paths are relative to it.
FORMATS = {
    "qa": "wiki_pipeline.export.questions",
    "nodes": "wiki_pipeline.export.nodes",
    "graph": "wiki_pipeline.export.graph",
    "site": "wiki_pipeline.export.site",
}
