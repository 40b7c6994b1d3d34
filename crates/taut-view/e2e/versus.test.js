import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { drawn, file, picture, reading, redArea, taut, visit } from "./harness.js";

/** @import { Page } from "playwright-core" */

/** A red bob swings on a joint, and a blue ball falls beside it. */
const SCENE = `version = 1
duration = 1
ground = true

[[body]]
name = "bob"
sphere = 0.4
position = [1, 0, 3]
color = "#ff0000"

[[body]]
name = "ball"
sphere = 0.3
position = [0, 2, 3]
color = "#3070d0"

[[joint]]
type = "ball"
child = "bob"
anchor = [0, 0, 3]
`;

/**
 * Compares the scene with some rows of its own log.
 * @param {(time: number, body: string) => boolean} keep
 * @param {string[]} flags For the first run.
 */
function versus(keep, ...flags) {
  const scene = file("swing.toml", SCENE);
  taut("run", scene, "--log", file("whole.csv"));
  const [header, ...rows] = readFileSync(file("whole.csv"), "utf8").trim().split("\n");
  const kept = rows.filter((row) => keep(Number.parseFloat(row), row.split(",")[1]));
  const log = file("other.csv", [header, ...kept].join("\n"));
  const { stderr } = taut("run", scene, "--replay", file("both.html"), "--versus", log, ...flags);
  return { stderr, address: `${pathToFileURL(file("both.html"))}#t=0` };
}

/** What the page shows of the bob in one run at a time. @type {(page: Page, run: number, time: number) => Promise<Record<string, string | boolean | null>>} */
async function shown(page, run, time) {
  await page.locator("#scrub").fill(String(time));
  // A selected body loses its colour.
  await page.fill("#search", "");
  const drawsBob = (await redArea(page, run)).count > 0;
  await page.fill("#search", "bob");
  await drawn(page);
  /** @param {string} title */
  const plotted = (title) => page.locator(`.plot:has-text('${title}') b`).nth(run).textContent();
  return {
    notice: await page.locator(".notice").nth(run).textContent(),
    energy: await plotted("Energy"),
    jointError: await plotted("joint error"),
    hasState: (await page.locator("#inspector dl").nth(run).textContent())?.includes("Position") ?? false,
    drawsBob,
  };
}

const BLANK = { energy: "–", jointError: "–", hasState: false, drawsBob: false };
const UNKNOWN = { notice: "", energy: "unknown", jointError: "unknown", hasState: false, drawsBob: false };

test("a whole log gets no warning", () => {
  const { stderr, address } = versus(() => true);
  assert.doesNotMatch(stderr, /warning/);
  return visit(address, async (page) => {
    const { notice, hasState, drawsBob } = await shown(page, 1, 1);
    assert.deepEqual([notice, hasState, drawsBob], ["", true, true]);
    assert.equal(await page.locator(".panel header p").count(), 0);
  });
});

test("a short log is blank outside its times, and the playhead passes its ends", () => {
  const { stderr, address } = versus((time) => time > 0.24 && time < 0.51);
  assert.match(stderr, /warning: .*other\.csv: the log covers 0\.25 to 0\.5 s and the run 0 to 1 s/);
  return visit(address, async (page) => {
    assert.match((await page.textContent(".panel header p")) ?? "", /covers 0\.25 to 0\.5 s/);
    assert.deepEqual(await shown(page, 1, 0), { ...BLANK, notice: "No data: this run starts at 0.25 s." });
    assert.deepEqual(await shown(page, 1, 0.8), { ...BLANK, notice: "No data: this run ends at 0.5 s." });
    assert.equal((await shown(page, 1, 0.5)).drawsBob, true);
    await page.click("#forward");
    await drawn(page);
    assert.equal(await page.textContent("#clock"), "0.517 s");
  });
});

test("the run is blank where a longer log goes on", () => {
  const { stderr, address } = versus(() => true, "--duration", "0.5");
  assert.match(stderr, /the log covers 0 to 1 s and the run 0 to 0\.5 s/);
  return visit(address, async (page) => {
    assert.deepEqual(await shown(page, 0, 0.8), { ...BLANK, notice: "No data: this run ends at 0.5 s." });
  });
});

test("a body that the log lacks has no picture, state, energy or joint error", () => {
  const { stderr, address } = versus((_, body) => body !== "bob");
  assert.match(stderr, /warning: .*no rows for `bob`/);
  return visit(address, async (page) => {
    assert.match((await page.textContent(".panel header p")) ?? "", /no rows for `bob`/);
    assert.deepEqual(await shown(page, 1, 0.5), UNKNOWN);
    assert.equal((await shown(page, 0, 0.5)).drawsBob, true);
  });
});

test("a body whose rows stop is unknown from then on", () => {
  const { stderr, address } = versus((time, body) => body !== "bob" || time < 0.49);
  assert.match(stderr, /warning: .*lacks some rows for `bob`, first at 0\.5 s/);
  return visit(address, async (page) => {
    assert.equal((await shown(page, 1, 0.25)).hasState, true);
    assert.deepEqual(await shown(page, 1, 0.75), UNKNOWN);
  });
});

test("between two of its rows a body waits in white", () => {
  const { address } = versus((time, body) => body !== "bob" || time < 0.2 || (time > 0.4 && time < 0.6));
  return visit(address, async (page) => {
    /** Whether selecting the bob changes the picture. */
    const isDrawn = async () => {
      const selected = await picture(page, 1);
      await page.fill("#search", "");
      return selected !== (await picture(page, 1));
    };
    assert.deepEqual(await shown(page, 1, 0.3), UNKNOWN);
    assert.equal(await isDrawn(), true);
    assert.deepEqual(await shown(page, 1, 0.8), UNKNOWN);
    assert.equal(await isDrawn(), false);
  });
});

test("a coarse log's state comes with its own time", () =>
  visit(versus((time) => Math.round(60 * time) % 15 === 0).address, async (page) => {
    await page.fill("#search", "ball");
    await page.locator("#scrub").fill("0.4");
    assert.deepEqual(await reading(page, "Time"), [0.4, 0.5]);
    const height = (await reading(page, "Position"))[5];
    assert.ok(Math.abs(height - (3 - 9.81 / 8)) < 2e-3, `${height}`);
  }));
