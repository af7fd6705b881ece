"""Servers that take SASL logins."""

from tests.support.servers import Server

PROVIDER = {"authProvider.sasl": "org.apache.zookeeper.server.auth.SASLAuthenticationProvider"}
ENFORCED = "-Dzookeeper.sessionRequireClientSASLAuth=true"


def sasl_server(login_module, *java_options, classpath=None):
    return Server(
        PROVIDER,
        ["-Djava.security.auth.login.config=data/jaas.conf", *java_options],
        classpath=classpath,
        files={"jaas.conf": f"Server {{ {login_module}; }};"},
    )


def digest_module(passwords):
    users = " ".join(f'user_{user}="{password}"' for user, password in passwords.items())
    return f"org.apache.zookeeper.server.auth.DigestLoginModule required {users}"
