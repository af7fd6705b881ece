"""The same scripts through the real zkCli and through zkui."""

import random

import pytest

from tests.support.servers import Server
from tests.support.zkcli import SUPERUSER_OPTION, through_both
from zkui.znodes.acl import digest_id

BOB = digest_id("bob", "pw")

NODES = f"""
create /a
get /a
get -b /a
get -x /a
create /a/empty ""
get -s /a/empty
get -x /a/empty
create /a/json {{"k":1}}
get /a/json
create /a/odd a\\b#c$d|e'f
get /a/odd
create /a/spaces 'two "quoted" words and more than sixteen bytes ü'
get /a/spaces -x
get -b -x /a/spaces
get -sb /a/spaces
set -b /a/odd AP8KgA==
get -x /a/odd
get /a/odd
set /a/odd -b YQ
set /a/odd v -s -v 2
set /a/odd v -v 2
set -v3 /a/odd w
set /a/odd -- -dash
get /a/odd
create /a/Z
create /a/é
create /a/_
create /a/10
create /a/9
create "/a/a b"
create -s /a/seq- x
create -s /a/
create -es /a/e-
create -e /a/mine
create /a/mine/child
create -c /a/box
create -t 600000 /a/ttl
create -s -t 600000 /a/ttl-
create /a/Z/deep
ls /a
ls -s /a
ls /a/9
ls -R /a
ls -R /
ls /
stat /a/mine
getEphemerals
getEphemerals /a/mi
getEphemerals /none
getAllChildrenNumber /a
getAllChildrenNumber /none
history
redo 43
redo 999
delete /a
delete -v 7 /a/9
delete -v 0 /a/9
deleteall /a/Z -b 10
deleteall /none
sync /none
create /locked x digest:{BOB}:cdrwa
create /seen x digest:{BOB}:cdrwa,world:anyone:r
get /locked
stat /locked
ls /locked
getAcl /locked
getAcl /seen
set /seen y
create /seen/child
setAcl /seen world:anyone:r
create /auth x auth::cdrwa
create /bad x nonsense:id:r
setAcl /a nonsense:id:r
whoami
addauth digest bob:pw
get /locked
getAcl -s /seen
create /auth x auth::cdrwa
getAcl /auth
setAcl -s -v 0 /seen ip:127.0.0.1:ra
setAcl -v 0 /seen world:anyone:r
setAcl -R /a world:anyone:crwad,ip:10.0.0.0/8:r
getAcl /a/json
config
config -c
reconfig -remove 3
connect
get /locked
getEphemerals
"""

MISTAKES = """
create /a
create /a
create /
delete /
create /none/child
get /none
ls /none
ls -R /none
stat /none
getAcl /none
set /none x
delete /none
setAcl /none world:anyone:r
get /a/
get ""
get /a//b
get /a/./b
get /a/..
get /a/😀
create /a/
create -s /a//
set /a/ x
deleteall /a//b
get
set /a
create
delete
deleteall
stat
getAcl
setAcl /a
addauth
addWatch
addWatch -m sideways /a
removewatches
getAllChildrenNumber
listquota
delquota
setquota -n 1
setquota /a
setquota -n 1 -b 1 /a
sync
reconfig
reconfig -v zz -remove 1
reconfig -members a -add b
reconfig -members a -file b
get -z /a
get -sz /a
set /a x -v
create -c -e /b
create -c -t 5 /b
create -e -t 5 /b
create -t soon /b
create -t 0 /b
deleteall /a -b many
frobnicate /a
"""

QUOTAS = """
create /q
create /q/a 12345
create /q/a/b
create /q/c
listquota /q/a
delquota /q/a
setquota -n 1 /q/a
listquota /q/a
setquota -b 2 /q/a
setquota -N 3 /q/a
setquota -B 100 /q/a
listquota /q/a
create /q/a/third
create /q/a/fourth
listquota /q/a
setquota -n 5 /q
setquota -n 5 /q/a/b
setquota -n 5 /none
setquota -n 0 /q/c
setquota -b -1 /q/c
setquota -b lots /q/c
setquota -n 3000000000 /q/c
setquota -n 5 /zookeeper/quota/q
setquota -b 0 /q/c
delquota -n /q/a
delquota -B /q/a
listquota /q/a
delquota /q/a
ls -R /zookeeper/quota
delquota /q/c
ls -R /zookeeper/quota
setquota -N 9 /q
"""

