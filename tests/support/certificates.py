"""Certificates for loopback servers, sound and otherwise."""

import ssl
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


@dataclass(frozen=True)
class Certificate:
    signed: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    @property
    def pem(self) -> bytes:
        return self.signed.public_bytes(Encoding.PEM)

    def server_context(self, folder: Path, *chain: "Certificate") -> ssl.SSLContext:
        file = folder / "server.pem"
        key = self.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        file.write_bytes(key + b"".join(each.pem for each in (self, *chain)))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(file)
        return context


def issue(name: str, by: Certificate | None = None, starts_in_days: int = -1) -> Certificate:
    """Make one that holds for two days. A name with a space is an authority's."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    start = datetime.now(UTC) + timedelta(days=starts_in_days)
    issuer = by.signed.subject if by else subject
    builder = x509.CertificateBuilder(
        issuer, subject, key.public_key(), x509.random_serial_number(), start, start + timedelta(days=2)
    )
    signer = by.key if by else key
    builder = builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    builder = builder.add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), False)
    if " " in name:
        builder = builder.add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        signs_certificates = x509.KeyUsage(False, False, False, False, False, True, False, False, False)
        builder = builder.add_extension(signs_certificates, critical=True)
    else:
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
    return Certificate(builder.sign(signer, hashes.SHA256()), key)
