"""The log of WebSockets and event streams."""

from collections import deque

from websockets.asyncio.server import serve


async def test_socket_messages_are_logged_masked_and_capped(agent):
    async def answer(socket):
        async for _ in socket:
            await socket.send(b"\0\1\2")
            await socket.send("x" * 20_000)
            await socket.send("welcome")

    async with serve(answer, "127.0.0.1", 0) as server:
        agent.session.browser.messages.entries = deque(maxlen=4)
        await agent.show(f"""<button onclick='socket.send(`{{"user":"ada","password":"plum-4242"}}`)'>Join</button>
            <p id=out></p><script>socket = new WebSocket("ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/chat");
            socket.onmessage = ({{data}}) => data == "welcome" && out.append("In");</script>""")
        await agent.act({"expect_js": "socket.readyState == 1"}, {"click": "Join"}, {"expect": '"In"'})
        listed = await agent.reply("logs", kind="sockets")
        long = await agent.call("logs", kind="sockets", id=3)
        guessed = await agent.call("logs", kind="sockets", filter="plum-4")
        await agent.act({"click": "Join"}, {"expect": "InIn"})

    assert "#1 sent ws://" in listed.text
    assert '"user":"ada"' in listed.text
    assert "plum-4242" not in f"{listed.text} {listed.data}"
    assert "(3 bytes, not text)" in listed.text
    assert "first 10,000 characters" in long
    assert guessed.startswith("No messages")
    assert "has dropped 4" in await agent.call("logs", kind="sockets")


async def test_event_streams_are_logged_however_they_are_read(agent, site):
    site.route("/feed", lambda _: iter(["data: one\n\n", "event: price\ndata: 42\n\n"]))
    site.route("POST /ask", lambda _: iter(["event: token\r\ndata: He", "llo\r\n\r\n", "data: [DONE]"]))
    await agent.show("""<p id=out></p><script>const feed = new EventSource("/feed");
        feed.addEventListener("price", () => (feed.close(), out.append("Priced")))</script>
        <button onclick="fetch('/ask', {method: 'POST'})
          .then(r => r.text()).then(() => out.append('Said'))">Ask</button>""")

    await agent.act({"expect": "Priced"}, {"click": "Ask"}, {"expect": "Said"})

    assert (await agent.call("logs", kind="sockets")).splitlines() == [
        "#1 received /feed one",
        "#2 received /feed price 42",
        "#3 received /ask token Hello",
        "#4 received /ask [DONE]",
    ]


async def test_a_box_that_stays_open_has_not_gone(agent):
    box = "<div style=position:fixed>Delete it?<p><button>Cancel</button><button>OK</button></div>"
    await agent.show(f"""<button onclick="document.body.insertAdjacentHTML('beforeend', '{box}')">Del</button>""")

    assert "came and went" not in await agent.act({"click": "Del"})
