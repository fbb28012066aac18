"""Proxies and a company's own certificate authority.

Each SDK, and rclone, takes these from the process's environment, so that is where they are put.
"""

from __future__ import annotations

import os
import ssl
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import certifi
from pydantic import BaseModel, Field, SecretStr

from bot.data_folder import make_data_folder
from rag.errors import PolicybotError

PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY")
NO_PROXY = "NO_PROXY"
OWN_MACHINE = ("localhost", "127.0.0.1", "::1")
# OpenSSL, httpx and Go read the first; requests, which signs in to Teams, reads only the second.
BUNDLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE")
PASSED_ON = (*BUNDLES, "SSL_CERT_DIR", "HF_", "RCLONE_")
"""Beginnings of the names in `.env` that other programs and libraries read for themselves."""


class NetworkOptions(BaseModel):
    https_proxy: SecretStr | None = Field(
        None,
        validation_alias="HTTPS_PROXY",
        description="A proxy for all that the bot reaches over HTTPS, as `http://host:port`. `HTTP_PROXY` works too.",
    )
    no_proxy: str | None = Field(
        None,
        validation_alias=NO_PROXY,
        description="Hosts and domains to reach without the proxy, separated by commas. This machine always is.",
    )
    ca_file: Path | None = Field(
        None, description="Your company's certificate authority, as a PEM file. It is trusted beside the public ones."
    )


def set_up_network(env_file: Mapping[str, str | None], ca_file: Path | None, data_dir: Path) -> None:
    """Call it before aiohttp is imported, which loads its certificates then. The environment outranks the file."""
    given = {name: value for name, value in env_file.items() if value}
    for name, value in given.items():
        if name.startswith(PASSED_ON) and not os.environ.get(name):
            os.environ[name] = value
    _set_proxies(given)
    if ca_file is not None:
        os.environ.update(dict.fromkeys(BUNDLES, str(_bundle_with(ca_file.expanduser(), data_dir))))
    elif bundle := next(filter(None, map(os.environ.get, BUNDLES)), None):
        os.environ.update({name: bundle for name in BUNDLES if not os.environ.get(name)})


def proxy_for(url: str) -> str | None:
    """For a client that cannot work this out itself. A WebSocket goes the way of HTTP."""
    address = urlsplit(url)
    if proxy_bypass(address.netloc.rpartition("@")[2]):
        return None
    proxies = getproxies()
    return proxies.get(address.scheme.replace("ws", "http")) or proxies.get("all")


def _set_proxies(given: Mapping[str, str]) -> None:
    """Clients differ on which spelling of a name wins, so both get one value."""

    def values(name: str) -> list[str]:
        return [value for where in (os.environ, given) for key in (name.lower(), name) if (value := where.get(key))]

    found = {name: values(name)[0] for name in PROXIES if values(name)}
    settings = {name: proxy if "://" in proxy else f"http://{proxy}" for name, proxy in found.items()}
    if settings:
        hosts = [host for value in values(NO_PROXY) for host in value.replace(",", " ").split()]
        settings[NO_PROXY] = "*" if "*" in hosts else ",".join(dict.fromkeys([*hosts, *OWN_MACHINE]))
    for name, value in settings.items():
        os.environ[name] = os.environ[name.lower()] = value


def _bundle_with(ca_file: Path, data_dir: Path) -> Path:
    """A bundle takes the place of the usual authorities, so it must hold them too."""
    own = _certificates(ca_file)
    usual = Path(certifi.where()).read_bytes()
    with suppress(OSError):
        usual += b"\n" + Path(ssl.get_default_verify_paths().cafile or "").read_bytes()
    content = usual + b"\n" + own
    make_data_folder(data_dir)
    bundle = data_dir.resolve() / "certificates" / f"{sha256(content).hexdigest()[:16]}.pem"
    try:
        if not bundle.exists():
            bundle.parent.mkdir(exist_ok=True)
            staged = bundle.with_suffix(f".{os.getpid()}")
            staged.write_bytes(content)
            staged.replace(bundle)
    except OSError as error:
        raise PolicybotError(f"{bundle.parent} cannot be written: {error.strerror}.") from error
    return bundle


def _certificates(path: Path) -> bytes:
    """As PEM. Windows exports DER."""
    try:
        data = path.read_bytes()
        if b"-----BEGIN" not in data:
            data = ssl.DER_cert_to_PEM_cert(data).encode()
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=data.decode("ascii", "ignore"))
    except (ssl.SSLError, ValueError):
        raise PolicybotError(f"POLICYBOT_CA_FILE: {path} holds no certificate.") from None
    except OSError as error:
        raise PolicybotError(f"POLICYBOT_CA_FILE: {path} cannot be read: {error.strerror}.") from None
    return data
