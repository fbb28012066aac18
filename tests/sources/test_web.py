"""A handbook site on loopback."""

import gzip

import pytest
from aiohttp import web

from ingestion.sources.base import SourceError
from ingestion.sources.kinds import new_source
from ingestion.sources.markup import read_page
from tests.support.loopback import LoopbackSite, redirect

RATES = b"Vehicle,Rate\nCar,$0.62\nBicycle,$0.20\n"


def page(title, text="", *links):
    anchors = "".join(f'<a href="{link}">{link}</a>' for link in links)
    return (
        f"<html><head><title>{title} | Acme</title></head><body><header><a href='/'>Acme intranet</a></header>"
        f"<nav>{anchors}</nav><main><h1>{title}</h1><p>{text}</p></main><footer>© Acme</footer></body></html>"
    )


def sitemap(*addresses, kind=("urlset", "url")):
    entries = "".join(f"<{kind[1]}><loc>{each}</loc></{kind[1]}>" for each in addresses)
    return f'<{kind[0]} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind[0]}>'.encode()


@pytest.fixture
async def site():
    async with LoopbackSite() as site:
        site.pages = {
            "/hr": redirect("/hr/"),
            "/hr/": page("Handbook", "", "leave#top", "leave?utm_source=home", "travel/", "logo.png", "gone"),
            "/hr/leave": page("Leave", "Staff get 20 days of annual leave.", "./", "leave?print=1"),
            "/hr/leave?print=1": page("Leave", "Staff get 20 days of annual leave."),
            "/hr/travel/": page("Travel", "Book trains in standard class.", "rates.csv", "hotels"),
            "/hr/travel/hotels": page("Hotels", "A night may cost $150."),
            "/hr/travel/rates.csv": RATES,
        }
        yield site


async def test_pages_and_files_are_taken_without_their_navigation_and_asked_for_conditionally(follow, site):
    followed = await follow("web", f"{site.url}/hr")
    await followed.changes()
    texts = await followed.texts()
    assert set(texts) == {"Leave", "Travel", "Hotels", "rates.csv"} and not site.asked("logo")
    assert texts["Leave"] == "Leave\nStaff get 20 days of annual leave."
    assert (await followed.versions())["Hotels"].link == f"{site.url}/hr/travel/hotels"

    site.downloads.clear()
    assert await followed.changes() == {} and site.downloads == ["/hr/leave?print=1"]

    site.pages["/hr/travel/hotels"] = page("Hotels", "A night may cost $180.")
    site.pages["/hr/travel/"] = page("Travel", "Book trains in standard class.", "hotels")
    assert await followed.changes() == {"Hotels": "changed", "rates.csv": "removed"}


async def test_a_page_that_moves_stays_the_same_document(follow, site):
    followed = await follow("web", f"{site.url}/hr/")
    await followed.changes()
    before = (await followed.versions())["Hotels"]
    site.pages["/hr/stays"], site.pages["/hr/travel/hotels"] = site.pages["/hr/travel/hotels"], redirect("../stays")

    assert await followed.changes() == {}
    after = (await followed.versions())["Hotels"]
    assert (after.id, after.link) == (before.id, f"{site.url}/hr/stays")


async def test_a_site_without_validators_makes_no_version_for_a_new_menu(follow, site):
    site.has_validators = False
    followed = await follow("web", f"{site.url}/hr/")
    await followed.changes()
    site.pages = {
        path: each.replace("© Acme", "Rendered at 9:01") if isinstance(each, str) else each
        for path, each in site.pages.items()
    }
    assert await followed.changes() == {}


async def test_it_never_leaves_its_address(follow, site):
    async with LoopbackSite() as other:
        other.pages["/hr/x"] = site.pages["/board/pay"] = site.pages["/hr-private"] = page("Pay", "Secret.")
        ways_out = ["../board/pay", "/hr-private", "/hr/%2e%2e/board/pay", "/hr/..%2fboard/pay", "/hr/..;/board/pay"]
        ways_out += ["/hr/%252e%252e/board", "/hr/..\\board/pay", f"{other.url}/hr/x", "mailto:a@b.example", "http://["]
        site.pages |= {
            "/hr/": page("Handbook", "Welcome.", *ways_out, "up", "away", "loop"),
            "/hr/up": redirect("/board/pay"),
            "/hr/away": redirect(f"{other.url}/hr/x"),
            "/hr/loop": redirect("/hr/loop"),
            "/robots.txt": f"Sitemap: {other.url}/sitemap.xml\nSitemap: {site.url}/hr/map.xml\n".encode(),
            "/hr/map.xml": sitemap(f"{other.url}/hr/x", f"{site.url}/board/pay"),
        }
        followed = await follow("web", f"{site.url}/hr/", web_authorization=f"{site.url}=Bearer swordfish")
        await followed.changes()

        assert list(await followed.texts()) == ["Handbook"] and other.requests == []
        assert {request.headers["Authorization"] for request in site.requests} == {"Bearer swordfish"}
        assert set(site.asked()) == {"/robots.txt", "/hr/map.xml", "/hr/", "/hr/up", "/hr/away", "/hr/loop"}
        await (await follow("web", f"{other.url}/hr/x", web_authorization=f"{site.url}=Bearer swordfish")).changes()
        assert not any("Authorization" in request.headers for request in other.requests)


