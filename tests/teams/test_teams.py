"""What is Teams' own. The conversations are in tests/scenarios."""

import io
import json
import time
import zipfile

import httpx
import pytest
from aiohttp import web
from PIL import Image

from bot.conversation.messages import Address, Attachment, Button, Reference, Reply
from bot.conversation.surface import RateLimited
from bot.settings import Settings
from bot.teams import files
from bot.teams.doctor import check_teams
from bot.teams.package import build_package
from ingestion.page_picture import HIGHLIGHT
from rag.errors import PolicybotError, Refusal, Unavailable
from tests.support.teams_driver import TeamsDriver
from tests.support.teams_server import CLIENT_ID, OTHER_TENANT, walk


@pytest.fixture
async def bot():
    """The real gateway, with the events that it hands on kept in `events`."""
    driver = TeamsDriver()
    await driver.start()
    driver.events = []

    async def accept(event):
        driver.events.append(event)

    driver.outbound = await driver.surface(Settings(**driver.settings))
    await driver.connect(accept)
    driver.ann = driver.add_person("Ann", timezone="Asia/Tokyo")
    driver.channel = driver.add_place("general", "public", [driver.ann])
    driver.home = Address(platform="teams", place=driver.direct(driver.ann))
    yield driver
    await driver.stop()


async def test_only_a_current_token_from_microsoft_for_this_bot_is_taken(bot):
    activity = bot.teams.activity(bot.ann, bot.channel, "hello")
    bad_tokens = [
        bot.teams.token(exp=int(time.time()) - 3600),
        bot.teams.token(aud="another-bot"),
        bot.teams.token(iss="https://issuer.example"),
        bot.teams.token(serviceurl="https://elsewhere.example"),
        bot.teams.token(key="a forger"),
        "not-a-token",
    ]
    assert [await bot.deliver(activity, token) for token in bad_tokens] == [401] * len(bad_tokens)
    assert (await bot.http.post("/api/messages", json=activity)).status_code == 401
    assert await bot.deliver(activity | {"serviceUrl": None}) == 401
    assert bot.events == []
    assert (await bot.deliver(activity), len(bot.events)) == (200, 1)


async def test_another_tenant_or_none_is_refused(bot):
    activity = bot.teams.activity(bot.ann, bot.channel, "hello")
    conversation = {"id": activity["conversation"]["id"]}
    assert await bot.deliver(activity | {"channelData": {"tenant": {"id": OTHER_TENANT}}}) == 403
    assert await bot.deliver(activity | {"conversation": conversation | {"tenantId": OTHER_TENANT}}) == 403
    assert await bot.deliver(activity | {"conversation": conversation, "channelData": None}) == 403
    assert bot.events == []


async def test_an_activity_is_not_acknowledged_unless_it_is_stored(bot):
    async def down(event):
        raise Unavailable("The catalog is down.")

    await bot.connect(down)
    assert await bot.deliver(bot.teams.activity(bot.ann, bot.channel, "hello")) == 503


async def test_unknown_types_and_fields_are_acknowledged(bot):
    activity = bot.teams.activity(bot.ann, bot.channel, "hello")
    for kind in ("somethingNew", "messageUpdate", "conversationUpdate", "typing"):
        assert await bot.deliver(activity | {"type": kind}) == 200
    assert bot.events == []
    odd = {"entities": [{"type": "novel", "x": 1}], "attachments": None, "timestamp": None, "extra": [1]}
    assert (await bot.deliver(activity | odd), len(bot.events)) == (200, 1)


async def test_only_the_bots_own_mention_is_removed(bot):
    await bot.say(bot.ann, bot.channel, "phone&nbsp;for R&amp;D?", mentioning=bot.add_person("Bob"))
    (message,) = bot.events
    assert (message.text, message.addressed, message.mentions_others) == ("Bob phone for R&D?", True, True)
    assert (message.files, message.files_withheld) == ([], False)
    assert (await bot.outbound.person(bot.ann, message.address)).timezone == "Asia/Tokyo"


async def test_a_line_break_does_not_join_words_or_figures(bot):
    await bot.deliver(bot.teams.activity(bot.ann, bot.channel, "<p>pay at step 1<br>2 years in</p><p>please</p>"))
    assert bot.events[0].text == "pay at step 1\n2 years in\nplease"


async def test_guests_outsiders_and_strangers_are_not_members(bot):
    people = [bot.ann, bot.add_person("Gus", guest=True), bot.add_person("Oz", outsider=True)]
    people.append(bot.teams.add_person("Vague", role=None))
    address = Address(platform="teams", place=bot.teams.add_chat("chat", people, kind="groupChat"))
    members = [(await bot.outbound.person(person, address)).member for person in [*people, "stranger"]]
    assert members == [True, False, False, False, False]
    assert (await bot.outbound.place(address)).shared
    bot.teams.chats[address.place].members.remove(people[2])
    assert not (await bot.outbound.place(address)).shared


async def test_a_documents_text_stays_text(bot):
    hostile = "[click](https://evil.example) **now** <at>Everyone</at> {{DATE(2031-01-01T00:00:00Z)}}"
    sources = [Reference(document=hostile, detail=hostile, link="javascript:alert(1)")]
    reply = Reply(text=hostile, table=[[hostile], [hostile]], quote=hostile, notes=[hostile], sources=sources)
    await bot.outbound.send(bot.home, reply, key="k")
    (post,) = bot.teams.posts
    assert {node["type"] for node in walk(post.activity) if "evil" in node.get("text", "")} == {"TextRun"}
    assert post.text.replace("\u200b", "").count(hostile) == 7
    assert "{{" not in post.text
    assert "<at>" not in post.activity["summary"]
    live = {(run["text"], run["selectAction"]["url"]) for run in post.all("TextRun") if "selectAction" in run}
    assert live == {("https://evil.example", "https://evil.example")}


