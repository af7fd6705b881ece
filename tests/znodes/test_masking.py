import gzip
import json
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from zkui.writes.plan_json import json_values
from zkui.writes.preview import value_diff
from zkui.znodes.codecs import decode
from zkui.znodes.masking import MASK, Masking, Secrecy, masked


def shown(old, new, secrecy=Secrecy.FIELDS):
    return [line.text[4:] for line in value_diff(old, new, secrecy)]


@pytest.mark.parametrize(
    "path",
    [
        *("/db/password", "/spring.datasource.password", "/PGPASSWORD", "/apiKey2", "/DB_PASS"),
        *("/client-secret", "/AWS_SECRET_ACCESS_KEY", "/token", "/passWord", "/secrets.yaml"),
        *("/secrets/db/main", "/credentials-v2/user", "/api-token/current", "/secret,prod/a"),
    ],
)
def test_a_node_is_secret_by_its_name_or_an_ancestors(path):
    assert Masking().of(path) is Secrecy.WHOLE
    assert Masking(enabled=False).of(path) is Secrecy.NONE


@pytest.mark.parametrize(
    "path",
    ["/", "/tokenizer", "/bypass", "/token.ttl", "/key", "/token-service/a", "/password-reset/a"],
)
def test_other_names_are_not_secret(path):
    assert Masking().of(path) is Secrecy.FIELDS


# § stands for the secret, and «» surround all that is masked where that is more.
@pytest.mark.parametrize(
    "sample",
    [
        '{"user":"a","password":"§","port":1}',
        '{"password": "«a\\"§\\\\»", "port": 1}',
        '{\n  "api key":\n    "§",\n  "pin_secret": «1234»,\n  "port": 1\n}',
        '{"credentials": «{"a": ["}", "§"]}», "port": 1}',
        '{"inner": "{\\"token\\":\\"«a\\\\\\"§»\\",\\"port\\":1}"}',
        '[{"name":"DB_PASSWORD","value":"§"},{"name":"PORT","value":"1"}]',
        '[{"value":"§","key":"token"},{"value":"1","key":"port"}]',
        "{'password': '§', 'port': 1}",
        "db:\n  password: «a § # b»\n  port: 1\n",
        "password: '«it''s §»'\nport: 1",
        "- token: «|\n    a\n\n    §»\n  port: 1",
        "secrets: «\n  a: §\n# c\n  b: §»\nport: 1",
        "tokens: «\n- §\n- §»\nport: 1",
        "env:\n- name: API_TOKEN\n  value: §\n- name: PORT\n  value: 1",
        "\ufeffdb.password = §\r\nport=1\r\n",
        "password=«a,\\\n§»\nport=1",
        'password=«"a" §»\nport=1',
        "password=«{cipher}§»\n#old.password=§\ntokens[0]=§\nport=1",
        "db/admin password: «|\n  §»\nport: 1",
        "run --user a --password § --port 1",
        "db.password §\nport 1",
        "export DB_PASS='§'\nPORT=1",
        'sasl.jaas.config=«Plain required user_a="§";»\nport=1',
        "<db><password>«<![CDATA[a\n§]]>»</password><port>1</port></db>",
        '<db user="a" password="§" port="1"/>',
        '<property name="db.password" value="§"/><property name="port" value="1"/>',
        '<property value="§" name="db.password"/>',
        '<str name="secret">§</str><str name="port">1</str>',
        "<name>a.password</name>\n<value>§</value><name>port</name><value>1</value>",
        "postgres://app:«a@§»@db:5432/orders",
        "redis://:«a/§»@cache https://§@git/repo",
        "jdbc:mysql://db/a?user=a&password=§&ssl=true",
        '{"url":"jdbc:sqlserver://db;password=§;a=1","o":"-Dtoken=§","port":1}',
        "jdbc:oracle:thin:app/§@db app:§@tcp(db)/a",
        "Authorization: «Bearer §»\nAccept: all",
        "-----BEGIN RSA PRIVATE KEY-----«\n§\n»-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_secret_field_is_masked_and_the_rest_is_kept(sample):
    value = sample.replace("«", "").replace("»", "").replace("§", "hunter2").encode()
    expected = re.sub("«.*?»|§", MASK, sample, flags=re.S)
    assert masked(decode(value), Secrecy.FIELDS).lstrip("\ufeff") == expected.lstrip("\ufeff")


@pytest.mark.parametrize(
    "value",
    [
        b'{"password":"","token_ttl":5}',
        b"password=\nport=1",
        b"password:\nport: 1",
        b'<tokenizer class="Standard"/>',
        b"http://db:80/a@b ssh://git@host/a me@example.org",
    ],
)
def test_a_value_without_secrets_is_left(value):
    assert masked(decode(value), Secrecy.FIELDS) is None


@given(st.text(max_size=120), st.text(max_size=120), st.booleans())
def test_whatever_a_writer_makes_of_a_secret_is_masked(before, after, as_list):
    secret = f"{before} hunter2 {after}"
    document = {"db": {"password": [secret] if as_list else secret, "port": 1}}
    for text in (
        json.dumps(document),
        json.dumps(document, indent=2),
        json.dumps({"inner": json.dumps(document)}),
        *(yaml.safe_dump(document, default_style=style) for style in (None, "|", ">", "'", '"')),
        yaml.safe_dump(document, default_flow_style=True),
    ):
        assert "hunter2" not in masked(decode(text.encode()), Secrecy.FIELDS), text


def test_only_the_secret_that_changed_says_so_and_context_is_masked():
    old, new = b"token=a\npassword=b\nport=1", b"token=a\npassword=longer\nport=1"
    assert shown(old, new) == [
        "  token=<masked>",
        "- password=<masked>",
        "+ password=<masked: changed>",
        "  port=1",
    ]


def test_secrets_that_swap_places_have_changed():
    assert shown(b"token=a\ntoken=b", b"token=b\ntoken=a")[2:] == ["+ token=<masked: changed>"] * 2


@pytest.mark.parametrize("new", [b"b", b"many\nlines\n" * 99, b"\0\1\2"])
def test_a_masked_node_tells_neither_size_nor_checksum(new):
    assert shown(b"\0", new, Secrecy.WHOLE) == ["- <masked>", "+ <masked: changed>"]
    assert json_values(b"\0", new, Secrecy.WHOLE) == (
        {"masked": "<masked>"},
        {"masked": "<masked: changed>"},
    )


def test_encoded_and_binary_values_are_masked_too():
    plain = b"password=hunter2"
    assert json_values(gzip.compress(plain), b"\0\1" + plain, Secrecy.FIELDS) == (
        {"masked": "password=<masked>"},
        {"masked": "<masked>"},
    )
    assert shown(plain, gzip.compress(plain))[1:] == ["- (plain)", "+ (gzip)"]


def test_a_secret_stays_masked_when_its_field_is_renamed():
    named, renamed = b"password=hunter1\ntoken=hunter2\n", b"login=hunter1\ntoken=hunter2\n"
    assert shown(named, renamed) == [f"- password={MASK}", f"+ login={MASK}", f"  token={MASK}"]
    assert "hunter" not in str(shown(renamed, named))
    many = "".join(f"password{number}=hunter{number}\n" for number in range(200)).encode()
    assert "hunter" not in str(shown(many, many.replace(b"password", b"login")))


def test_a_removed_secret_is_not_told_by_a_word_that_equals_it():
    lines = shown(b"user=admin\npassword=admin\n", b"user=admin\n")
    assert lines == ["  user=admin", f"- password={MASK}"]
