from pathlib import Path

import javaproperties
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zkui.connections.java.jaas import parse_jaas
from zkui.connections.java.properties import parse_flags, parse_properties
from zkui.connections.java.settings import apply, gather
from zkui.connections.profile import Endpoint, Kerberos, Login, PasswordSource, Profile, Tls
from zkui.errors import InputError

BASE = Profile("prod", (Endpoint("zk1"),))
SECURE = "zookeeper.client.secure=true\n"
DIGEST = "org.apache.zookeeper.server.auth.DigestLoginModule required"
KRB5 = "com.sun.security.auth.module.Krb5LoginModule required"
quick = settings(derandomize=True, max_examples=150, deadline=None)


@pytest.fixture
def read(tmp_path):
    def read(text, base=BASE):
        (tmp_path / "client").write_bytes(text.encode())
        return apply(gather(tmp_path / "client", {}), base)

    return read


@pytest.fixture
def login(tmp_path):
    def login(text, flags="", base=BASE):
        (tmp_path / "jaas").write_bytes(text.encode())
        flags = f"-Djava.security.auth.login.config={tmp_path}/jaas {flags}"
        return apply(gather(None, {"JVMFLAGS": flags}), base)

    return login


@pytest.mark.parametrize(
    "text",
    [
        SECURE + "zookeeper.ssl.keyStore.location=/k\nzookeeper.ssl.keyStore.password=007é",
        "\ufeff# Kafka\r\n\r\nzookeeper.ssl.client.enable : TRUE \r\nlog.dirs=/x\r\n"
        "zookeeper.ssl.keystore.location /k\r\nzookeeper.ssl.keystore.password=00\\\r\n  7\\u00e9",
    ],
)
def test_both_spellings(read, text):
    assert read(text).tls == Tls(keystore=Path("/k"), keystore_password=PasswordSource("007é"))


def test_a_password_file_wins(read, tmp_path):
    (tmp_path / "secret").write_bytes(b"from file\r\n")
    parts = ("location=/t", "password=inline", f"passwordPath={tmp_path}/secret")
    tls = read(SECURE + "".join(f"zookeeper.ssl.trustStore.{part}\n" for part in parts)).tls
    assert tls.truststore_password.literal == "from file"


@pytest.mark.parametrize(
    "line",
    [
        "crl=true",
        "ocsp.enable=true",
        "context.supplier.class=a.B",
        "hostnameVerification=no",
        "hostnameVerification=",
        "endpoint.identification.algorithm=HTTP",
        "endpoint.identification.algorithm=\nzookeeper.ssl.hostnameVerification=true",
        "ciphersuites=TLS_AES_128_GCM_SHA256",
        "enabledProtocols=TLSv1.1",
        "trustStore.locaton=/t",
        "keyStore.passwordsesame",
        "keyStore.password=\\usesame",
        "client.enable=false",
        "keyStore.type=PKCS11\nzookeeper.ssl.keyStore.location=/k",
    ],
)
def test_what_cannot_be_honoured_is_refused_with_its_line(read, line):
    with pytest.raises(InputError, match="client, line 2: ") as raised:
        read(f"{SECURE}zookeeper.ssl.{line}\n")
    assert "sesame" not in str(raised.value)


@pytest.mark.parametrize(
    "text", ["zookeeper.client.secure=yes", "zookeeper.ssl.trustStore.location=/t", "Client {", ""]
)
def test_nothing_ambiguous_means_clear_text(read, text):
    with pytest.raises(InputError):
        read(text)


@pytest.mark.parametrize(
    ("line", "version"),
    [
        ("protocol=TLSv1.2", "1.2"),
        ("protocol=TLSv1.3", None),
        ("enabledProtocols=TLSv1.3", "1.3"),
        ("enabled.protocols=TLSv1.2, TLSv1.3", None),
    ],
)
def test_protocols(read, line, version):
    assert read(f"{SECURE}zookeeper.ssl.{line}").tls.version == version


def test_a_profile_is_never_weakened(read, login):
    strict = BASE._replace(tls=Tls(Path("/ca"), version="1.3"), sasl=Login("ops"), protected=True)
    assert read("zookeeper.client.secure=false\nzookeeper.sasl.client=false", strict) == strict
    assert read("zookeeper.ssl.hostnameVerification=false", strict) == strict
    for line in "trustStore.location=/other", "protocol=TLSv1.2":
        with pytest.raises(InputError, match="line 1"):
            read(f"zookeeper.ssl.{line}", strict)
    with pytest.raises(InputError, match="another login"):
        login(f"Client {{ {DIGEST} username=eve password=x; }};", base=strict)


