"""Properties, Spring's documents and profiles, DeemOpen's dumps, and error pages."""

import gzip
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from zkui.connections.java.properties_syntax import property_lines
from zkui.errors import InputError
from zkui.job import Job
from zkui.sources.export import limits
from zkui.sources.export.reader import read_file
from zkui.znodes.node import Presence

LOADER = Path(__file__).parent.parent / "fixtures" / "LoadProperties.java"
SHOP = """\
# The shop
! and its settings
shop.motd=note: closed
shop.url = https://example.com/?a=b#top
shop.owner : Zoë \\u00e9\\ud83d\\ude00
shop.hours 9 to 5
shop.days=mon,\\
          tue
shop.path=C:\\\\shop\\tend\x20
shop\\ name\\=x='quoted'
shop.flag
shop.size=1
#---
shop.size=2
shop.tags[0]=a
"""
NAMES = ["app.properties", "app.yml", "app.json", "download"]


@pytest.fixture
def contents(tmp_path):
    def contents(text, name):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_file(tmp_path / name, Job())

    return contents


@pytest.fixture
def read(contents):
    def read(text, name="application.yml"):
        nodes = contents(text, name).nodes
        return {n.path[1:]: n.data.decode() for n in nodes if n.presence is Presence.PERSISTENT}

    return read


def as_java_reads(texts):
    if not shutil.which("javac"):
        pytest.skip("There is no Java compiler (javac).")
    lines = "".join(f"{text.encode().hex()}\n" for text in texts)
    answers = subprocess.run(
        ["java", LOADER], input=lines, capture_output=True, text=True, check=True
    ).stdout
    return [
        None
        if answer == "malformed"
        else dict([bytes.fromhex(x).decode() for x in pair.split("=")] for pair in answer.split())
        for answer in answers.splitlines()
    ]


@pytest.mark.parametrize("charset", ["utf-8", "utf-16", "latin-1"])
@pytest.mark.parametrize("value", ["Größe", "«café»", "é"])
def test_properties_in_each_charset(read, charset, value):
    assert read(f"# {value}\na={value}".encode(charset), "a.properties") == {"a": value}


def test_properties_are_read_as_java_reads_them(read):
    pieces = [*"\\\\\\\n\n\r \t\f=:#!abntu0é\x85\u2028\xa0", "\r\n", "\\u00e9", "\\\n"]
    chance = random.Random(1)
    # After a last backslash, Java's releases differ over whether there is an empty key.
    texts = ["".join(chance.choices(pieces, k=chance.randrange(20))) + "\n\n" for _ in range(20000)]
    texts += ["a=b\\", "a\\", "a=b\\\r\n", "a=\\u00e"]
    shop, *expected = as_java_reads([SHOP, *texts])
    assert read(SHOP, "shop.properties") == shop
    assert shop["shop.motd"] == "note: closed"
    for text, java in zip(texts, expected, strict=True):
        try:
            found = {each.key: each.value for each in property_lines(text, "file")}
        except InputError:
            found = None
        assert found == java, repr(text)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("A.PROPERTIES", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.properties.bak", lambda text: text.replace("\n", "\r").encode("utf-16")),
        ("a.properties.gz", lambda text: gzip.compress(text.encode())),
        ("a.properties", lambda text: ("# licence\n" * 10_000 + text).encode()),
    ],
    ids=["windows", "utf-16", "gzip", "long comment"],
)
def test_properties_however_they_are_saved(read, name, save):
    assert read(save(SHOP), name) == read(SHOP, "shop.properties")


