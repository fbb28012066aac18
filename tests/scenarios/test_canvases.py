"""A Slack canvas is read like an upload, and its edits are followed."""

import pytest
from aiohttp import web

from bot.conversation.documents.canvases import look_for_edits
from rag.library.records import OPERATOR
from tests.scenarios.office import BEREAVEMENT
from tests.support.slack_server import SIGN_IN_PAGE

pytestmark = pytest.mark.slack_only


def leave(days):
    return "Bereavement leave", f"Employees receive {days} days of paid bereavement leave."


@pytest.fixture
def canvas(office):
    return office.driver.slack.add_canvas(office.ann, "Time off", *leave(3))


async def share(office, canvas):
    await office.driver.slack.say(office.ann, office.hr, files=[canvas])
    return await office.settle()


async def edit(office, canvas, days, editor, *, silently=False):
    office.driver.slack.write_canvas(canvas, *leave(days), editor)
    if silently:
        await look_for_edits(office.conversation.desk)
    else:
        await office.driver.slack.emit({"type": "file_change", "file_id": canvas.id})
    return await office.settle()


@pytest.mark.parametrize(("old_manifest", "name"), [(False, "Time off.md"), (True, "Time off.html")])
async def test_a_canvas_is_read_and_each_edit_is_a_version_until_it_is_deleted(office, canvas, old_manifest, name):
    if old_manifest:
        office.driver.slack.scopes.remove("canvases:read")
    (receipt,) = await share(office, canvas)
    assert f"Added {name}" in receipt.text and "follow its edits" in receipt.text
    answer = await office.ask(office.bob, office.general, BEREAVEMENT)
    assert "3 days" in answer.text and canvas.id in answer.links[0]

    for old, new in ((3, 5), (5, 3)):
        changed, correction = await edit(office, canvas, new, office.ann, silently=old_manifest)
        assert changed.thread == receipt.thread and f"{old} days → {new} days" in changed.text
        assert correction.thread == answer.thread and f"{new} days" in correction.text
    assert await edit(office, canvas, 3, office.ann, silently=old_manifest) == []
    await office.driver.delete_file(canvas.id)
    assert await office.settle() == []
    assert await office.services.library.documents(OPERATOR) == []


async def test_a_colleagues_edit_waits_for_an_owner_and_a_removed_canvas_is_left(office, canvas):
    await share(office, canvas)
    _, receipt = await edit(office, canvas, 30, office.bob)
    assert "waiting for an owner" in receipt.text
    assert "3 days" in (await office.ask_directly(office.bob, BEREAVEMENT)).text
    await office.press(office.ann, await office.ask(office.ann, office.hr, "remove Time off.md"), "Remove")
    assert await edit(office, canvas, 4, office.ann) == []


async def test_huddle_notes_are_passed_over_and_a_sign_in_page_is_no_canvas(office, canvas):
    canvas.overrides["is_huddle_canvas"] = True
    assert await share(office, canvas) == []
    other = office.driver.slack.add_canvas(office.ann, "Pay", *leave(3))
    other.response = lambda: web.Response(text=SIGN_IN_PAGE, content_type="text/html")
    office.driver.slack.scopes.remove("canvases:read")
    assert "sign-in page" in (await share(office, other))[0].text
