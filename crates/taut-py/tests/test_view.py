"""The live view, asked as its page asks it."""

import base64
import http.client
import json
import time
import zlib
from urllib.parse import urlsplit

import pytest

import taut


def connect(view):
    address = urlsplit(view.url)
    assert address.hostname == "127.0.0.1"
    return http.client.HTTPConnection(address.hostname, address.port, timeout=10)


def poll(connection, revision=0, commands=(), **headers):
    body = json.dumps({"revision": revision, "commands": list(commands), "contacts": True})
    connection.request("POST", "/poll", body, {"Content-Type": "application/json", **headers})
    response = connection.getresponse()
    answer = response.read()
    return json.loads(answer) if response.status == 200 else response.status


def bodies(report):
    description = json.loads(zlib.decompress(base64.b64decode(report["set"]["description"])))
    return [body["name"] for body in description["bodies"]]


def test_the_page_follows_the_world_and_cannot_change_it(ball):
    world, unseen = taut.World(ball), taut.World(ball)
    with world.view(speed=None) as view:
        page = connect(view)
        first = poll(page, commands=[{"do": "reset"}, {"do": "step"}])
        assert first["watching"] and bodies(first) == ["ground", "ball"] and first["scene"]["track"]["times"] == [0]
        world.step(30)
        later = poll(page, first["revision"])
        assert "set" not in later and later["scene"]["track"]["times"] == [world.time]
        unseen.step(30)
        assert world.state_hash() == unseen.state_hash()
        world.add_body("brick", box=0.2, position=[2, 0, 1])
        world.step()
        assert bodies(poll(page, first["revision"])) == ["ground", "ball", "brick"]
        assert poll(connect(view), Origin="http://elsewhere.invalid") == 403
    assert poll(page) == 503


def test_a_batch_shows_one_copy_and_waits_for_the_clock(ball):
    batch = taut.Batch(taut.World(ball, dt=0.125), 2)
    with batch[1].view(speed=5) as view:
        began = time.monotonic()
        batch[1].step(4)
        assert time.monotonic() - began > 0.09
        batch[0].step(1)
        assert poll(connect(view))["scene"]["track"]["times"] == [0.5]
        with pytest.raises(taut.Error, match="another port"):
            batch.view(port=urlsplit(view.url).port)
    with pytest.raises(taut.Error, match="speed is 0"):
        batch.view(speed=0)
