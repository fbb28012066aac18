"""Payloads go through the real Bolt app, by Socket Mode and by signed HTTP."""

import json

import aiohttp
import pytest

from bot.conversation.messages import Button, FileRemoved, FileShared, Home, HomeItem, HomeSection, PlaceChanged, Reply
from bot.slack import socket_mode
from bot.slack.text import typed_text
from rag.errors import Unavailable
from tests.support.slack_server import BOT_USER, TEAM
from tests.support.slack_workspace import MESSAGE_EVENTS, SUBSCRIBED, Delivery, sign

socket_only = pytest.mark.parametrize("transport", ["socket"])
http_only = pytest.mark.parametrize("transport", ["http"])
BUTTONS = [Button(label="Leeds", action="choose", value="1"), Button(label="Pune", action="choose", value="2")]


async def test_every_event_in_the_manifest_has_a_listener_that_stores_it(slack, inbox, ada, general):
    channel_types = {name: kind for kind, name in MESSAGE_EVENTS.items()}
    fields = {"user": ada, "user_id": ada, "channel": general, "channel_id": general, "file_id": "F1", "text": "Hi"}
    for count, name in enumerate(sorted(SUBSCRIBED), 1):
        event = {"type": name.partition(".")[0], "channel_type": channel_types.get(name), "ts": slack.new_ts()}
        delivery = await slack.emit(event | fields)
        assert delivery.acknowledged and len(inbox) == count, name


async def test_unknown_and_malformed_events_are_acknowledged_and_dropped(slack, inbox, ada):
    for event in [{"type": "emoji_changed"}, {"type": "file_deleted"}, {"type": "message", "user": ada, "text": 5}]:
        payload = {"type": "event_callback", "team_id": TEAM, "event": event}
        assert (await slack.deliver(Delivery("events_api", payload))).acknowledged
    assert not inbox


async def test_both_events_of_a_mention_give_the_same_message(slack, inbox, ada, general):
    ts = await slack.say(ada, general, "Is R&D pay < £40,000?", mention=True)
    first, second = inbox
    assert first == second
    assert (first.id, first.author, first.text, first.addressed) == (ts, ada, "Is R&D pay < £40,000?", True)
    assert (first.address.place, first.address.thread) == (general, ts)


async def test_direct_messages_threads_and_talk_between_people(slack, inbox, ada, general):
    await slack.say(ada, slack.dm(ada), "Leave?")
    await slack.say(ada, general, "did you see this?", thread="1.000001", mentioning="U0BEN")
    direct, aside = inbox
    assert direct.addressed and direct.address.thread is None and not direct.mentions_others
    assert not aside.addressed and aside.address.thread == "1.000001" and aside.mentions_others


async def test_bots_edits_and_notices_are_ignored(slack, inbox, ada, general):
    _, (message, mention) = slack.compose(ada, general, "Leave?", mention=True)
    for event in [
        message | {"bot_id": "B0OTHER"},
        mention | {"bot_id": "B0OTHER"},
        message | {"user": BOT_USER},
        message | {"user": "USLACK"},
        mention | {"edited": {"user": ada}},
        message | {"subtype": "channel_join"},
        {"type": "message", "subtype": "message_changed", "channel_type": "channel", "message": message},
        {"type": "file_shared", "file_id": "F1", "user_id": BOT_USER, "channel_id": general},
        {"type": "app_home_opened", "user": ada, "channel": slack.dm(ada), "tab": "messages"},
    ]:
        assert (await slack.emit(event)).acknowledged
    assert not inbox


async def test_a_files_life_and_a_channel_turning_private(slack, inbox, ada, general):
    file = slack.add_file(ada, "leave.md", b"# Leave")
    await slack.say(ada, general, files=[file])
    await slack.unshare_file(file.id, general)
    await slack.delete_file(file.id)
    await slack.make_private(general)
    message, shared, unshared, deleted, changed = inbox
    assert [(each.id, each.name) for each in message.files] == [(file.id, "leave.md")]
    assert isinstance(shared, FileShared) and (shared.file.id, shared.address.place) == (file.id, general)
    assert isinstance(unshared, FileRemoved) and (unshared.place, deleted.place) == (general, None)
    assert isinstance(changed, PlaceChanged) and changed.address.place == general


@pytest.mark.parametrize("fault", [Unavailable("The catalog is down."), RuntimeError("a bug")])
async def test_an_event_that_cannot_be_stored_is_not_acknowledged(slack, inbox, ada, fault):
    await slack.until(lambda: slack.events_url or slack.sockets)
    inbox.fault, patience, slack.ack_seconds = fault, slack.ack_seconds, 0.5
    await slack.say(ada, slack.dm(ada), "Leave?")
    assert not slack.deliveries[0].acknowledged
    inbox.fault, slack.ack_seconds = None, patience
    await slack.redeliver()
    assert slack.deliveries[0].acknowledged and [event.text for event in inbox] == ["Leave?"]


@http_only
async def test_an_event_is_not_lost_while_slack_cannot_say_who_the_bot_is(slack, ada, inbox):
    slack.fail("auth.test", "internal_error", 5)
    await slack.say(ada, slack.dm(ada), "Leave?")
    assert not slack.deliveries[0].acknowledged
    assert "internal_error" in (await inbox.gateway.check()).detail
    slack.mend()
    await slack.redeliver()
    assert len(inbox) == 1