async def test_a_large_table_continues_in_more_cards_and_loses_no_cell(bot):
    table = [[f"r{row}c{column}" for column in range(9)] for row in range(80)]
    buttons = [Button(label="Helpful", action="helpful", value="1")]
    await bot.outbound.send(bot.home, Reply(text="All of it:", table=table, buttons=buttons), key="k")
    posts = bot.teams.posts
    assert len(posts) > 1
    assert {cell for post in posts for row in post.rows for cell in row} == {cell for row in table for cell in row}
    assert all(post.rows[0][0] == "r0c0" for post in posts if post.rows)
    assert posts[-1].all("Action.Submit")


def page(marked=None):
    picture, png = Image.new("RGB", (1200, 1600), "white"), io.BytesIO()
    if marked:
        picture.paste(HIGHLIGHT, marked)
    picture.save(png, "PNG")
    return png.getvalue()


async def test_a_card_that_teams_will_not_take_is_sent_plainer_and_that_is_logged(bot, caplog):
    bot.teams.fail("send", 413, times=2)
    await bot.outbound.send(bot.home, Reply(text="Pay:", table=[["Step", "Pay"], ["1", "$5"]], picture=page()), key="k")
    assert [post.text for post in bot.teams.posts] == ["Pay:\nStep | Pay\n1 | $5"]
    assert "without its picture" in caplog.text and "without its table" in caplog.text


async def test_a_picture_is_cropped_to_its_marks_and_fits_teams(bot):
    for marked in (None, (100, 1400, 900, 1430)):
        await bot.outbound.send(bot.home, Reply(text="Page 2", picture=page(marked)), key=str(marked))
    whole, cropped = [Image.open(io.BytesIO(seen.picture)).convert("RGB") for seen in bot.seen]
    assert whole.size == (768, 1024)
    assert cropped.width == 1024 and cropped.height < 600
    assert max(count for count, (red, _, blue) in cropped.getcolors() if red - blue > 120) > 10_000


async def test_a_429_is_not_slept_out(bot):
    bot.teams.fail("send", 429)
    with pytest.raises(RateLimited):
        await bot.outbound.send(bot.home, Reply(text="Yes."), key="k")
    assert not bot.teams.posts


@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://acme-my.sharepoint.com/personal/download.aspx", True),
        ("http://acme-my.sharepoint.com/file", False),
        ("https://acme.sharepoint.com.evil.example/file", False),
        ("https://acme.sharepoint.com@evil.example/file", False),
        ("https://notsharepoint.com/file", False),
    ],
)
def test_only_microsofts_hosts_hold_files(url, trusted):
    assert files.is_file_host(httpx.URL(url), None) is trusted


async def test_downloads_are_checked_and_carry_no_token(bot):
    elsewhere = bot.teams.url.replace("127.0.0.1", "localhost")
    bot.teams.files |= {
        "good": b"0123456789",
        "away": web.Response(status=302, headers={"Location": f"{elsewhere}/files/good"}),
        "page": web.Response(text="<html>Sign in</html>", content_type="text/html"),
    }

    async def fetch(name, limit=100):
        file = Attachment(id="1", name="a.pdf", route={"url": f"{bot.teams.url}/files/{name}"})
        return (await bot.outbound.download(file, limit)).data

    assert await fetch("good") == b"0123456789"
    for name, limit, cause in [("good", 5, "larger than"), ("away", 100, "nowhere else"), ("page", 100, "sign-in")]:
        with pytest.raises(Refusal, match=cause):
            await fetch(name, limit)
    assert len(bot.teams.downloads) == 4
    assert not any("Authorization" in headers for headers in bot.teams.downloads)


async def test_doctor_names_what_is_missing_or_wrong(bot):
    async def check(**changes):
        (found,) = await check_teams(Settings(**bot.settings | changes))
        return found.ok, found.detail

    assert (await check())[0]
    assert await check(teams_client_secret="old") == (
        False,
        "Microsoft's sign-in service refused the bot's credentials.",
    )
    assert "POLICYBOT_TEAMS_TENANT_ID" in (await check(teams_tenant_id=None))[1]
    assert await check_teams(Settings()) == []


def test_the_test_host_must_be_on_this_machine():
    with pytest.raises(ValueError, match="on this machine"):
        Settings(teams_test_url="https://keys.example")


def test_the_package_needs_the_client_id_alone():
    package = zipfile.ZipFile(io.BytesIO(build_package(CLIENT_ID)))
    manifest = json.loads(package.read("manifest.json"))
    assert (manifest["id"], manifest["bots"][0]["botId"]) == (CLIENT_ID, CLIENT_ID)
    assert manifest["bots"][0]["supportsFiles"]
    sizes = {kind: Image.open(package.open(name)).size for kind, name in manifest["icons"].items()}
    assert sizes == {"color": (192, 192), "outline": (32, 32)}
    with pytest.raises(PolicybotError, match="POLICYBOT_TEAMS_CLIENT_ID"):
        build_package("policybot")