@pytest.mark.parametrize("name", ["app.properties", "app.conf", "download"])
def test_a_properties_line_that_is_valid_yaml_too(read, name):
    assert read("# top\nshop.motd=note: closed\n", name) == {"shop.motd": "note: closed"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yml", "shop.motd=note: closed", "line 1: this looks like a key=value line"),
        ("a.yml", "a: 1\nmotd = note: closed", "line 2: this looks like a key=value line"),
        ("a", "a: 1\nmotd=note: closed", "line 2: this looks like a key=value line"),
        ("a", "a: 1\n  b=2", "line 2: this looks like a key=value line"),
        ("a", "a:\n  motd=note: closed", "line 2: this looks like a key=value line"),
        ("a.yml", "a=1\nb=2", "end the file's name in .properties"),
        ("a", "dt=1:\n  a: b", "line 2: this is not key=value"),
        ("a.properties", "a=1\nb/c=2", "line 2: the key 'b/c' has a /"),
        ("a.properties", "a=1\n=2", "line 2: a key is empty"),
        ("a.properties", "a=1\n..=2", "line 2: invalid path"),
        ("a.properties", "a=1\nb=C:\\users", "line 2: a .u escape is malformed"),
        ("a.properties", "a=1\nb=\\ud83d", "line 2: a .u escape is malformed"),
        ("a.properties", b"a=\xc3\xa9\nb=\xe9", "line 2: not UTF-8"),
        ("a.properties", "a=1\nb=你好".encode("gbk"), "line 2: not UTF-8"),
        ("a.properties", "a=1\nb=5 €".encode("cp1252"), "line 2: not UTF-8"),
        ("a.properties", "a=1".encode("utf-16-le"), "line 1: not UTF-8"),
        ("a.properties", "# nothing\n", "holds no nodes"),
        ("a.yml", "a: 1\nspring.profiles: ../b", "line 2: '../b' has a /"),
        ("a.yml", "a: 1\n---\n- b", "line 3: neither an export nor configuration"),
        ("a", "/a=b=1\n/a=b", "line 2: each line of a dump"),
        ("a", "/a=b=1\n/a=b=2", "line 2: duplicate node '/a/b'"),
        ("a", "/a=b=1\n-/a/b", "line 2: this line removes '/a/b'"),
    ],
)
def test_refusals(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


def test_yaml_may_hold_equals_signs(read):
    text = "'dt=1': x\nopts: a=b\nscript: |\n  a=b\ndb:\n  url: x?\n    ssl=true\n"
    assert read(text) == {"dt=1": "x", "opts": "a=b", "script": "a=b\n", "db/url": "x? ssl=true"}


@pytest.mark.parametrize(
    "text",
    ["zkui: 2\nroot: /\nnodes:\n  /a: b\ncomplete: true\n", '{"a": "b"}', '{\n  "a": "b"\n}'],
)
def test_an_export_or_json_is_not_properties_under_any_name(read, text):
    assert read(text, "saved.properties") == {"a": "b"}


@pytest.mark.parametrize(
    ("limit", "name", "text"),
    [
        ("MAX_TEXT_BYTES", "a.properties", "a=123456"),
        ("MAX_NESTED_VALUES", "a.properties", "a=1\n" * 9),
        ("MAX_NESTED_VALUES", "a.yml", "a: 1\n---\n" * 9),
    ],
)
def test_limits(read, monkeypatch, limit, name, text):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(InputError, match="limit of 5 "):
        read(text, name)


ON = "spring.config.activate.on-profile"


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        (["a: ~\nb: Null\nc: [NULL]\nd: '~'"], {"a": "", "b": "", "c[0]": "", "d": "~"}),
        (["a: {'[0].b': x}"], {"a[0].b": "x"}),
        (["a: {b: 1, c: 1}", "a.b: 2"], {"a.b": "2", "a/c": "1"}),
        (["a.b: 1\na: {b: 2}"], {"a/b": "2"}),
        (["x: &x {a.b: 1}\ny: {<<: *x, a: {b: 2}}"], {"x/a.b": "1", "y/a/b": "2"}),
        (["a.b: 1\na: {b: {}}"], {"a.b": "1"}),
        ([f"{ON}: '!a, (b | c) & d'\nx: 1"], {",!a/x": "1", ",(b | c) & d/x": "1"}),
        (["spring.config.activate.on-cloud-platform: heroku\nx: 1"], {",on heroku/x": "1"}),
        (["a: [x, {y: z}]", "a: [w]"], {"a[0]": "w"}),
        (["a: [x, y]", "a: []"], {"a": ""}),
        (["a: 1", f"{ON}: dev\na: 2"], {"a": "1", ",dev/a": "2"}),
        (["spring: {config: {activate: {onProfile: dev}}}\na: 2"], {",dev/a": "2"}),
        (["spring: {profiles: dev, x: 1}"], {",dev/spring/x": "1"}),
        ([f"{ON}: a, b\nx: 1"], {",a/x": "1", ",b/x": "1"}),
        ([f"{ON}: a | b\nx: 1"], {",a/x": "1", ",b/x": "1"}),
        ([f"{ON}: [a, b]\nx: 1", f"{ON}: b\nx: 2"], {",a/x": "1", ",b/x": "2"}),
        ([f"{ON}: dev\na: 2\nb: 2", "a: 1"], {"a": "1", ",dev/b": "2"}),
        (["spring.profiles: dev\na: 2", "a: 1"], {"a": "1", ",dev/a": "2"}),
        (["spring: {profiles: {active: dev}}"], {"spring/profiles/active": "dev"}),
        (["spring:\n  profiles:\n    # active: dev"], {"spring/profiles": ""}),
    ],
)
def test_spring_documents(read, documents, expected):
    assert read("\n---\n".join(documents)) == expected