async def test_a_command_is_private_and_is_answered_even_where_the_bot_is_not(slack, inbox, ada):
    elsewhere, surface = slack.add_channel("board", [ada], private=True, bot=False), inbox.gateway.surface
    assert (await slack.command(ada, elsewhere, "Leave?")).acknowledged
    (message,) = inbox
    assert message.private and message.addressed and message.text == "Leave?"
    assert (await surface.place(message.address)).kind == "private"
    await surface.send(message.address, Reply(text="25 days."), key="k", only_for=ada)
    assert [(post.channel, post.only_for, post.text) for post in slack.posts] == [(elsewhere, ada, "25 days.")]


@pytest.mark.parametrize("hidden", [False, True])
async def test_a_press_names_its_button_and_can_replace_its_message(slack, inbox, ada, general, hidden):
    surface = inbox.gateway.surface
    await slack.say(ada, general, "Holidays?", thread="1.000001")
    await surface.send(
        inbox[0].address, Reply(text="Where?", buttons=BUTTONS), key="k", only_for=ada if hidden else None
    )
    await slack.deliver(await slack.press(ada, slack.posts[0], "Pune"), retry=1)
    _, press, again = inbox
    assert press == again
    assert (press.action, press.value, press.private, press.address.thread) == ("choose", "2", hidden, "1.000001")
    await surface.update(press.address, press.message_id, Reply(text="Pune it is."))
    assert [(post.text, post.buttons, bool(post.only_for)) for post in slack.posts] == [("Pune it is.", [], hidden)]


async def test_a_press_on_the_home_page_is_answered_in_the_direct_chat(slack, inbox, ada):
    await slack.open_home(ada)
    home = Home(sections=[HomeSection(title="Sites", items=[HomeItem(text="Pick", buttons=BUTTONS)])])
    await inbox.gateway.surface.show_home(ada, inbox[0].address, home)
    await slack.press(ada, slack.homes[ada], "Leeds")
    assert inbox[1].home and inbox[1].address.place == slack.dm(ada)


@socket_only
async def test_events_arrive_after_a_reconnect_and_health_says_when_the_last_came(slack, inbox, ada):
    await slack.until(lambda: slack.sockets)
    await slack.refresh_sockets()
    assert "none yet" in (await inbox.gateway.check()).detail
    await slack.say(ada, slack.dm(ada), "Leave?")
    check = await inbox.gateway.check()
    assert len(inbox) == 1 and check.ok and "Last event: 20" in check.detail


@pytest.fixture
def hurried_socket(monkeypatch):
    monkeypatch.setattr(socket_mode, "LOOK_SECONDS", 0.02)
    monkeypatch.setattr(socket_mode, "RETRY_SECONDS", (0.02,))


@socket_only
async def test_a_lost_socket_is_reported_and_replaced(hurried_socket, slack, inbox, ada):
    await slack.say(ada, slack.dm(ada), "Before?")
    slack.fail("apps.connections.open", "internal_error", 10_000)
    await slack.sockets[0].close()
    await slack.until(lambda: slack.rejections.count(("apps.connections.open", "internal_error")) > 2)
    check = await inbox.gateway.check()
    assert not check.ok and "Socket down" in check.detail and "internal_error" in check.detail
    slack.mend()
    await slack.say(ada, slack.dm(ada), "After?")
    assert [event.text for event in inbox] == ["Before?", "After?"] and (await inbox.gateway.check()).ok


@http_only
async def test_only_signed_requests_are_taken(slack, inbox):
    async def post(body, headers):
        headers = {"Content-Type": "application/json", **headers}
        async with aiohttp.request("POST", slack.events_url, data=body, headers=headers) as response:
            return response.status, await response.text()

    body = json.dumps({"type": "url_verification", "challenge": "echo-me"})
    status, text = await post(body, sign(body))
    assert status == 200 and "echo-me" in text
    garbled = sign(body) | {"X-Slack-Request-Timestamp": "noon"}
    for headers in [{}, sign(body, secret="another"), sign(body, age=600), sign(body + " "), garbled]:
        assert (await post(body, headers))[0] == 401
    assert (await post(b"\xff", sign("")))[0] == 401
    assert (await post("{not json", sign("{not json")))[0] == 400
    assert (await post("x" * (2**20 + 1), {}))[0] == 413


@pytest.mark.parametrize(
    ("markup", "typed"),
    [
        ("<@U0BOT>: leave?", "leave?"),
        ("Hi <@U0BOT|policybot>, leave?", "Hi leave?"),
        ("remove <http://handbook.md|handbook.md>", "remove handbook.md"),
        ("<mailto:hr@example.com|hr@example.com> or <tel:5550100|555 0100>", "hr@example.com or 555 0100"),
        ("see <https://example.com/a?b=1&amp;c=2|the form>", "see the form (https://example.com/a?b=1&c=2)"),
        ("<!here> ask <@U0BEN> in <#C1|hr>", "@here ask @someone in #hr"),
        ("&amp;lt; &lt;@U0BOT&gt;", "&lt; <@U0BOT>"),
    ],
)
def test_markup_becomes_what_was_typed(markup, typed):
    assert typed_text(markup, BOT_USER) == typed
