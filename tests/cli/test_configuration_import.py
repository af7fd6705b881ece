"""Configuration files and DeemOpen's dumps, imported, compared and browsed."""

import pytest

from tests.support.commands import run_zkui
from tests.support.transfers import fail, succeed, tree_of
from tests.support.trees import plant

APPLICATION = """\
defaults: &pool
  size: 5
  idle: ~
db:
  <<: *pool
  hosts: [a, b]
---
spring:
  config:
    activate:
      on-profile: dev, test
db:
  size: 1
---
spring.profiles: prod
db.size: 50
"""


@pytest.fixture
def application(tmp_path):
    (tmp_path / "application.yml").write_text(APPLICATION)
    return str(tmp_path / "application.yml")


def values(client, root):
    return {path: data for path, data in tree_of(client, root).items() if data}


def test_properties_import_diff_and_browse(other, root, here, tmp_path):
    text, file = "shop.motd=note: closed\n", tmp_path / "shop.properties"
    file.write_text(text)
    succeed("import", "-", here, "--yes", input=text)
    assert values(other, root) == {"/shop.motd": b"note: closed"}
    succeed("diff", str(file), here)
    assert succeed("shell", str(file), "get", "/shop.motd").stdout == "note: closed\n"


def test_profiles_go_beside_the_application_as_one_undo(server, other, root, here, application):
    succeed("import", application, f"{here}/config/shop", "--yes")
    assert values(other, f"{root}/config") == {
        "/shop/defaults/size": b"5",
        "/shop/db/size": b"5",
        "/shop/db/hosts[0]": b"a",
        "/shop/db/hosts[1]": b"b",
        "/shop,dev/db/size": b"1",
        "/shop,test/db/size": b"1",
        "/shop,prod/db.size": b"50",
    }
    assert other.get(f"{root}/config/shop/db/idle")[0] == b""
    succeed("undo", server.address, "--yes")
    assert not other.exists(f"{root}/config")


def test_prune_and_diff_cover_only_the_files_own_nodes(other, root, here, application):
    kept = {"/cart/a": b"1", "/shop,eu/a": b"1", "/shopping": b"1", "/shop,dev/db/mine": b"1"}
    plant(other, root, kept | {"/shop/old": b"1", "/shop,prod/old": b"1"})
    succeed("import", application, f"{here}/shop", "--yes", "--prune", "--exclude", "db/mine")
    found = values(other, root)
    assert kept.items() <= found.items()
    assert not [path for path in found if path.endswith("/old")]
    for sides in [application, f"{here}/shop"], [f"{here}/shop", application]:
        succeed("diff", *sides, "--exclude", "db/mine")
        shown = run_zkui("diff", *sides).stdout
        assert "shop,dev/db/mine" in shown
        assert "cart" not in shown


def test_depth_counts_from_the_application(other, root, here, application):
    succeed("import", application, f"{here}/shop", "--yes", "--depth", "1")
    assert values(other, root) == {"/shop,prod/db.size": b"50"}


def test_a_file_of_one_profile_leaves_the_rest(other, root, here):
    plant(other, root, {"/shop/a": b"1"})
    for node, size in ("shop", "2"), ("shop,prod", "3"):
        text = f"spring.profiles: prod\nsize: {size}"
        succeed("import", "-", f"{here}/{node}", "--yes", "--prune", input=text)
        assert values(other, root) == {"/shop/a": b"1", "/shop,prod/size": size.encode()}


def test_one_profile_of_many(server, other, root, here, application):
    assert "more than the profile prod" in fail("import", application, f"{here}/shop,prod", "--yes")
    assert "no chroot" in fail("import", application, f"{server.address}{root}:/", "--yes")
    succeed("import", f"{application}:/,prod", f"{here}/shop-prod", "--yes")
    assert values(other, root) == {"/shop-prod/db.size": b"50"}


@pytest.mark.parametrize("condition", ["!docs", "a & b"])
def test_a_condition_is_refused_until_it_is_left_out(other, root, here, condition):
    text = f"spring.config.activate.on-profile: '{condition}'\ndocs: false\n---\na: 1"
    command = ["import", "-", f"{here}/shop", "--yes"]
    assert f"--exclude '*,{condition}'" in fail(*command, input=text)
    succeed(*command, "--exclude", f"*,{condition}", input=text)
    assert values(other, root) == {"/shop/a": b"1"}


@pytest.mark.parametrize("profile", [{}, {"/config,dev/other": b"3"}])
def test_a_file_with_profiles_does_not_prune_the_applications_parent(other, root, here, profile):
    tree = {f"/config/{name}/url": b"1" for name in ("shop", "orders", "pay")} | profile
    plant(other, root, tree)
    text = "a: 1\n---\nspring.profiles: dev\na: 2\n"
    words = "import", "-", f"{here}/config", "--yes", "--prune"
    assert "no key in common" in fail(*words, input=text)
    assert values(other, root) == tree

    plant(other, root, {"/config/a": b"1"})
    succeed(*words, "--exclude", "*,dev", input=text)
    assert values(other, root) == {"/config/a": b"1"} | profile


def test_an_export_of_the_file_keeps_its_profiles(here, application):
    export = succeed("export", application).stdout
    succeed("diff", application, "-", input=export)
    succeed("import", "-", f"{here}/shop", "--yes", input=export)
    succeed("diff", application, f"{here}/shop")


def test_a_deemopen_dump_goes_back_and_keeps_hidden_passwords(server, other, root):
    plant(other, root, {"/db/password": b"secret", "/db/old": b"1"})
    dump = f"{root}/db=password=SOPA/PIPA BLACKLISTED VALUE\n{root}/db=url=a=b\n{root}=motd=hi\n"
    succeed("import", "-", server.address, "--yes", "--prune", input=dump)
    assert values(other, root) == {"/db/password": b"secret", "/db/url": b"a=b", "/motd": b"hi"}


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("404: Not Found", "Check the download"),
        ("", "the file is empty"),
        ("Sorry: we are down for maintenance", "no key in common"),
        ('{"fault": {"text": "try later"}}', "no key in common"),
    ],
)
def test_an_error_page_prunes_nothing(other, root, here, page, message):
    tree = {"/db/url": b"1", "/db/user": b"2"}
    plant(other, root, tree)
    assert message in fail("import", "-", here, "--yes", "--prune", input=page)
    assert values(other, root) == tree


def test_an_unrelated_file_prunes_once_it_is_imported(other, root, here):
    plant(other, root, {"/db/url": b"1"})
    succeed("import", "-", here, "--yes", input="a=1")
    succeed("import", "-", here, "--yes", "--prune", input="a=1")
    assert values(other, root) == {"/a": b"1"}
