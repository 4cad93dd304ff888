"""Connects a sandbox to a gateway, and gives it the host's certificate authorities."""

import ssl
import warnings
from collections.abc import Mapping, Sequence

import certifi
from cryptography import x509
from cryptography.hazmat.primitives.serialization import NoEncryption, pkcs12

from sandbox.dependencies.allowed import Mirror
from sandbox.dependencies.fetcher import Network
from sandbox.dependencies.gateway import Gateway
from sandbox.isolation import Sandbox
from sandbox.isolation.toolchain import CERTIFICATE_SETTINGS, certificate_bundle

HOST, PORT = "127.0.0.1", 3128
BUNDLE, TRUSTSTORE = "/tmp/fetch/ca.pem", "/tmp/fetch/ca.p12"


def connect(
    sandbox: Sandbox, gateway: Gateway, mirrors: Mapping[str, Mirror], hosts: Sequence[str]
) -> Network:
    sandbox.forward(PORT, gateway.serve)
    authorities = _authorities()
    sandbox.put({BUNDLE: authorities, TRUSTSTORE: _truststore(authorities)})
    proxies = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
    return Network(
        env=dict.fromkeys(proxies, f"http://{HOST}:{PORT}")
        | dict.fromkeys((*CERTIFICATE_SETTINGS, "GIT_SSL_CAINFO"), BUNDLE),
        java_options=[
            *(f"-D{scheme}.proxyHost={HOST}" for scheme in ("http", "https")),
            *(f"-D{scheme}.proxyPort={PORT}" for scheme in ("http", "https")),
            "-Dhttp.nonProxyHosts=",
            f"-Djavax.net.ssl.trustStore={TRUSTSTORE}",
            "-Djavax.net.ssl.trustStoreType=PKCS12",
        ],
        mirrors={name: mirror.url for name, mirror in mirrors.items()},
        aliases={mirror.origin: f"http://{mirror.alias}" for mirror in mirrors.values()},
        hosts=hosts,
    )


def _authorities() -> bytes:
    """Certificates alone: a bundle may have a private key in it."""
    bundle = certificate_bundle()
    context = ssl.create_default_context(cafile=bundle)
    if not bundle:
        context.load_verify_locations(certifi.where())
    return "".join(map(ssl.DER_cert_to_PEM_cert, context.get_ca_certs(binary_form=True))).encode()


def _truststore(authorities: bytes) -> bytes:
    # Some old authorities have serial numbers that `cryptography` warns of.
    with warnings.catch_warnings(action="ignore"):
        certificates = x509.load_pem_x509_certificates(authorities)
    return pkcs12.serialize_java_truststore(
        [pkcs12.PKCS12Certificate(each, b"%d" % n) for n, each in enumerate(certificates)],
        NoEncryption(),
    )
