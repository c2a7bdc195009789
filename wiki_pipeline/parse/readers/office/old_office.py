"""DOC and PPT from before 2007. LibreOffice saves them as DOCX and PPTX, which are then read as usual."""

import subprocess
import tempfile
from pathlib import Path

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse import formats, tools
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits

#: With its filter named, LibreOffice cannot take a damaged file for plain text or a web page.
_CONVERSIONS = {".doc": ("MS Word 97", "docx"), ".ppt": ("MS PowerPoint 97", "pptx")}
#: A file is untrusted: it is to run no macro, and to have nothing that it links to fetched.
_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution"><value>true</value></prop></item></oor:items>"""


def read(data: bytes, limits: Limits) -> ParsedDocument:
    suffix = formats.ole_suffix(data) or ".doc"
    source_filter, target = _CONVERSIONS[suffix]
    if not (program := tools.libreoffice()):
        raise Unreadable(f"{suffix} files are read with LibreOffice; install it, or save the file as {target.upper()}")
    with tempfile.TemporaryDirectory() as scratch:
        # A profile of its own, since a second LibreOffice hands its work to the first and exits.
        source, profile = Path(scratch, f"file{suffix}"), Path(scratch, "profile")
        source.write_bytes(data)
        (profile / "user").mkdir(parents=True)
        (profile / "user" / "registrymodifications.xcu").write_text(_SETTINGS)
        options = ["--headless", f"-env:UserInstallation={profile.as_uri()}", f"--infilter={source_filter}"]
        command = [program, *options, "--convert-to", target, "--outdir", scratch, str(source)]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if not (converted := source.with_suffix(f".{target}")).exists():
            raise Unreadable(
                "LibreOffice could not open it: it is damaged or encrypted, or Writer or Impress is missing"
            )
        return formats.read(converted.read_bytes(), converted.suffix, limits)
