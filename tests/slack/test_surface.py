import pytest

from bot.conversation.messages import Button, Reply
from bot.conversation.surface import RateLimited
from bot.slack.route import Route, reply_address
from rag.errors import Refusal, Unavailable
from rag.library.records import now
from tests.support.slack_workspace import LoopbackSlack

ANSWER = Reply(text="25 days.", table=[["Days"], ["25"]], buttons=[Button(label="Helpful", action="up", value="1")])


@pytest.fixture
def thread(slack, ada, general):
    ts, _ = slack.compose(ada, general, "Leave?")
    return reply_address(general, ts, None, direct=False)


@pytest.mark.parametrize(
    ("fields", "member", "admin"),
    [
        ({}, True, False),
        ({"admin": True}, True, True),
        ({"is_owner": True}, True, True),
        ({"guest": True}, False, False),
        ({"is_ultra_restricted": True}, False, False),
        ({"outsider": True, "admin": True}, False, False),
        ({"outsider": True, "enterprise_user": {}}, False, False),
        ({"deleted": True, "admin": True}, False, False),
        ({"is_bot": True}, False, False),
    ],
)
async def test_who_is_a_member(slack, surface, thread, fields, member, admin):
    person = await surface.person(slack.add_user("Ben", timezone="Asia/Kolkata", **fields), thread)
    assert (person.name, person.member, person.admin, person.timezone) == ("Ben", member, admin, "Asia/Kolkata")


async def test_a_colleague_in_another_workspace_of_the_grid_is_a_member_but_no_owner(slack, surface, thread):
    slack.enterprise = "E1"
    colleague = slack.add_user("Ben", outsider=True, admin=True, enterprise_user={"enterprise_id": "E1"})
    stranger = slack.add_user("Cy", outsider=True, enterprise_user={"enterprise_id": "E2"})
    person = await surface.person(colleague, thread)
    assert person.member and not person.admin
    assert not (await surface.person(stranger, thread)).member


async def test_kinds_of_place(slack, surface, ada, general):
    async def describe(address):
        place = await surface.place(address)
        return place.kind, place.shared

    partners = slack.add_channel("partners", [ada], private=True, shared=True)
    assert await describe(surface.address_of(general)) == ("public", False)
    assert await describe(Route(shared=True).to(general)) == ("public", True)
    assert await describe(surface.address_of(partners)) == ("private", True)
    assert await describe(await surface.direct(ada, surface.address_of(general))) == ("direct", False)
    assert surface.address_of("19:abc@thread.tacv2") is None


async def test_a_hidden_place_is_told_from_a_passing_fault(slack, surface, ada, general):
    with pytest.raises(Refusal):
        await surface.place(surface.address_of(slack.add_channel("board", [ada], private=True, bot=False)))
    for error in ["internal_error", "invalid_auth", "missing_scope"]:
        slack.fail("conversations.info", error)
        with pytest.raises(Unavailable, match=error):
            await surface.place(surface.address_of(general))


async def test_membership_reads_every_page_and_is_never_remembered(slack, surface):
    people = [slack.add_user(f"P{number}") for number in range(8)]
    team = slack.add_channel("team", people, private=True)
    assert await surface.joined(people[-1], [team], now()) == {team}
    slack.channels[team].members.pop()
    assert not await surface.joined(people[-1], [team], now())
    assert not await surface.joined(people[0], ["C0GONE"], now())


async def test_a_reply_goes_to_its_thread_and_unfurls_nothing(slack, surface, thread):
    ts = await surface.send(thread, ANSWER, key="k")
    (post,) = slack.posts
    assert (post.ts, post.thread, post.table) == (ts, thread.thread, ANSWER.table)
    assert post.arguments["unfurl_links"] is False and post.arguments["unfurl_media"] is False


async def test_many_channels_take_one_list_and_their_own_lists_when_that_is_used_up(slack, surface, ada):
    ben = slack.add_user("Ben")
    channels = [slack.add_channel(f"c{number}", [ada, ben][: 1 + number % 2], private=True) for number in range(6)]
    slack.channels_a_page = 2
    assert await surface.joined(ben, channels, now()) == set(channels[1::2])
    assert {method for method, _ in slack.calls} == {"users.conversations"}
    slack.retry_after = 60
    slack.fail("users.conversations", "ratelimited")
    assert await surface.joined(ben, channels, now(), roughly=True) == set(channels[1::2])
    slack.calls.clear()
    slack.channels[channels[0]].members.remove(ada)
    assert await surface.joined(ada, channels, now(), roughly=True) == set(channels)
    assert not slack.calls
    assert await surface.joined(ada, channels[:1], now()) == set()
    assert await surface.joined(ada, channels, now(), roughly=True) == set(channels[1:])


