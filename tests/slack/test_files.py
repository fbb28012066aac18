import pytest
from aiohttp import web
from yarl import URL

from bot.conversation.messages import Attachment
from rag.errors import Refusal, Unavailable
from tests.support.slack_server import SIGN_IN_PAGE
from tests.support.slack_workspace import LoopbackSlack

PDF = b"%PDF-1.7 and so on"


@pytest.fixture
def file(slack, ada):
    return slack.add_file(ada, "leave.pdf", PDF)


async def download(surface, file, max_bytes=1000):
    return await surface.download(Attachment(id=file.id), max_bytes)


def redirect(url):
    return lambda: web.Response(status=302, headers={"Location": url})


async def test_an_id_is_enough_to_get_the_name_bytes_and_link(surface, file):
    got = await download(surface, file)
    assert (got.name, got.data) == ("leave.pdf", PDF) and got.link.endswith(file.id)


@pytest.mark.parametrize("name", ["leave.pdf", "leave.md", "leave.html"])
async def test_a_sign_in_page_is_not_taken_for_the_file(surface, file, name):
    file.name, file.response = name, lambda: web.Response(text=SIGN_IN_PAGE, content_type="text/html")
    with pytest.raises(Refusal, match="files:read"):
        await download(surface, file)


async def test_an_error_with_status_200_is_not_taken_for_a_pdf(surface, file):
    file.response = lambda: web.json_response({"ok": False, "error": "not_authed"})
    with pytest.raises(Refusal, match="files:read"):
        await download(surface, file)


async def test_a_missing_scope_is_named(slack, surface, file):
    slack.scopes.remove("files:read")
    with pytest.raises(Refusal, match="files:read"):
        await download(surface, file)


async def test_a_real_web_page_and_a_snippet_are_taken(slack, surface, ada):
    page = slack.add_file(ada, "leave.html", b"<!DOCTYPE html><h1>Leave</h1>")
    page.overrides = {"mode": "snippet"}
    assert (await download(surface, page)).data == page.data


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"is_external": True, "mode": "external"}, "a link"),
        ({"mode": "list"}, "not an uploaded file"),
        ({"mode": "hidden_by_limit"}, "plan"),
        ({"url_private_download": None}, "no address"),
        ({"size": 5000}, "over the limit"),
    ],
)
async def test_what_is_refused_without_a_download(slack, surface, file, overrides, cause):
    file.overrides = overrides
    with pytest.raises(Refusal, match=cause):
        await download(surface, file)
    assert not slack.downloads


async def test_a_file_larger_than_slack_said_is_cut_off(surface, file):
    file.data, file.overrides = PDF * 1000, {"size": 10}
    with pytest.raises(Refusal, match="over the limit"):
        await download(surface, file)


async def test_no_other_server_is_asked_directly_or_by_redirect(surface, file, ada):
    async with LoopbackSlack() as other:
        elsewhere = other.describe_file(other.add_file(ada, "leave.pdf", PDF))["url_private_download"]
        for file.overrides, file.response in [({"url_private_download": elsewhere}, None), ({}, redirect(elsewhere))]:
            with pytest.raises(Refusal):
                await download(surface, file)
        assert not other.downloads


async def test_a_redirect_on_the_file_host_is_followed_but_not_for_ever(slack, surface, file, ada):
    file.response = redirect(f"/files/{slack.add_file(ada, 'copy.pdf', PDF).id}/download")
    assert (await download(surface, file)).data == PDF
    file.response = redirect(f"/files/{file.id}/download")
    with pytest.raises(Refusal):
        await download(surface, file)


@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://files.slack.com/files-pri/T1-F1/a.pdf", True),
        ("http://files.slack.com/a.pdf", False),
        ("https://files.slack.com:8443/a.pdf", False),
        ("https://files.slack.com.example.com/a.pdf", False),
        ("https://files.slack.com@example.com/a.pdf", False),
        ("https://example.slack.com/?redir=a.pdf", False),
    ],
)
async def test_which_addresses_would_get_the_token(api, url, trusted):
    assert api.is_own_host(URL(url), "files") is trusted


async def test_a_failing_file_host_is_worth_another_try(slack, surface, file):
    slack.fail("download", "busy")
    with pytest.raises(Unavailable):
        await download(surface, file)


async def test_a_file_is_located_until_it_is_unshared_or_deleted(slack, surface, file, ada, general):
    attachment, address = Attachment(id=file.id), surface.address_of(general)
    ts, _ = slack.compose(ada, general, files=[file])
    assert (await surface.locate(attachment, address)).thread == ts
    slack.compose(ada, general, files=[file], thread="1.000001")
    assert (await surface.locate(attachment, address)).thread == "1.000001"
    file.shares.clear()
    assert await surface.locate(attachment, address) is None
    file.overrides = {"has_more_shares": True}
    assert await surface.locate(attachment, address) == address
    del slack.files[file.id]
    assert await surface.locate(attachment, address) is None
