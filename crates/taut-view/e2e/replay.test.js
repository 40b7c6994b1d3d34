import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { drawn, file, picture, reading, redSpot, taut, until, visit } from "./harness.js";

const NAME = "</script><b>x";
const DROP = `version = 1
name = "<i>A drop</i>"
duration = 1.5
ground = true

[[body]]
name = "${NAME}"
sphere = 0.5
position = [1000, -20, 3]
color = "#ff0000"

[[body]]
name = "bob"
box = [0.4, 0.4, 0.4]
position = [1002, -20, 1]
color = "#3070d0"

[[joint]]
type = "ball"
child = "bob"
anchor = [1002, -20, 2]
`;

/** Makes a replay, and gives the address that opens it paused. @param {string[]} flags */
function replayOfDrop(...flags) {
  taut("run", file("drop.toml", DROP), "--replay", file("drop.html"), ...flags);
  return `${pathToFileURL(file("drop.html"))}#t=0`;
}

/** @type {(found: number[], wanted: number[]) => void} */
function assertNear(found, wanted) {
  assert.ok(
    found.length === wanted.length && found.every((value, i) => Math.abs(value - wanted[i]) < 2e-3),
    `${found} is not ${wanted}`,
  );
}

test("a replay can be scrubbed, picked, stepped and played", () =>
  visit(replayOfDrop(), async (page) => {
    const [, heightBefore] = await redSpot(page);
    await page.locator("#scrub").fill("0.5");
    const spot = await redSpot(page);
    assert.ok(spot[1] > heightBefore + 20, "the ball has fallen down the picture");

    const unpicked = await picture(page);
    await page.mouse.click(...spot);
    assert.notEqual(await picture(page), unpicked);
    assert.equal(await page.textContent("#inspector h3"), NAME);
    assert.equal(await page.textContent("h1"), "<i>A drop</i>");
    assertNear(await reading(page, "Position"), [1000, -20, 3 - 9.81 / 8]);
    assertNear(await reading(page, "Velocity"), [0, 0, -9.81 / 2]);

    await page.click("#forward");
    await drawn(page);
    assert.equal(await page.textContent("#clock"), "0.517 s");
    await page.click("#play");
    await until("time runs", async () => (await page.textContent("#clock")) !== "0.517 s");
  }));

test("each overlay and each move of the camera changes the picture", () =>
  visit(replayOfDrop("--duration", "3"), async (page) => {
    await page.locator("#scrub").fill("0.8");
    const plain = await picture(page);
    for (const name of ["contacts", "joints", "solver"]) {
      await page.check(`#${name}`);
      assert.notEqual(await picture(page), plain, name);
      await page.uncheck(`#${name}`);
    }
    await page.keyboard.press("End");
    const awake = await picture(page);
    await page.check("#sleep");
    const fitted = await picture(page);
    assert.notEqual(fitted, awake, "sleep");

    await page.mouse.move(20, 20);
    await page.mouse.down();
    await page.mouse.move(90, 40);
    await page.mouse.up();
    assert.notEqual(await picture(page), fitted, "orbit");
    await page.click("#frame");
    assert.equal(await picture(page), fitted, "fit view");
  }));

test("a run and a log of it agree side by side", () => {
  replayOfDrop("--log", file("drop.csv"), "--dt", "0.01");
  return visit(replayOfDrop("--versus", file("drop.csv")), async (page) => {
    assert.equal(await page.locator(".panel canvas").count(), 2);
    await page.fill("#search", "script");
    await page.locator("#scrub").fill("0.5");
    const place = [1000, -20, 3 - 9.81 / 8];
    assertNear(await reading(page, "Position"), [...place, ...place]);
    const energies = await page.locator(".plot:has-text('Energy') b").allTextContents();
    assert.deepEqual(energies, [energies[0], energies[0]]);
  });
});

test("1,000 tumbling bodies for 10 s make a page under 10 MB, with every frame", async () => {
  const bodies = Array.from({ length: 1000 }, (_, i) => {
    const place = [i % 10, Math.floor(i / 10) % 10, Math.floor(i / 100)].map((index) => 3 * index);
    const spin = [Math.sin(i), Math.cos(3 * i), Math.sin(7 * i)].map((part) => 5 * part);
    return `[[body]]\nname = "b${i}"\nbox = [0.3, 0.5, 0.9]\nposition = [${place}]\nangular_velocity = [${spin}]\n`;
  });
  const scene = file("crowd.toml", `version = 1\nduration = 10\n${bodies.join("")}`);
  const { stderr } = taut("run", scene, "--replay", file("crowd.html"));
  assert.ok(statSync(file("crowd.html")).size < 10e6);
  assert.doesNotMatch(stderr, /frames/);
  await visit(`${pathToFileURL(file("crowd.html"))}#t=10`, async (page) => {
    await page.fill("#search", "b999");
    assertNear(await reading(page, "Position"), [27, 27, 27 - 490.5]);
  });
});

test("search says when nothing matches, and lists several matches", () => {
  const bodies = ["Arm_1", "arm_2", "arm", "leg"].map(
    (name, i) => `[[body]]\nname = "${name}"\nsphere = 0.2\nposition = [${i}, 0, 0]\n`,
  );
  taut("run", file("limbs.toml", `version = 1\nduration = 0\n${bodies.join("")}`), "--replay", file("limbs.html"));
  return visit(String(pathToFileURL(file("limbs.html"))), async (page) => {
    const state = async () => {
      await drawn(page);
      return [await page.textContent("#found"), ...(await page.locator("#inspector h3").allTextContents())];
    };
    await page.fill("#search", "wing");
    assert.deepEqual(await state(), ["No body matches."]);
    await page.fill("#search", "le");
    assert.deepEqual(await state(), ["", "leg"]);
    await page.fill("#search", "arm");
    assert.deepEqual(await state(), ["1 of 3 matches. Enter selects the next.", "arm"]);
    assert.deepEqual(await page.locator("#matches button").allTextContents(), ["arm", "Arm_1", "arm_2"]);
    await page.keyboard.press("Shift+Enter");
    assert.deepEqual(await state(), ["3 of 3 matches. Enter selects the next.", "arm_2"]);
    await page.keyboard.press("Enter");
    assert.equal((await state())[1], "arm");
    await page.click("#matches :text-is('Arm_1')");
    assert.equal((await state())[1], "Arm_1");
  });
});

test("F fits the view while a body is selected, and T follows the body", () =>
  visit(replayOfDrop(), async (page) => {
    await page.mouse.click(...(await redSpot(page)));
    const fitted = await picture(page);
    await page.mouse.wheel(0, 500);
    await until("it has zoomed", async () => (await picture(page)) !== fitted);
    await page.keyboard.press("f");
    assert.ok((await picture(page)) === fitted, "after a zoom");
    await page.keyboard.press("t");
    assert.ok((await picture(page)) !== fitted, "following");
    await page.keyboard.press("f");
    assert.ok((await picture(page)) === fitted, "after following");
  }));

test("#t= moves the playhead of an open page, even if the address is the same", () => {
  const address = replayOfDrop();
  return visit(address, async (page) => {
    for (const occasion of ["a new address", "the same again"]) {
      await page.click("#play");
      await page.waitForSelector("#clock:not(:text-is('0.500 s'))");
      await page.goto(address.replace("#t=0", "#t=0.5"));
      await page.waitForSelector("#play:not(.playing)");
      await drawn(page);
      assert.equal(await page.textContent("#clock"), "0.500 s", occasion);
    }
  });
});
