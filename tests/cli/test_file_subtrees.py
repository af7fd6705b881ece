"""`FILE:/path` as the source of import, export and diff."""

import pytest

from tests.support.commands import run_zkui
from tests.support.transfers import export_text, fail, succeed, tree_of
from tests.support.trees import OPS_ONLY, plant

NODES = {"/x": b"top", "/x/url": b"jdbc:a", "/x/logs/old": b"1", "/x-ray": b"r", "/y": b"y"}


@pytest.fixture
def nightly(other, root, tmp_path):
    plant(other, root, NODES)
    other.delete(other.create(f"{root}/x/item-", sequence=True))
    return tmp_path / "nightly.yaml.gz"


def test_import_restores_the_subtree_alone(server, other, root, here, nightly):
    succeed("export", here, "-o", nightly)
    before = tree_of(other, root)
    other.delete(f"{root}/x", recursive=True)
    other.set(f"{root}/x-ray", b"newer")
    other.delete(f"{root}/y")
    other.create(f"{root}/z")
    succeed("import", f"{nightly}:{root}/x", server.address, "--prune", "--yes")
    del before["/y"]
    assert tree_of(other, root) == {**before, "/x-ray": b"newer", "/z": b""}
    assert other.create(f"{root}/x/item-", sequence=True).endswith("-0000000003")


def test_export_of_a_subtree_is_what_the_server_gives(root, here, nightly):
    succeed("export", here, "-o", nightly)
    for path in "", "/x":
        assert (
            succeed("export", f"{nightly}:{root}{path}").stdout
            == succeed("export", here + path).stdout
        )


def test_diff_compares_the_subtree_with_its_own_place(server, other, root, here, nightly):
    succeed("export", here, "-o", nightly)
    other.set(f"{root}/y", b"drifted")
    succeed("diff", f"{nightly}:{root}/x", server.address)
    assert "drifted" in run_zkui("diff", f"{nightly}:{root}/y", server.address).stdout


def test_diff_of_two_files_takes_one_path_for_both(other, root, here, nightly, tmp_path):
    later = tmp_path / "later.yaml"
    succeed("export", here, "-o", nightly)
    other.set(f"{root}/y", b"drifted")
    succeed("export", here, "-o", later)
    succeed("diff", f"{nightly}:{root}/x", later)
    succeed("diff", nightly, f"{later}:{root}/x")
    changed = run_zkui("diff", f"{nightly}:{root}/y", later)
    assert changed.returncode == 1
    spelt_out = run_zkui("diff", f"{nightly}:{root}/y", f"{later}:{root}/y")
    assert changed.stdout == spelt_out.stdout.replace(f"{later}:{root}/y", str(later))


def test_diff_takes_plain_yaml_whole_beside_part_of_an_export(other, root, here, nightly, tmp_path):
    plant(other, root, {"/app": b"", "/app/port": b"80"})
    succeed("export", here, "-o", nightly)
    (plain := tmp_path / "app.yaml").write_text("port: 80\n")
    succeed("diff", f"{nightly}:{root}/app", plain)


@pytest.mark.parametrize(
    "option", [("--exclude", "x/logs"), ("--exclude", "old"), ("--depth", "2")]
)
def test_prune_spares_what_the_export_left_out(
    server, other, root, here, nightly, tmp_path, option
):
    succeed("export", here, "-o", nightly, *option)
    succeed("export", f"{nightly}:{root}/x", "-o", tmp_path / "x.yaml")
    before = tree_of(other, root)
    for source in f"{nightly}:{root}/x", tmp_path / "x.yaml":
        other.create(f"{root}/x/stray")
        succeed("import", source, server.address, "--prune", "--yes")
        assert tree_of(other, root) == before


def test_prune_spares_what_the_export_could_not_read(server, other, root, here, nightly):
    other.add_auth("digest", "ops:pw")
    other.set_acls(f"{root}/x", OPS_ONLY)
    succeed("export", here, "-o", nightly, "--skip-unreadable")
    other.set_acls(f"{root}/x", other.get_acls(root)[0])
    before = tree_of(other, root)
    run_zkui("import", f"{nightly}:{root}/x", server.address, "--prune", "--yes")
    assert tree_of(other, root) == before


@pytest.mark.parametrize(
    ("path", "why"), [("/", "holds only /app"), ("/ap", "holds only /app"), ("/app/b", "not in")]
)
def test_a_path_that_the_file_does_not_hold_is_refused(other, root, here, tmp_path, path, why):
    (file := tmp_path / "app.yaml").write_text(export_text("/app", "/a: 1"))
    other.create(f"{root}/kept")
    assert why in fail("import", f"{file}:{path}", here, "--prune", "--yes")
    assert other.get_children(root) == ["kept"]


def test_part_of_plain_configuration_still_needs_a_path(server, other, root, here, tmp_path):
    (file := tmp_path / "app.yaml").write_text("shop:\n  db:\n    url: jdbc\nother: 1\n")
    succeed("export", f"{file}:/shop", "-o", tmp_path / "shop.yaml")
    for source in f"{file}:/shop", tmp_path / "shop.yaml":
        assert "Give a path" in fail("import", source, server.address, "--yes")
    succeed("import", tmp_path / "shop.yaml", here, "--yes")
    assert tree_of(other, root) == {"": b"", "/db": b"", "/db/url": b"jdbc"}


def test_an_export_never_replaces_its_own_source(tmp_path):
    (file := tmp_path / "app.yaml").write_text(text := export_text("/app", "/a: 1", "/b: 2"))
    (link := tmp_path / "latest.yaml").symlink_to(file)
    assert "which it reads" in fail("export", f"{link}:/app/a", "-o", file)
    assert file.read_text() == text
