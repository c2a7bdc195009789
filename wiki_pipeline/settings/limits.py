"""Bounds on what one document may cost."""

from typing import Annotated

from wiki_pipeline.settings.section import Section, doc


class Limits(Section, frozen=True):
    file_megabytes: Annotated[int, doc("The largest file that is read.", ge=1)] = 256
    unpacked_megabytes: Annotated[
        int, doc("The most that a compressed file, such as DOCX, XLSX, EPUB or gzip, may unpack to.", ge=1)
    ] = 1024
    read_seconds: Annotated[int, doc("How long the reading of one document may take.", ge=1)] = 600
    read_memory_megabytes: Annotated[int, doc("How much memory the reading of one document may take.", ge=64)] = 3072
    extract_seconds: Annotated[int, doc("How long the rules may take to extract one document.", ge=1)] = 600
