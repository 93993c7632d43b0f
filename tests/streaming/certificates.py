"""A throwaway certificate authority, and a broker that asks for TLS and passwords."""

import subprocess

from confluent_kafka.admin import AclBinding, AdminClient

from tests.kafka import Broker

USER = "newsdesk"
PASSWORD = "correct-horse-7Qx"
KEY_PASSWORD = "battery-staple-9Zk"


def secured_broker(folder):
    """Besides PLAINTEXT it listens as TLS, MUTUAL, SASLTLS and SASL. The PEM files are put in `folder`."""
    _authority(folder, "ca")
    _authority(folder, "other-ca")
    _issue(folder, "server", "ca", "-nodes")
    _issue(folder, "client", "ca", "-passout", f"pass:{KEY_PASSWORD}")
    _issue(folder, "stranger", "other-ca", "-nodes")
    (folder / "keystore.pem").write_text(
        (folder / "server.key").read_text() + (folder / "server.pem").read_text()
    )
    modules = "org.apache.kafka.common.security"
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "keystore.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": folder / "ca.pem",
        "listener.name.mutual.ssl.client.auth": "required",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:CN=client",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
    }
    for listener in ("sasl", "sasltls"):
        prefix = f"listener.name.{listener}"
        plain = f'{modules}.plain.PlainLoginModule required user_{USER}="{PASSWORD}";'
        properties[f"{prefix}.plain.sasl.jaas.config"] = plain
        for bits in (256, 512):
            properties[f"{prefix}.scram-sha-{bits}.sasl.jaas.config"] = (
                f"{modules}.scram.ScramLoginModule required;"
            )
    return Broker(
        folder,
        listeners={"TLS": "SSL", "MUTUAL": "SSL", "SASLTLS": "SASL_SSL", "SASL": "SASL_PLAINTEXT"},
        properties=properties,
        format_arguments=[
            f"--add-scram=SCRAM-SHA-{bits}=[name={USER},password={PASSWORD}]" for bits in (256, 512)
        ],
    )


def grant_documented_rights(broker, prefix):
    """Lets the SASL user do what docs/security.md lists, on names that start with `prefix`, and no more."""
    rights = {
        "TOPIC": ["CREATE", "DESCRIBE_CONFIGS", "READ", "WRITE"],
        "GROUP": ["READ"],
        "TRANSACTIONAL_ID": ["WRITE"],
    }
    bindings = [
        AclBinding(kind, prefix, "PREFIXED", f"User:{USER}", "*", operation, "ALLOW")
        for kind, operations in rights.items()
        for operation in operations
    ]
    admin = AdminClient({"bootstrap.servers": broker.address})
    for future in admin.create_acls(bindings).values():
        future.result()


def _authority(folder, name):
    _request(folder, name, "-nodes", "-addext", "keyUsage=critical,keyCertSign")


def _issue(folder, name, authority, *protection):
    signing = ["-CA", f"{authority}.pem", "-CAkey", f"{authority}.key"]
    extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    _request(folder, name, *protection, *signing, *extensions)


def _request(folder, name, *options):
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-keyout", f"{name}.key"]
    command = ["openssl", "req", "-x509", *key, "-days", "2", "-subj", f"/CN={name}", "-out", f"{name}.pem"]
    subprocess.run([*command, *options], cwd=folder, check=True, capture_output=True)
