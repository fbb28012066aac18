"""Behind a company's proxy, which opens HTTPS with its own certificates, and with nothing but `.env` to say so."""

import asyncio
import os
import ssl
import sys
from pathlib import Path
from unittest.mock import patch

import certifi
import pytest
import trustme
import yaml

from bot.network import BUNDLES, PROXIES, proxy_for
from bot.settings import load_settings
from bot.slack.doctor import check_slack
from rag.errors import PolicybotError
from tests.support.bots import POLICYBOT, running_bot
from tests.support.model_server import loopback_model
from tests.support.proxy import company_proxy, outside
from tests.support.slack_workspace import LoopbackSlack
from tests.support.teams_server import LoopbackTeams
from tests.support.uploads import leave_policy

PROXY = "http://127.0.0.1:3128"
FETCH_WITH_EACH = """
from bot.settings import load_settings
load_settings()
import httpx, huggingface_hub, requests, sys, urllib.request
for client in (httpx, huggingface_hub.get_session(), requests):
    print(client.get(sys.argv[1]).status_code, end=" ")
print(urllib.request.urlopen(sys.argv[1]).status, end=" ")
"""


@pytest.fixture(autouse=True)
def own_environment():
    with patch.dict(os.environ):
        for name in (*PROXIES, "NO_PROXY", *BUNDLES):
            os.environ.pop(name, None)
            os.environ.pop(name.lower(), None)
        os.environ["POLICYBOT_SECOND_EMBEDDER"] = "none"
        yield


def write_env(**settings):
    Path(".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))


def port_of(server):
    return int(server.url.rpartition(":")[2])


@pytest.fixture
async def proxy():
    async with company_proxy() as proxy:
        proxy.authority.cert_pem.write_to_path("company.pem")
        proxy.settings = {"HTTPS_PROXY": proxy.url, "POLICYBOT_CA_FILE": "company.pem"}
        yield proxy


async def printed_by(*command):
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    return (await process.communicate())[0].decode()


async def test_slacks_socket_api_and_files_go_through_the_proxy(proxy):
    async with LoopbackSlack() as slack:
        slack.url = outside(slack.url)
        write_env(**proxy.settings, **slack.environment())
        person = slack.add_user("Ann")
        channel = slack.add_channel("general", [person])
        async with running_bot(os.environ) as bot:
            await bot.ready()
            for event in slack.compose(person, channel, "", files={"leave.md": leave_policy(20)})[1]:
                await slack.emit(event)
            await slack.until(lambda: slack.posts, 300)

    assert slack.downloads and "leave.md" in slack.posts[0].text and "couldn't" not in slack.posts[0].text


async def test_slack_is_reached_directly_where_no_proxy_says_so(proxy):
    async with LoopbackSlack() as slack:
        write_env(**proxy.settings, **slack.environment(), HTTP_PROXY=proxy.url)
        assert all(check.ok for check in await check_slack(load_settings())) and slack.calls


async def test_the_model_and_qdrant_go_through_the_proxy(proxy):
    async with loopback_model() as model, loopback_model() as qdrant:
        model.url = outside(model.url)
        # Any server will do for Qdrant's part, which is only to be reached.
        write_env(**proxy.settings, **model.gemini_settings, QDRANT_URL=outside(qdrant.url))
        await printed_by(*POLICYBOT, "doctor")

    assert model.requests and port_of(qdrant) in proxy.tunnels


async def test_so_do_the_http_libraries_under_teams_and_the_model_hub(proxy):
    """Their SDKs have fixed addresses, which a test cannot stand in for."""
    async with LoopbackTeams() as teams:
        write_env(**proxy.settings)
        assert await printed_by(sys.executable, "-c", FETCH_WITH_EACH, f"{outside(teams.url)}/keys") == "200 " * 4


def test_the_exceptions_of_both_spellings_hold_and_this_machine_is_always_one():
    os.environ["no_proxy"] = "wiki.example"
    write_env(HTTPS_PROXY=PROXY.removeprefix("http://"), NO_PROXY=".corp.example, qdrant")
    load_settings()

    assert proxy_for("https://slack.example/api") == proxy_for("wss://slack.example") == PROXY
    for host in ("wiki.example", "hr.corp.example", "qdrant:6333", "localhost:11434", "127.0.0.1"):
        assert proxy_for(f"https://{host}/") is None


def test_the_environment_outranks_the_file_and_other_programs_get_their_own_settings():
    os.environ.update(HTTPS_PROXY=PROXY, RCLONE_A="outer")
    write_env(https_proxy="http://127.0.0.1:1", RCLONE_A="inner", RCLONE_B="inner", SSL_CERT_FILE="all.pem", OTHER="1")
    load_settings()

    wanted = {"https_proxy": PROXY, "RCLONE_A": "outer", "RCLONE_B": "inner", "REQUESTS_CA_BUNDLE": "all.pem"}
    assert {name: os.environ.get(name) for name in [*wanted, "OTHER"]} == wanted | {"OTHER": None}


@pytest.mark.parametrize("form", ["PEM", "DER"])
def test_the_companys_authority_is_trusted_beside_the_public_ones(form):
    pem = trustme.CA().cert_pem.bytes()
    own = ssl.PEM_cert_to_DER_cert(pem.decode())
    Path("company.cer").write_bytes(pem if form == "PEM" else own)
    write_env(POLICYBOT_CA_FILE="company.cer")
    load_settings()

    public = ssl.create_default_context(cafile=certifi.where()).get_ca_certs(binary_form=True)
    for name in BUNDLES:
        assert set(ssl.create_default_context(cafile=os.environ[name]).get_ca_certs(binary_form=True)) >= {own, *public}


@pytest.mark.parametrize(("name", "cause"), [("missing.pem", "cannot be read"), (".env", "holds no certificate")])
def test_a_bad_authority_file_is_named(name, cause):
    write_env(POLICYBOT_CA_FILE=name)
    with pytest.raises(PolicybotError, match=f"POLICYBOT_CA_FILE.*{cause}"):
        load_settings()


def test_compose_keeps_each_of_its_stores_off_the_proxy():
    services = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]
    stores = {name for name, service in services.items() if "image" in service}
    for name in services.keys() - stores:
        for spelling in ("NO_PROXY", "no_proxy"):
            assert stores <= set(services[name]["environment"][spelling].split(","))
