"""Fixtures for every test. Servers are real, start on first use, and last the whole run.

A test that stops, pauses or reconfigures a server starts a `Server` of its own.
"""

import functools
import os
import signal
import uuid

import hypothesis
import pytest
from hypothesis.internal.conjecture import providers

from tests.support.certificates import Certificates, TlsServer
from tests.support.data_directories import RELEASES, record
from tests.support.keeper import Keeper
from tests.support.relay import Relay
from tests.support.releases import ON_KEEPER, choose_release, classpath_of, need, server_under_test
from tests.support.servers import Ensemble, Server
from tests.support.skips import OTHER_SERVER, fail_if_skipped
from tests.support.waiting import PATIENCE
from tests.support.witness import witness
from zkui import termination
from zkui.connections.client import Client
from zkui.connections.profile import JVM_VARIABLES, Profile

# No test, and no process that one starts, may reach the developer's keyring.
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"
# Readline leaves these to pytest's workers, and they would override the size of every pty.
os.environ.pop("COLUMNS", None)
os.environ.pop("LINES", None)
# A shell's background job ignores Ctrl+C, and so would every zkui that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Likewise under nohup, and for whatever else pytest's parent ignores or blocks.
for number in termination.SIGNALS:
    signal.signal(number, signal.SIG_DFL)
signal.pthread_sigmask(signal.SIG_SETMASK, ())

hypothesis.settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    max_examples=100,
    deadline=None,
    suppress_health_check=[
        hypothesis.HealthCheck.too_slow,
        hypothesis.HealthCheck.function_scoped_fixture,
    ],
)
hypothesis.settings.load_profile("quick")
# Hypothesis also draws the literals of whatever project modules are imported, so a test's examples
# would depend on the tests that ran before it. No setting turns that off.
providers._get_local_constants = lambda: providers._local_constants


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "since(release): skipped on an older ZooKeeper, and on Keeper"
    )
    config.addinivalue_line("markers", "needs(capability, ...): skipped on a server without it")
    config.addinivalue_line("markers", "zookeeper(reason): skipped on ClickHouse Keeper")
    choose_release()


def pytest_report_header():
    return server_under_test()


def pytest_runtest_setup(item):
    for mark in (*item.iter_markers("since"), *item.iter_markers("needs")):
        need(*mark.args)
    if ON_KEEPER and (mark := item.get_closest_marker("zookeeper")):
        pytest.skip(" ".join([OTHER_SERVER, *mark.args]))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))


@pytest.fixture(autouse=True)
def config_file(tmp_path, monkeypatch):
    """Keeps every test away from the developer's files. The profiles file does not exist yet."""
    for kind in "CONFIG", "DATA", "STATE", "CACHE":
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / "xdg" / kind.lower()))
    for variable in "ZKUI_PROFILE", *JVM_VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("ZKUI_CONFIG", str(tmp_path / "profiles.yaml"))
    return tmp_path / "profiles.yaml"


@pytest.fixture(scope="session")
def server():
    with Server() as server:
        yield server


@pytest.fixture(scope="session")
def keeper(request):
    """A ClickHouse Keeper, whichever server is under test."""
    if ON_KEEPER:
        yield request.getfixturevalue("server")
    else:
        with Keeper() as keeper:
            yield keeper


@pytest.fixture(scope="session")
def ensemble():
    """Three voters and an observer. To stop or reconfigure members, start another."""
    with Ensemble() as ensemble:
        yield ensemble


@pytest.fixture
def profile(server):
    return Profile("test", (server.endpoint,), connect_timeout=PATIENCE)


@pytest.fixture
def client(profile):
    with Client(profile) as client:
        yield client


@pytest.fixture
def other(server):
    """Someone else's session on `server`: an independent witness and writer."""
    with witness(server) as kazoo:
        yield kazoo


@pytest.fixture
def root(other):
    """An empty node on `server` that is this test's alone."""
    return other.create(f"/test-{uuid.uuid4().hex[:12]}")


@pytest.fixture
def relay(server):
    with Relay(server.endpoint) as relay:
        yield relay


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="session")
def tls_server(certificates):
    need("3.5")
    with TlsServer(certificates, mutual=False) as server:
        yield server


@pytest.fixture(scope="session")
def mutual_tls_server(certificates):
    need("3.5")
    with TlsServer(certificates, mutual=True) as server:
        yield server


@pytest.fixture(scope="session")
def classpath_39():
    return classpath_of("3.9")


@pytest.fixture(scope="session")
def server_39(classpath_39):
    with Server(classpath=classpath_39) as server:
        yield server


@pytest.fixture(scope="session")
def server_34():
    with Server(classpath=classpath_of("3.4")) as server:
        yield server


@pytest.fixture(scope="session")
def recording_of(tmp_path_factory):
    """Gives the data directory of a release after the known work. Change only a `copy` of it."""
    need("3.4")
    return functools.cache(lambda release: record(release, tmp_path_factory.mktemp("zk") / "data"))


@pytest.fixture(scope="session", params=RELEASES)
def recording(request, recording_of):
    return recording_of(request.param)