def test_jaas_sections(login):
    text = f"""\ufeff// ours\r\nClient {{ {DIGEST} /* x */ username="ops" password="a//\\"b"; }};
        Other {{ {KRB5} useKeyTab=true keyTab="${{dir}}/k" principal="ops@A"; }};
        Cached {{ {KRB5} useTicketCache=true; }};"""
    section = "-Dzookeeper.sasl.clientconfig="
    assert login(text).sasl == Login("ops", PasswordSource('a//"b'))
    assert login(text, "-Dzookeeper.sasl.client=false") == BASE
    assert login(text, f"{section}Cached").kerberos == Kerberos()
    other = login(text, f"{section}Other -Ddir=/d -Dzookeeper.sasl.client.username=zk")
    assert other.kerberos == Kerberos("ops@A", Path("/d/k"), "zk")
    with pytest.raises(InputError, match="section 'Absent'"):
        login(text, f"{section}Absent")


@pytest.mark.parametrize(
    "body",
    [
        f'{DIGEST} username="ops" password="sesame;',
        f'{DIGEST} username="ops" password="sesame" }};',
        f"{DIGEST} username=ops password=open sesame; }};",
        f'{DIGEST} username=ops password="${{sesame}}"; }};',
        f'{DIGEST} password="sesame"; }};',
        f"{DIGEST} username=ops password=open#sesame\n; }};",
        f"{KRB5}; }};",
        "our.Own required; };",
    ],
)
def test_jaas_errors_give_the_line_and_no_password(login, body):
    with pytest.raises(InputError, match="jaas, line 2: ") as raised:
        login(f"Client {{\n{body}")
    assert "sesame" not in str(raised.value)


@quick
@given(st.text())
def test_any_password_survives_properties(password):
    text = javaproperties.dumps({"a": "1", "b": password}, timestamp=False)
    setting = parse_properties(text, Path("f"))["b"]
    assert (setting.value, setting.origin) == (password.strip(" \t\f\r\n"), "f, line 2")


@quick
@given(st.text(), st.sampled_from([" ", "\r\n", " /* ; */ ", ' // "\n']))
def test_any_password_survives_jaas(password, gap):
    quoted = password.translate({92: "\\\\", 34: '\\"', 10: "\\n", 13: "\\r"})
    text = gap.join(["C", "{", "m", "required", "p", "=", f'"{quoted}"', ";", "}", ";"])
    assert parse_jaas(text, Path("f"))["C"][0].options["p"].value == password


@quick
@given(st.lists(st.sampled_from([*"{};=\"'\\\n\r #u0é", "/*", "*/", "a ", "required "])))
def test_any_text_is_read_or_refused_with_a_line(pieces):
    for parse in parse_jaas, parse_properties:
        try:
            assert isinstance(parse("".join(pieces), Path("f")), dict)
        except InputError as error:
            assert str(error).startswith("f, line ")


@quick
@given(st.lists(st.text("ab=\"'\\$", max_size=5), min_size=1))
def test_the_last_flag_wins_and_keeps_its_quotes(values):
    flags = " -Xmx1g\n".join(f"-Dk={value}" for value in values)
    assert parse_flags({"A": "-Dk=first", "B": flags})["k"].value == values[-1]


@pytest.mark.parametrize("size", ["4194304", "0x400000", "#400000", "020000000", "+4194304 "])
def test_a_size_is_read_as_java_reads_it(read, size):
    assert read(f"jute.maxbuffer={size}").max_request == 4_194_304


@pytest.mark.parametrize("size", ["4M", "", "-1", "2147483648", "4_000_000", "09", "9" * 5000])
def test_a_size_that_is_no_number_is_refused(read, size):
    with pytest.raises(InputError, match=r"line 1: jute\.maxbuffer must be a whole number"):
        read(f"jute.maxbuffer={size}")


def test_limits_only_add_to_a_profile(read):
    assert read("jute.maxbuffer=5000\nzookeeper.request.timeout=0") == BASE
    tuned = BASE._replace(max_request=2000, timeout=7)
    assert read("jute.maxbuffer=4000000\nzookeeper.request.timeout=500", tuned) == tuned


def test_an_empty_jaas_file_in_kafka_opts_is_no_reason_to_stay_anonymous(tmp_path):
    (tmp_path / "jaas").touch()
    flags = {"KAFKA_OPTS": f"-Djava.security.auth.login.config={tmp_path}/jaas"}
    with pytest.raises(InputError, match="section 'Client'"):
        apply(gather(None, flags), BASE)


def test_java_reads_quotes_in_its_own_variables():
    found = parse_flags({"JAVA_TOOL_OPTIONS": """-Da="x y" '-Db=it"s' -Dc=z"""})
    assert [setting.value for setting in found.values()] == ["x y", 'it"s', "z"]