def test_profiles_in_properties(read):
    text = f"a=1\n#---\n{ON}=dev\na=2\n# a rule:\n#---\nb=2\n"
    assert read(text, "application.properties") == {"a": "1", ",dev/a": "2", ",dev/b": "2"}


@pytest.mark.parametrize("name", NAMES)
def test_a_deemopen_dump(contents, name):
    dump = contents(
        "#App Config Dashboard (ACD) dump created on :Tue Jan 05 10:00:00 UTC 2027\r\n"
        "/app/db=url=jdbc:x?a=b: c\r\n\r\n"
        "/app/db=password=SOPA/PIPA BLACKLISTED VALUE\r\n"
        "-/app/motd\r\n"
        "/app=motd=one\\ntwo C:\\temp é \r\n"
        "/app=empty=\r\n",
        name,
    )
    assert (dump.root, dump.knows_root) == ("/app", True)
    assert [(node.path, node.presence, node.data) for node in dump.nodes] == [
        ("/app", Presence.IMPLIED, b""),
        ("/app/db", Presence.IMPLIED, b""),
        ("/app/db/password", Presence.UNREADABLE, None),
        ("/app/db/url", Presence.PERSISTENT, b"jdbc:x?a=b: c"),
        ("/app/empty", Presence.PERSISTENT, b""),
        ("/app/motd", Presence.PERSISTENT, "one\ntwo C:\\temp é ".encode()),
    ]


@pytest.mark.parametrize(("line", "root"), [("/a/b=c=1", "/a/b"), ("/=c=1", "/")])
def test_the_top_of_a_one_line_dump_is_its_path(contents, line, root):
    assert contents(line, "dump.txt").root == root


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "page",
    [
        "404: Not Found",
        "\ufeff404 page not found\r\n",
        "400: Invalid request",
        "Not Found",
        "Error: Forbidden",
        "error code: 1020",
        "curl: (22) The requested URL returned error: 404",
        "upstream connect error or disconnect/reset before headers. reset reason: overflow",
        "HTTP/1.1 302 Found\nLocation: /login\n",
        "\n<!DOCTYPE html>\n<title>Sign in: Git</title>",
        '<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>',
        '{"message": "Not Found", "documentation_url": "https://example.com", "status": "404"}',
        '{"message":"401 Unauthorized"}',
        '{"errors":[]}',
        '{\n "timestamp": 1, "status": 500, "error": "Oops", "path": "/a"\n}',
        '{"kind":"Status","apiVersion":"v1","metadata":{},"status":"Failure","code":403}',
    ],
)
def test_an_error_page_is_no_source(read, page, name):
    with pytest.raises(InputError, match="Check the download"):
        read(page, name)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("text", ["", "\r\n", "\ufeff", "{}", "[]"])
def test_an_empty_download_is_no_source(read, text, name):
    with pytest.raises(InputError):
        read(text, name)


@pytest.mark.parametrize(
    "text",
    [
        "404: Not Found\n500: Oops",
        "# Messages\n404: Not Found",
        "404: /missing.html",
        "error:\n  code: 404",
        '{"message": "hello"}',
        '{"port": 443, "error": "Not Found"}',
        "<<: {a: 1}",
    ],
)
def test_configuration_may_speak_of_errors(read, text):
    assert read(text)
