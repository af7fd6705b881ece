"""zkui, stopped before it looks up a name or dials an example's port."""

import os
import sys

from zkui.__main__ import main


def is_stray(event, arguments):
    if event == "socket.getaddrinfo":
        return arguments[0] != "127.0.0.1"
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        host, port, *_ = arguments[1]
        return host != "127.0.0.1" or port in (2181, 2281)
    return False


def stop_strays(event, arguments):
    if is_stray(event, arguments):
        # zkui would catch an exception, and try the next host.
        os.write(2, f"Stopped: {event} {arguments}\n".encode())
        os._exit(99)


if __name__ == "__main__":
    sys.addaudithook(stop_strays)
    main()
