// Runs the `taut` command and a headless Chromium for the tests.
//
// TAUT names the command (default: the workspace's debug build) and CHROMIUM the browser (default: found on PATH).

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** @import { TestContext } from "node:test" */
/** @import { Browser, Page } from "playwright-core" */

const TAUT = process.env.TAUT ?? fileURLToPath(new URL("../../../target/debug/taut", import.meta.url));
/** Drawing in software on a busy machine is slow. In ms. */
const PATIENCE = 60_000;

const folder = mkdtempSync(join(tmpdir(), "taut view "));
/** By whether they have WebGL. @type {Map<boolean, Browser>} */
const browsers = new Map();
after(async () => {
  for (const browser of browsers.values()) await browser.close();
  rmSync(folder, { recursive: true });
});

/** The path of a scratch file, which is written if there is text for it. @type {(name: string, text?: string) => string} */
export function file(name, text) {
  if (text !== undefined) writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** Runs the command, which must succeed. @param {string[]} args */
export const taut = (...args) => exiting(0, ...args);

/** Runs the command, which must end with this status. @type {(expected: number, ...args: string[]) => { stdout: string, stderr: string }} */
export function exiting(expected, ...args) {
  const { status, stdout, stderr, error } = spawnSync(TAUT, args, { encoding: "utf8", maxBuffer: 1 << 26 });
  assert.equal(status, expected, stderr ?? error?.message);
  return { stdout, stderr };
}

/** Starts `taut view` for the length of a test, and gives its address. @type {(test: TestContext, ...args: string[]) => Promise<string>} */
export async function sandbox(test, ...args) {
  const server = spawn(TAUT, ["view", "--port", "0", "--no-open", ...args], { stdio: ["ignore", "pipe", "pipe"] });
  test.after(() => server.kill());
  let complaints = "";
  server.stderr.on("data", (text) => (complaints += text));
  const [address] = await Promise.race([once(createInterface(server.stdout), "line"), once(server, "close")]);
  assert.match(String(address), /^http:\/\/127\.0\.0\.1:\d+\/$/, complaints);
  return address;
}

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((f) => join(f, name)));
  return process.env.CHROMIUM ?? paths.find(existsSync) ?? assert.fail("install Chromium, or set CHROMIUM to its path");
}

/**
 * Opens a page and uses it. That must log no error and request nothing but the page and its polls.
 * @param {string} address
 * @param {(page: Page) => Promise<void>} use
 */
export async function visit(address, use, { webgl = true } = {}) {
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"];
  if (!webgl) args.push("--disable-3d-apis");
  const browser = browsers.get(webgl) ?? (await chromium.launch({ executablePath: findChromium(), args }));
  browsers.set(webgl, browser);
  const page = await browser.newPage({ viewport: { width: 800, height: 400 } });
  const allowed = [address.split("#")[0], `${address}poll`];
  /** @type {string[]} */
  const faults = [];
  page.setDefaultTimeout(PATIENCE);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (line) => (line.type() === "error" || /GL_INVALID|INVALID_/.test(line.text())) && faults.push(line.text()),
  );
  page.on(
    "request",
    (request) => /^data:/.test(request.url()) || allowed.includes(request.url()) || faults.push(request.url()),
  );
  try {
    await page.goto(address);
    await page.waitForSelector("body:is(.live, .replay):not(.loading)");
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** Waits until what was asked for has been drawn. @param {Page} page */
export const drawn = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** The picture of one run's scene. @param {Page} page */
export async function picture(page, run = 0) {
  await drawn(page);
  const clip = (await page.locator(".panel canvas").nth(run).boundingBox()) ?? undefined;
  return (await page.screenshot({ clip })).toString("base64");
}

/** The middle of what is red in a page with one run and no label. @param {Page} page */
export async function redSpot(page) {
  const { count, middle } = await redArea(page, 0);
  assert.ok(count > 0, "nothing red is in the picture");
  return middle;
}

/** The pixels of a run's picture that are plainly red. @type {(page: Page, run: number) => Promise<{ count: number, middle: [number, number] }>} */
export async function redArea(page, run) {
  return page.evaluate(
    async (png) => {
      const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
      await image.decode();
      const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
        new OffscreenCanvas(image.width, image.height).getContext("2d")
      );
      pen.drawImage(image, 0, 0);
      const { data } = pen.getImageData(0, 0, image.width, image.height);
      let [x, y, count] = [0, 0, 0];
      for (let i = 0; i < data.length / 4; i++) {
        if (data[4 * i] > data[4 * i + 1] + 80)
          [x, y, count] = [x + (i % image.width), y + Math.floor(i / image.width), count + 1];
      }
      return { count, middle: /** @type {[number, number]} */ ([x / count, y / count]) };
    },
    await picture(page, run),
  );
}

/** The numbers in a row of the inspector, for each run in turn. @type {(page: Page, label: string) => Promise<number[]>} */
export async function reading(page, label) {
  await drawn(page);
  return (await page.locator(`#inspector dt:has-text("${label}") + dd span`).allTextContents()).map(Number);
}

/** Waits for a condition. @type {(what: string, holds: () => Promise<boolean>) => Promise<void>} */
export async function until(what, holds) {
  for (const start = Date.now(); !(await holds()); await new Promise((done) => setTimeout(done, 50))) {
    assert.ok(Date.now() - start < PATIENCE, `timed out waiting until ${what}`);
  }
}