async def test_sitemaps_find_unlinked_pages_and_robots_txt_closes_others(follow, site):
    del site.pages["/hr/"]
    site.pages |= {
        "/robots.txt": b"User-agent: *\nDisallow: /hr/*/hotels$\n",
        "/sitemap.xml": sitemap(f"{site.url}/more.xml.gz", f"{site.url}/sitemap.xml", kind=("sitemapindex", "sitemap")),
        "/more.xml.gz": gzip.compress(sitemap(f"{site.url}/hr/travel/", f"{site.url}/hr/travel/hotels")),
    }
    followed = await follow("web", f"{site.url}/hr/")
    await followed.changes()
    assert set(await followed.texts()) == {"Travel", "rates.csv"} and not site.asked("hotels")

    site.pages["/hr/"] = page("Handbook")
    site.fail("more.xml", 500)
    assert await followed.changes() == {}
    site.fail("robots", 500)
    assert "500" in await followed.failure()
    site.pages["/robots.txt"] = b"User-agent: policybot\nDisallow: /\n"
    assert "robots.txt" in await followed.failure() and len(await followed.texts()) == 2


async def test_a_page_that_fails_costs_neither_itself_nor_those_behind_it(follow, site):
    followed = await follow("web", f"{site.url}/hr/")
    site.fail("/hr/leave", 429, times=2, Retry_After=0)
    assert "refused" not in (await followed.changes()).values()

    # The link to a page moves to a new one, which fails.
    site.pages["/hr/travel/"] = page("Travel", "Book trains in standard class.", "rates.csv", "stays")
    site.fail("stays", 500)
    site.fail("rates.csv", 503)
    assert set((await followed.changes()).values()) == {"refused"} and len(await followed.texts()) == 4
    site.pages["/hr/travel/stays"] = page("Stays", "", "hotels")
    assert await followed.changes() == {} and not (await followed.standing()).faults

    site.fail("hotels", 403)
    assert await followed.changes() == {"Hotels": "removed"}


async def test_an_expired_token_behind_a_public_top_removes_nothing(follow, site):
    followed = await follow("web", f"{site.url}/hr/", web_authorization=f"{site.url}=Bearer swordfish")
    await followed.changes()
    site.fail("hotels", 401)
    assert "credentials" in await followed.failure() and "Hotels" in await followed.texts()


@pytest.mark.parametrize(
    ("top", "message"),
    [
        (redirect("/login"), "redirects to an address outside"),
        (lambda request: web.Response(status=401), "POLICYBOT_WEB_AUTHORIZATION"),
        (lambda request: web.Response(status=429, headers={"Retry-After": "86400"}), "rate: The site answered 429"),
        (lambda request: request.transport.close() or web.Response(), "cannot be reached"),
        (page("Sign in", "Enter your password."), "held"),
    ],
)
async def test_a_site_that_turns_the_bot_away_removes_nothing(follow, site, top, message):
    followed = await follow("web", f"{site.url}/hr/")
    await followed.changes()
    site.pages["/hr/"] = top
    assert message in await followed.failure() and "Hotels" in await followed.texts()


async def test_endless_links_and_large_files_meet_their_limits(follow, site):
    site.pages |= {f"/hr/{n}": page(f"Week {n}", f"Rota {n}.", str(n + 1)) for n in range(50)}
    site.pages["/hr/"] = page("Handbook", "", "0", "large.pdf")
    site.pages["/hr/large.pdf"] = b"%PDF-" + b"0" * 5000
    followed = await follow("web", f"{site.url}/hr/", sync_max_depth=2, max_bytes=2000)
    assert list((await followed.changes()).values()) == ["added", "added", "refused"]

    followed = await follow("web", f"{site.url}/hr/", sync_max_items=5)
    assert "POLICYBOT_SYNC_MAX_ITEMS" in await followed.failure()


@pytest.mark.parametrize(
    "body",
    [
        "<header><h1>Acme</h1>Menu</header><div class='sidebar'>Menu</div><h2>Leave</h2>{}<footer>Menu</footer>",
        "<div class='page sidebar'><ul role='navigation'><li>Menu</li></ul><h1>Leave</h1>{}</div>",
        "Menu<article><header><h1>Leave</h1></header><aside>{}</aside></article>",
        "<form><p id='breadcrumbs'>Menu</p><div role='main'><h1>Leave<a class='headerlink'>¶</a></h1>{}</div></form>",
    ],
)
def test_a_page_keeps_its_content_and_loses_the_site_around_it(body):
    markup = f"<title>Leave</title><body>{body.format('<p>Staff get £20 a day.</p>')}<script>Menu</script></body>"
    read = read_page(markup.encode("cp1252"), "windows-1252", "https://a.example/")
    assert read.title == "Leave" and "£20 a day" in read.content.decode() and b"Menu" not in read.content


@pytest.mark.parametrize(
    "location", ["intranet", "file:///etc", "https://ann:swordfish@a.example", "https://a.example?k=swordfish"]
)
def test_an_address_is_a_web_address_without_a_credential(location):
    with pytest.raises(SourceError) as error:
        new_source("web", location)
    assert "swordfish" not in str(error.value)


def test_links_in_the_content_keep_their_whole_address_and_a_bare_menu_is_no_document():
    def content(body):
        return read_page(body.encode(), None, "https://a.example/hr/pay").content

    assert b'href="https://a.example/hr/form"' in content("<p>Fill in <a href='form'>the form</a>.</p>")
    assert content("<h1>Links</h1><a href='https://payroll.example'>Payslips</a>")
    assert content("<h1>Pay</h1><a href='dates'>Pay dates</a>") is None
