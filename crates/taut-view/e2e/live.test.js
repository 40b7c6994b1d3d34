import assert from "node:assert/strict";
import { test } from "node:test";
import { file, reading, redSpot, sandbox, until, visit } from "./harness.js";

/** @import { Page } from "playwright-core" */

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

/** Waits until the page has the answer to what was just done. @param {Page} page */
async function answered(page) {
  for (let poll = 0; poll < 3; poll++) await page.waitForResponse("**/poll");
}

test("the user's own scene is still there after an example, with its settings and its latest edit", async (t) =>
  visit(await sandbox(t, file("mine.toml", crateAt(0))), async (page) => {
    await page.selectOption("#method", "direct");
    await page.click("#examples");
    await page.click(".card:has-text('crank')");
    await page.waitForSelector("#gallery", { state: "hidden" });
    assert.notEqual(await page.textContent("h1"), "mine");
    assert.equal(await page.inputValue("#method"), "auto");

    file("mine.toml", crateAt(1.25));
    await page.click("#examples");
    await page.click(".card:has-text('mine')");
    await page.waitForSelector("#gallery", { state: "hidden" });
    assert.equal(await page.inputValue("#method"), "direct");
    await page.fill("#search", "crate");
    assert.equal((await reading(page, "Position"))[0], 1.25);
    file("mine.toml", crateAt(-0.5));
    await until("the file is watched again", async () => (await reading(page, "Position"))[0] === -0.5);
  }));

test("a broken file's error stays until the file is mended", async (t) =>
  visit(await sandbox(t, file("broken.toml", crateAt(0))), async (page) => {
    const assertShown = async () => {
      await answered(page);
      assert.match(await page.innerText("#problem:visible"), /bux/);
    };
    file("broken.toml", crateAt(0).replace("box", "bux"));
    await page.waitForSelector("#problem:has-text('bux')");
    await page.click("#reset");
    await assertShown();
    await page.selectOption("#method", "direct");
    await assertShown();

    await page.click("#examples");
    await page.click(".card:has-text('crank')");
    await page.waitForSelector("#problem", { state: "hidden" });
    await page.click("#examples");
    await page.click(".card:has-text('broken')");
    await page.waitForSelector("h1:text-is('broken')");
    await assertShown();

    file("broken.toml", crateAt(0));
    await page.waitForSelector("#problem", { state: "hidden" });
  }));

test("a change of solver wakes the sleepers, so the tank crushes its crate", async (t) =>
  visit(await sandbox(t, "tank_on_crate"), async (page) => {
    const height = async () => (await reading(page, "Position"))[2];
    await page.fill("#search", "tank");
    await page.waitForSelector("#inspector :text-is('asleep')");
    assert.ok((await height()) > 1.39);
    await page.selectOption("#method", "iterative");
    await until("the tank has sunk", async () => (await height()) < 1.2);
  }));

test("fields that override the file say so, and yield to Restore or to an edit of that setting", async (t) => {
  /** @type {(substeps: number, x?: number) => string} */
  const scene = (substeps, x = 0) => `${crateAt(x)}\n[settings]\nsubsteps = ${substeps}\n`;
  await visit(await sandbox(t, file("tuned.toml", scene(6))), async (page) => {
    /** @param {string} text */
    const enter = async (text) => {
      await page.fill("#substeps", text);
      await page.keyboard.press("Enter");
    };
    /** @param {string} text */
    const sign = (text) => page.waitForSelector(`#overrides :text-is("Overriding the scene's ${text}.")`);
    const noSign = () => page.waitForSelector("#overrides", { state: "hidden" });
    assert.ok(await page.isHidden("#overrides"));
    await enter("9");
    await page.selectOption("#method", "direct");
    await sign("substeps (6) and solver (auto)");
    assert.equal(await page.locator(".overriding").count(), 2);
    await page.click("#restore");
    await noSign();
    assert.deepEqual([await page.inputValue("#substeps"), await page.inputValue("#method")], ["6", "auto"]);

    await page.fill("#search", "crate");
    await enter("9");
    await sign("substeps (6)");
    file("tuned.toml", scene(6, 1.25));
    await until("another edit is loaded", async () => (await reading(page, "Position"))[0] === 1.25);
    await sign("substeps (6)");
    file("tuned.toml", scene(12));
    await noSign();
    assert.equal(await page.inputValue("#substeps"), "12");
  });
});

test("menus and number fields leave the shortcuts alive", async (t) =>
  visit(await sandbox(t, file("keys.toml", crateAt(0))), async (page) => {
    const clock = async () => Number.parseFloat((await page.textContent("#clock")) ?? "");
    await page.click("#play");
    await page.waitForSelector("#play:not(.playing)");
    for (const control of ["#method", "#speed", "#substeps"]) {
      await page.click("#forward");
      await until("it has stepped", async () => (await clock()) > 0);
      await page.waitForSelector("#forward:not(:focus)");
      const overlaid = await page.isChecked("#solver");
      await page.focus(control);
      await page.keyboard.press("i");
      assert.equal(await page.isChecked("#solver"), !overlaid, control);
      await page.focus(control);
      await page.keyboard.press("r");
      await until(`R resets from ${control}`, async () => (await clock()) === 0);
      assert.equal(await page.inputValue("#method"), "auto");
    }

    // A menu that was reached with Tab keeps its own keys, and one that was clicked keeps none.
    await page.focus("#iterations");
    await page.keyboard.press("Tab");
    await page.keyboard.press("ArrowDown");
    await page.waitForSelector("#method.overriding");
    await page.click("#method");
    await page.keyboard.press("Escape");
    await page.keyboard.press(" ");
    await page.waitForSelector("#play.playing");
  }));
