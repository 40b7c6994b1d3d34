// CHROMIUM names the browser (default: found on PATH), and SCREENSHOT a file for a picture of the example.

import assert from "node:assert/strict";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { build, preview } from "vite";
import { FIRST_HASH } from "./support.js";

/** Drawing in software on a busy machine is slow. In ms. */
const PATIENCE = 120_000;
const root = join(import.meta.dirname, "..");

const installed = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
const browser = await chromium.launch({
  executablePath:
    process.env.CHROMIUM ?? installed.find(existsSync) ?? assert.fail("install Chromium, or set CHROMIUM"),
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"],
});
after(() => browser.close());

/**
 * Serves a folder's files as they are, and opens one. The page may log no error.
 * @type {(context: import("node:test").TestContext, folder: string, path: string) => Promise<import("playwright-core").Page>}
 */
async function open(context, folder, path) {
  const server = await preview({
    build: { outDir: folder },
    preview: { host: "127.0.0.1", port: 0 },
    logLevel: "silent",
  });
  const page = await browser.newPage({ viewport: { width: 640, height: 400 } });
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  context.after(async () => {
    await page.close();
    await server.close();
    assert.deepEqual(errors, []);
  });
  page.setDefaultTimeout(PATIENCE);
  await page.goto(server.resolvedUrls?.local[0] + path);
  return page;
}

test("as plain modules in Chromium, the first program ends with the hash that it has in Rust", async (context) => {
  const page = await open(context, root, "test/first.html");
  assert.equal(await page.locator("output:not(:empty)").textContent(), FIRST_HASH);
});

test("bundled by Vite, the example draws its wall, and the ball knocks it down", async (context) => {
  const outDir = mkdtempSync(join(tmpdir(), "taut-web-"));
  context.after(() => rmSync(outDir, { recursive: true }));
  await build({ root: join(root, "example"), build: { outDir }, logLevel: "error" });
  const page = await open(context, outDir, "");
  await page.getByText(/\b([4-9]|10)\d of 102 are down/).waitFor();
  // A ray that meets the ground, and one that meets nothing.
  await page.mouse.click(20, 380);
  await page.mouse.click(20, 100);
  const picture = await page.screenshot({ path: process.env.SCREENSHOT });
  // A blank page packs into a few kilobytes.
  assert.ok(picture.length > 30_000, `its picture has ${picture.length} bytes`);
});
