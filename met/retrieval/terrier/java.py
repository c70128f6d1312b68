"""Starting the pinned Terrier, and keeping its process-wide settings and its log apart from everyone else's."""

import io
import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from met.errors import MetError, require

TERRIER_VERSION = "5.11"
_HELPER_VERSION = "0.0.8"
_JARS = (
    ("terrier-assemblies", TERRIER_VERSION, "jar-with-dependencies"),
    ("terrier-python-helper", _HELPER_VERSION, "jar"),
)
_INSTALL_JAVA = (
    "Install Java 25 or later (such as `apt install openjdk-25-jdk-headless` or `brew install openjdk`), or set "
    "JAVA_HOME. The native engine gives Terrier's scores without Java"
)
# Else Java warns of Terrier's libraries.
_JAVA_OPTIONS = ("--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow")
_one_user = threading.RLock()


def started_pyterrier() -> Any:
    """The pyterrier module, with Java running."""
    pt = require("pyterrier", "terrier")
    with _one_user:
        if not pt.java.started():
            _start(pt)
    if (running := pt.terrier.version()) != TERRIER_VERSION:
        raise MetError(
            f"met needs Terrier {TERRIER_VERSION}, but this process already runs {running}. "
            f'Call pt.terrier.set_version("{TERRIER_VERSION}") before Java starts'
        )
    return pt


@contextmanager
def terrier() -> Iterator[Any]:
    """PyTerrier with Terrier's default properties, for one thread. Those of the caller come back afterwards."""
    pt = started_pyterrier()
    setup, system = pt.terrier.J.ApplicationSetup, pt.java.J.System
    log = pt.java.cast("ch.qos.logback.classic.Logger", pt.java.autoclass("org.slf4j.LoggerFactory").getLogger("ROOT"))
    with _one_user:
        theirs, out, level = pt.java.J.Properties(), system.out, log.getLevel()
        theirs.putAll(setup.getProperties())
        system.setOut(system.err)
        pt.java.set_log_level("ERROR")
        _use_properties(setup, pt.java.J.Properties())
        try:
            yield pt
        except require("jnius", "terrier").JavaException as error:
            more = ". Give Java more, as with JAVA_TOOL_OPTIONS=-Xmx8g" if "OutOfMemory" in str(error) else ""
            raise MetError(f"Terrier failed: {str(error).splitlines()[0]}{more}") from error
        finally:
            _use_properties(setup, theirs)
            log.setLevel(level)
            system.setOut(out)


def _use_properties(setup: Any, properties: Any) -> None:
    setup.getProperties().clear()
    setup.getProperties().putAll(properties)
    setup.loadCommonProperties()


def _start(pt: Any) -> None:
    require("jnius_config", "terrier")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME") or pt.java.configure["java_home"]):
        raise MetError(f"--engine terrier needs Java, and there is none. {_INSTALL_JAVA}")
    _fetch_jars(pt)
    pt.terrier.set_version(TERRIER_VERSION)
    pt.terrier.set_helper_version(_HELPER_VERSION)
    for option in _JAVA_OPTIONS:
        pt.java.add_option(option)
    pt.java.set_redirect_io(False)  # it would tie Java to the streams that Python has at this moment
    try:
        with redirect_stderr(io.StringIO()):  # PyTerrier's greeting
            pt.java.init()
    except Exception as error:  # pyjnius raises no narrower class
        raise MetError(f"Java did not start ({error}). {_INSTALL_JAVA}") from error


def _fetch_jars(pt: Any) -> None:
    """PyTerrier downloads a jar only if it is absent."""
    try:
        with redirect_stdout(sys.stderr):
            for name, version, kind in _JARS:
                pt.java.mavenresolver.get_package_jar("org.terrier", name, version, artifact=kind)
    except (OSError, ValueError) as error:
        raise MetError(
            f"Terrier's jars are missing and could not be downloaded ({error}). With a network, run `python -m "
            f"met.retrieval.terrier`. Without, copy terrier-assemblies-{TERRIER_VERSION}-jar-with-dependencies.jar "
            f"and terrier-python-helper-{_HELPER_VERSION}.jar into {pt.io.pyterrier_home()}"
        ) from error
