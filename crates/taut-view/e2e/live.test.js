import assert from "node:assert/strict";
import { test } from "node:test";
import { file, reading, redSpot, sandbox, until, visit } from "./harness.js";

/** @param {number} x */
const crateAt = (x) => `version = 1
ground = true

[[body]]
name = "crate"
box = [1, 1, 1]
position = [${x}, 0, 0.5]
color = "#ff0000"

[[body]]
name = "post"
type = "fixed"
box = [0.2, 0.2, 3]
position = [0, 2, 1.5]
`;

test("a body follows the mouse, falls when let go, and goes back on reset", async (t) =>
  visit(await sandbox(t, file("drag.toml", crateAt(0))), async (page) => {
    const [x, y] = await redSpot(page);
    const height = async () => (await reading(page, "Position"))[2];
    await page.mouse.click(x, y);
    assert.ok(Math.abs((await height()) - 0.5) < 0.01);

    await page.mouse.down();
    await page.mouse.move(x + 40, y - 120, { steps: 3 });
    await until("the crate is lifted", async () => (await height()) > 1.2);
    await page.mouse.up();
    await page.keyboard.press("Escape");
    await page.fill("#search", "crate");
    await until("it has fallen", async () => (await height()) < 0.9);

    await page.click("#reset");
    await until("it is back", async () => Math.hypot(...(await reading(page, "Position")).slice(0, 2)) < 0.01);
  }));

test("a thrown ball moves what it hits, and settings reach the engine", async (t) =>
  visit(await sandbox(t, file("throw.toml", crateAt(0))), async (page) => {
    await page.mouse.click(...(await redSpot(page)));
    await page.keyboard.press("b");
    await until(
      "the crate is knocked away",
      async () => Math.hypot(...(await reading(page, "Position")).slice(0, 2)) > 0.2,
    );

    await page.fill("#substeps", "7");
    await page.selectOption("#method", "iterative");
    await page.locator("#substeps").blur();
    await page.click("#play");
    await page.waitForSelector("#play:not(.playing)");
    await page.reload();
    await until("the engine has the substeps", async () => (await page.inputValue("#substeps")) === "7");
    assert.equal(await page.inputValue("#method"), "iterative");
  }));

test("a changed file is reloaded, and a broken one is reported", async (t) =>
  visit(await sandbox(t, file("edited.toml", crateAt(0))), async (page) => {
    await page.fill("#search", "crate");
    file("edited.toml", crateAt(0).replace("box", "bux"));
    await page.waitForSelector("#problem:has-text('bux')");
    file("edited.toml", crateAt(1.25));
    await page.waitForSelector("#problem", { state: "hidden" });
    await until("the crate has moved", async () => Math.abs((await reading(page, "Position"))[0] - 1.25) < 0.01);
  }));

test("with no scene it offers the examples", async (t) =>
  visit(await sandbox(t), async (page) => {
    await page.click(".card:has-text('crank')");
    await page.waitForSelector("#gallery", { state: "hidden" });
    await until("time runs", async () => Number.parseFloat((await page.textContent("#clock")) ?? "") > 0);
  }));