async def test_a_rate_limit_is_never_slept_out_and_quiets_only_its_own_channel(slack, surface, thread, ada):
    slack.retry_after = 30
    slack.fail("reactions.add", "ratelimited")
    slack.fail("chat.postMessage", "ratelimited")
    await surface.begin(thread, thread.thread)
    for _ in range(2):
        with pytest.raises(RateLimited) as limit:
            await surface.send(thread, ANSWER, key="k")
        assert 0 < limit.value.seconds <= 30
    await surface.end(thread, thread.thread)
    await surface.send(Route().to(slack.dm(ada)), ANSWER, key="other")
    assert [method for method, _ in slack.calls] == ["reactions.add", "chat.postMessage", "chat.postMessage"]


async def test_a_long_reply_that_meets_a_rate_limit_goes_on_where_it_stopped(slack, surface, thread):
    long = Reply(text=" ".join(map(str, range(6000))))
    slack.fail("chat.postMessage", None)
    slack.fail("chat.postMessage", "ratelimited")
    with pytest.raises(RateLimited):
        await surface.send(thread, long, key="k")
    await surface.send(thread, long, key="k")
    assert " ".join(post.text for post in slack.posts).split() == long.text.split()


async def test_a_reaction_shows_while_work_goes_on(slack, surface, thread):
    await surface.begin(thread, thread.thread)
    await surface.begin(thread, thread.thread)
    assert slack.reactions == {(thread.place, thread.thread, "eyes")}
    await surface.end(thread, thread.thread)
    assert not slack.reactions


@pytest.mark.parametrize(("rejections", "buttons"), [(1, ["Helpful"]), (2, [])])
async def test_rejected_blocks_give_way_to_plainer_ones(slack, surface, thread, rejections, buttons):
    slack.fail("chat.postMessage", "invalid_blocks", rejections)
    await surface.send(thread, ANSWER, key="k")
    (post,) = slack.posts
    assert post.text == "25 days.\nDays\n25" and post.buttons == buttons
    assert len({str(arguments) for _, arguments in slack.calls}) == rejections + 1


@pytest.mark.parametrize("in_thread", [True, False])
async def test_a_post_whose_response_was_lost_is_found_by_its_key(slack, surface, thread, ada, in_thread):
    address = thread if in_thread else Route().to(slack.dm(ada))
    await surface.send(address, ANSWER, key="another")
    assert await surface.find(address, "k") is None
    slack.fail("chat.postMessage", "hang_up")
    with pytest.raises(Unavailable):
        await surface.send(address, ANSWER, key="k")
    assert len(slack.posts) == 2 and await surface.find(address, "k") == slack.posts[1].ts


async def test_a_long_reply_continues_in_the_thread(slack, surface, thread):
    await surface.send(thread, Reply(text="word " * 6000), key="k")
    assert len(slack.posts) == 3 and not slack.rejections
    assert {post.thread for post in slack.posts} == {thread.thread}
    await surface.update(thread, slack.posts[0].ts, Reply(text="R&D " * 1200))
    assert slack.posts[0].text.split() == ["R&D"] * 1200


async def test_a_private_reply_is_not_lost_in_an_empty_thread(slack, surface, thread, ada):
    await surface.send(thread, ANSWER, key="k", only_for=ada)
    assert [(post.thread, post.only_for) for post in slack.posts] == [(None, ada)]


async def test_a_private_reply_never_becomes_a_public_one(slack, surface, thread):
    absent = slack.add_user("Ben")
    async with LoopbackSlack() as other:
        for address in [thread, Route(response_url=f"{other.url}/api/auth.test").to(thread.place)]:
            with pytest.raises(Refusal):
                await surface.send(address, ANSWER, key="k", only_for=absent)
        assert not slack.posts and not other.calls


async def test_a_private_replys_picture_is_shared_nowhere(slack, surface, thread, ada):
    await surface.send(thread, Reply(text="Page 2", picture=b"\x89PNG"), key="k", only_for=ada)
    (post,) = slack.posts
    picture = slack.files[post.picture]
    assert post.only_for == ada and picture.data == b"\x89PNG" and not picture.shares


async def test_a_reply_comes_without_a_picture_that_cannot_be_uploaded(slack, surface, thread):
    slack.scopes.remove("files:write")
    await surface.send(thread, Reply(text="Page 2", picture=b"\x89PNG"), key="k")
    assert [(post.text, post.picture) for post in slack.posts] == [("Page 2", None)]
