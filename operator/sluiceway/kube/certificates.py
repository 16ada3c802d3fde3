"""Certificate authorities and the server and client certificates they sign, as PEM."""

import dataclasses
import datetime as dt
import ipaddress
from collections.abc import Sequence

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from sluiceway.kube import clock

LIFETIME = dt.timedelta(days=365)
_CLOCK_SKEW = dt.timedelta(hours=1)
_COMMON_NAME_LIMIT = 64


@dataclasses.dataclass(frozen=True)
class Pair:
    """A certificate and its private key."""

    cert: bytes
    key: bytes = dataclasses.field(repr=False)


def authority(name: str, *, lifetime: dt.timedelta = LIFETIME) -> Pair:
    """A new self-signed CA."""
    return _issue(None, _subject(name), [], lifetime)


def server(ca: Pair, hosts: Sequence[str], *, lifetime: dt.timedelta = LIFETIME) -> Pair:
    """A serving certificate for these DNS names and IP addresses."""
    extensions = [
        x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]),
        x509.SubjectAlternativeName([_host(host) for host in hosts]),
    ]
    return _issue(ca, _subject(hosts[0][:_COMMON_NAME_LIMIT]), extensions, lifetime)


def client(ca: Pair, user: str, groups: Sequence[str] = (), *, lifetime: dt.timedelta = LIFETIME) -> Pair:
    """A client certificate that Kubernetes reads as this user in these groups."""
    return _issue(ca, _subject(user, groups), [x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH])], lifetime)


def expiry(cert: bytes) -> dt.datetime:
    """When the first certificate in this PEM text stops being valid."""
    return x509.load_pem_x509_certificate(cert).not_valid_after_utc


def dns_names(cert: bytes) -> list[str]:
    """The DNS names that a certificate serves."""
    return [
        name
        for extension in x509.load_pem_x509_certificate(cert).extensions
        if isinstance(extension.value, x509.SubjectAlternativeName)
        for name in extension.value.get_values_for_type(x509.DNSName)
    ]


def split(bundle: bytes) -> list[bytes]:
    """Each certificate of a bundle. Raises ValueError if it holds none."""
    return [cert.public_bytes(serialization.Encoding.PEM) for cert in x509.load_pem_x509_certificates(bundle)]


def belong_together(ca_cert: bytes, pair: Pair) -> bool:
    """Whether the key is the certificate's, and the certificate names this CA as its issuer."""
    cert = x509.load_pem_x509_certificate(pair.cert)
    key = serialization.load_pem_private_key(pair.key, password=None)
    return cert.public_key() == key.public_key() and cert.issuer == x509.load_pem_x509_certificate(ca_cert).subject


def _subject(name: str, groups: Sequence[str] = ()) -> x509.Name:
    organisations = [x509.NameAttribute(NameOID.ORGANIZATION_NAME, group) for group in groups]
    return x509.Name([*organisations, x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _host(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _issue(
    ca: Pair | None, subject: x509.Name, extensions: Sequence[x509.ExtensionType], lifetime: dt.timedelta
) -> Pair:
    key = ec.generate_private_key(ec.SECP256R1())
    signer = serialization.load_pem_private_key(ca.key, password=None) if ca else key
    if not isinstance(signer, ec.EllipticCurvePrivateKey):
        raise ValueError("the CA's key is not an elliptic-curve key")
    now = dt.datetime.fromtimestamp(clock.now(), dt.UTC)
    usage = x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=ca is None,
        crl_sign=ca is None,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    builder = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(x509.load_pem_x509_certificate(ca.cert).subject if ca else subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _CLOCK_SKEW)
        .not_valid_after(now + lifetime)
        .add_extension(x509.BasicConstraints(ca=ca is None, path_length=None), critical=True)
        .add_extension(usage, critical=True)
        # Python 3.13 refuses certificates without key identifiers.
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False)
    )
    for extension in extensions:
        builder = builder.add_extension(extension, critical=False)
    return Pair(
        cert=builder.sign(signer, hashes.SHA256()).public_bytes(serialization.Encoding.PEM),
        key=key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        ),
    )
