"""What Apache's TxnLogToolkit reads in transaction logs."""

import re
import subprocess

from tests.support.log_records import FILE_HEADER, bodies_in, framed
from tests.support.releases import classpath_of
from zkui.demo.installation import find_java


def toolkit_entries(files, scratch):
    """The session, cxid and zxid in hex, the type and the text of each transaction."""
    # It takes one file, and Java is slow to start.
    joined = scratch / "log.1"
    joined.write_bytes(FILE_HEADER + framed(*bodies_in(*files)) + bytes(100))
    java = [find_java(), "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", classpath_of("3.9")]
    options = [f"-D{name}.encoding=UTF-8" for name in ("file", "stdout")]
    main = ["org.apache.zookeeper.server.persistence.TxnLogToolkit", joined]
    out = subprocess.run([*java, *options, *main], capture_output=True, check=True).stdout
    pattern = r" session 0x(\w+) cxid 0x(\w+) zxid 0x(\w+) (\w+) (.*?)(?= session 0x|\Z)"
    return re.findall(pattern, out.decode(), re.DOTALL)
