import pytest

from bot.slack.doctor import OPTIONAL_SCOPES, SCOPES, check_slack
from bot.slack.options import SlackOptions
from tests.support.slack_server import MANIFEST
from tests.support.slack_workspace import LoopbackSlack


async def faults(environment):
    checks = await check_slack(SlackOptions(**environment))
    assert checks
    return {check.name: f"{check.detail} {check.remedy}" for check in checks if not check.ok}


def test_the_manifest_asks_for_the_scopes_that_are_checked():
    assert sorted(SCOPES | OPTIONAL_SCOPES) == MANIFEST["oauth_config"]["scopes"]["bot"]


async def test_a_sound_set_up_passes(slack, transport):
    assert await faults(slack.environment(transport)) == {}


async def test_an_app_without_the_optional_scopes_passes(slack):
    slack.scopes -= set(OPTIONAL_SCOPES)
    assert await faults(slack.environment()) == {}


async def test_without_slack_there_is_nothing_to_report():
    assert await check_slack(SlackOptions()) == []


@pytest.mark.parametrize(
    ("change", "name", "advice"),
    [
        ({"SLACK_BOT_TOKEN": None}, "Slack bot token", "is not set"),
        ({"SLACK_BOT_TOKEN": "xoxb-mistyped"}, "Slack bot token", "Bot User OAuth Token"),
        ({"SLACK_APP_TOKEN": "xapp-mistyped"}, "Slack events", "connections:write"),
        ({"SLACK_APP_TOKEN": None}, "Slack events", "SLACK_SIGNING_SECRET"),
    ],
)
async def test_each_fault_has_its_remedy(slack, change, name, advice):
    found = await faults(slack.environment() | change)
    assert list(found) == [name] and advice in found[name] and "mistyped" not in found[name]


async def test_a_missing_scope_is_named_with_what_it_is_for(slack):
    slack.scopes.remove("files:read")
    assert "files:read (reading uploads)" in (await faults(slack.environment()))["Slack scopes"]


async def test_an_unreachable_slack_is_not_blamed_on_the_token():
    async with LoopbackSlack() as stopped:
        environment = stopped.environment("http")
    assert "Check the network" in (await faults(environment))["Slack bot token"]