WATCHES = """
printwatches
stat -w /w
create /w
get -w /w
ls -w /w
set /w 1
set /w 2
create /w/a
create /w/b
get /w true
ls /w true
stat /w/a true
delete /w/a 0
set /w 3
get -w /none
create /none
get -w /w/b
ls -w /w/b
delete /w/b
addWatch -m PERSISTENT /w
get -w /w
set /w 4
set /w 5
create /w/c
get -w /w
removewatches /w -p
set /w 6
set /w 7
addWatch -m persistent_recursive /w
ls -w /w
create /w/d
create /w/d/e
set /w/d/e x
delete /w/d/e
removewatches /w -p
removewatches /w
set /w 8
get -w /w
ls -w /w
removewatches /w -d
removewatches /w -d
set /w 9
removewatches /w -c -l
removewatches /w -a
ls -R -w /w
create /w/c/new
set /w 10
config -w
sync /
printwatches off
printwatches
get -w /w
set /w 11
"""


PRINTING = """
create /p {"host":"a","ports":[1,2]}
create /p/1
create /p/2 <a><b>ü</b></a>
ls /p
ls -s /p/1
ls -R /p
get /p
get -s /p/1
get /p/2
get -b /p
get -x /p
stat /p
set -s /p/1 x
getAcl -s /p
setAcl -s /p/1 world:anyone:cdrwa,ip:10.0.0.1:r
getAcl /p/1
getAllChildrenNumber /p
create -e /p/e
getEphemerals /p
delete /p/e
setquota -n 1 /p
listquota /p
delquota /p
config -s
whoami
printwatches
get -w /p/1
set /p/1 y
deleteall /p/2
history
redo 3
"""


def generated(seed):
    choose, top = random.Random(seed).choice, f"/g{seed}"
    nodes = [f"{top}/{name}" for name in ("a", "b", "a/a", "a/B", "b/é", "a/a/a")]
    values = ["x", '""', '"a b"', "'it\"s'", '{"k":[1]}', "a\\n#$|", "ü" * 20, "null"]
    forms = [
        *["create {node} {value}"] * 4,
        *("create {node}", "create -s {node} {value}", "create {node} -e"),
        *("set {node} {value}", "set {node} {value} -s", "set -v {version} {node} {value}"),
        *("delete {node}", "delete {node} -v {version}", "deleteall {node}"),
        *("get {node}", "get -s {node}", "get {node} -x", "get -b {node}", "get -w {node}"),
        *("ls {node}", "ls -s -w {node}", "ls -R {node}", "stat {node}", "stat -w {node}"),
        *("getAcl {node}", "setAcl -v {version} {node} world:anyone:cdrwa,ip:10.0.0.1:r"),
        "getAllChildrenNumber {node}",
    ]
    lines = (
        choose(forms).format(node=choose(nodes), value=choose(values), version=choose("012"))
        for _ in range(120)
    )
    return "\n".join([f"create {top}", *lines])


@pytest.fixture(scope="module")
def compare(classpath_39):
    options = [SUPERUSER_OPTION, "-Dzookeeper.enforceQuota=true"]
    with Server(java_options=options, classpath=classpath_39) as server:

        def compare(script, chroot="", *, events_in_order=True, on_pty=False):
            zkcli, zkui = through_both(server, classpath_39, script, chroot, on_pty)
            assert zkcli.out[-2] == "Sync is OK", zkcli.errors[-20:]
            assert zkui.errors == zkcli.errors
            assert zkui.out == zkcli.out
            order = list if events_in_order else sorted
            assert order(zkui.events) == order(zkcli.events)
            assert zkui.tree == zkcli.tree
            assert zkui.tree
            return zkui

        yield compare


@pytest.mark.parametrize("script", [NODES, MISTAKES, QUOTAS], ids=["nodes", "mistakes", "quotas"])
def test_fixed_scripts(compare, script):
    compare(script)


def test_on_a_terminal(compare):
    assert "[1, 2]" in compare(PRINTING, on_pty=True).out


def test_watches(compare):
    assert len(compare(WATCHES).events) > 15


@pytest.mark.parametrize(("chroot", "seeds"), [("", range(6)), ("/app", range(6, 9))])
def test_generated_scripts(compare, chroot, seeds):
    # deleteall takes siblings in another order, and so their events.
    run = compare("\n".join(map(generated, seeds)), chroot, events_in_order=False)
    assert run.events
