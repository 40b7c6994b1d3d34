import assert from "node:assert/strict";
import { before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { drawn, exiting, file, reading, redArea, visit } from "./harness.js";

/** @import { Page } from "playwright-core" */

const links = Array.from(
  { length: 6 },
  (_, i) => `
[[body]]
name = "${i < 5 ? `link_${i}` : "load"}"
sphere = ${i < 5 ? 0.08 : 0.2}
position = [${0.5 * (i + 1)}, 0, 4]
mass = ${i < 5 ? 1 : 500}

[[joint]]
type = "ball"
${i > 0 ? `parent = "link_${i - 1}"` : ""}
child = "${i < 5 ? `link_${i}` : "load"}"
anchor = [${0.5 * i + 0.25}, 0, 4]
`,
);
const ADDRESS = `${pathToFileURL(file("report.html"))}#t=0`;

let printed = "";
before(() => {
  const scene = file("chain.toml", `version = 1\nduration = 1.5\n${links.join("")}`);
  printed = exiting(1, "doctor", scene, "--solver", "iterative", "--report", file("report.html")).stdout;
});

/** @param {string} text */
const words = (text) => text.trim().split(/\s+/);

/** @param {Page} page */
async function assertWholeReport(page) {
  assert.match(printed, /\nExperiments\n[^]*\nCure\n[^]*\nOr\n/);
  assert.deepEqual(words(await page.innerText("#report")), words(printed));
}

test("the doctor's page has the whole report, and no text covers a scene", () =>
  visit(ADDRESS, async (page) => {
    await assertWholeReport(page);
    for (const size of [
      { width: 1366, height: 768 },
      { width: 390, height: 800 },
    ]) {
      await page.setViewportSize(size);
      await drawn(page);
      const layout = await page.evaluate(() => {
        /** @param {string} selector */
        const boxes = (selector) => [...document.querySelectorAll(selector)].map((e) => e.getBoundingClientRect());
        /** @type {(a: DOMRect, b: DOMRect) => boolean} */
        const overlap = (a, b) =>
          Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
          Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
        const views = boxes(".panel canvas");
        const texts = boxes(".panel header, .notice, #report, aside, footer");
        return {
          covered: views.some((view) => texts.some((text) => overlap(view, text))),
          heights: views.map((view) => Math.round(view.height)),
          overflows: document.documentElement.scrollWidth > innerWidth,
        };
      });
      const [height] = layout.heights;
      assert.deepEqual(layout, { covered: false, heights: [height, height], overflows: false });
      assert.ok(height > 200, `the views are ${height} pixels high`);
      assert.ok((await redArea(page, 0)).count > 0, "the culprit shows");
    }
  }));

test("without WebGL it still has the report, the plots and the bodies' states", () =>
  visit(
    ADDRESS,
    async (page) => {
      await assertWholeReport(page);
      assert.match(await page.innerText(".notice"), /WebGL 2/);
      assert.match(await page.innerText(".plot:has-text('Energy') b"), /\d kJ/);
      await page.fill("#search", "load");
      assert.deepEqual(await reading(page, "Position"), [3, 0, 4, 3, 0, 4]);
      await page.locator("#scrub").fill("0.5");
      assert.ok((await reading(page, "Position"))[2] < 3.5);
    },
    { webgl: false },
  ));
