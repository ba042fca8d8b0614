import httpx2
import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from pagewitness.core.errors import Unavailable
from pagewitness.web.guard import MAX_BODY_BYTES
from pagewitness.web.serve import serve


async def _size(request):
    return PlainTextResponse(str(len(await request.body())))


async def _echo(socket):
    await socket.accept()
    async for text in socket.iter_text():
        await socket.send_text(text)


APP = Starlette(routes=[Route("/{path:path}", _size, methods=["GET", "POST"]), WebSocketRoute("/live", _echo)])


@pytest.fixture(scope="module")
async def server():
    server = await serve(APP, names=["Box.test"], public=["/static/*"])
    yield server
    await server.close()


@pytest.fixture(scope="module")
async def http(server):
    async with httpx2.AsyncClient(base_url=server.url, trust_env=False, verify=False) as client:
        yield client


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"authorization": ""}, 401),
        ({"authorization": "Bearer wrong"}, 401),
        ({"host": "localhost:1"}, 200),
        ({"host": "[::1]:1"}, 200),
        ({"host": "box.test"}, 200),
        ({"host": "other.test"}, 421),
        ({"host": "localhost.other.test"}, 421),
        ({"host": "192.0.2.1"}, 421),
        ({"host": "localhost:1", "origin": "http://localhost:1"}, 200),
        ({"host": "localhost:1", "origin": "http://localhost:2"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 200),
    ],
)
async def test_a_request_needs_the_token_our_host_and_our_origin(server, http, headers, status):
    answer = await http.get("/", headers={"authorization": f"Bearer {server.token}", **headers})

    assert answer.status_code == status
    assert answer.headers["x-frame-options"] == "DENY"


async def test_a_public_path_needs_no_token_to_be_read(http):
    assert (await http.get("/static/a.js")).status_code == 200
    assert (await http.post("/static/a.js")).status_code == 401
    assert (await http.get("/statically")).status_code == 401


async def test_a_body_past_the_limit_is_refused_whether_or_not_it_says_its_size(server, http):
    async def chunks():
        yield bytes(MAX_BODY_BYTES)
        yield b"x"

    path = f"/?token={server.token}"
    assert (await http.post(path, content=bytes(MAX_BODY_BYTES))).text == str(MAX_BODY_BYTES)
    assert (await http.post(path, content=bytes(MAX_BODY_BYTES + 1))).status_code == 413
    assert (await http.post(path, content=chunks())).status_code == 413


async def test_a_websocket_is_guarded_too(server):
    url = f"{server.url.replace('http', 'ws')}/live"
    for address, origin in ((url, server.url), (f"{url}?token={server.token}", "http://127.0.0.1:1")):
        with pytest.raises(InvalidStatus, match="403"):
            await connect(address, origin=origin, proxy=None)

    async with connect(f"{url}?token={server.token}", origin=server.url, proxy=None) as socket:
        await socket.send("hello")
        assert await socket.recv() == "hello"
        with pytest.raises(ConnectionClosed):
            await socket.send("x" * (MAX_BODY_BYTES + 1))
            await socket.recv()


async def test_a_port_in_use_is_named(server):
    with pytest.raises(Unavailable, match=f"port {server.port}"):
        await serve(APP, port=server.port)
