"""The demo's servers, with the ways in which tests crash, freeze and inspect them."""

import contextlib
import shutil
import signal

from zkui.connections.four_letter import four_letter
from zkui.demo import ensemble, server
from zkui.errors import ZkuiError


def with_admin_server(classpath):
    """The class path with the libraries that the AdminServer needs."""
    jars = [f"jetty9-{part}" for part in ("server", "servlet", "util", "http", "io", "security")]
    jars += ["jetty9-util-ajax", "servlet-api", "jackson-core", "jackson-databind"]
    jetty = [f"/usr/share/java/{jar}.jar" for jar in (*jars, "jackson-annotations")]
    return ":".join([classpath, *jetty])


class Server(server.Server):
    @property
    def pid(self) -> int:
        return self._process.pid

    def stop(self) -> None:
        """Kill the server, as a crash would. Its data stays until `close`."""
        if self._workspace:
            self._workspace.kill()

    def restart(self, wipe: bool = False) -> None:
        self.stop()
        if wipe:
            shutil.rmtree(self.folder / "data")
        self.start()

    def pause(self) -> None:
        """Freeze the server: connections stay open and nothing is answered."""
        self._process.send_signal(signal.SIGSTOP)

    def resume(self) -> None:
        self._process.send_signal(signal.SIGCONT)


class Ensemble(ensemble.Ensemble):
    def __init__(self, *arguments, make_server=Server, **options):
        super().__init__(*arguments, make_server=make_server, **options)

    def leader(self) -> int | None:
        for number, member in self.members.items():
            with contextlib.suppress(ZkuiError):
                # A frozen member never answers, and callers ask again.
                if "Mode: leader" in four_letter(member.endpoint, "srvr", timeout=5, via=None):
                    return number
        return None
