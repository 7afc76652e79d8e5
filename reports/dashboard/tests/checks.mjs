import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, settle } from "./browser.mjs";

/** Gives a function that defines a test. Each also fails on an error, a dialog or a request that leaves the site. */
export async function browserOn(site) {
  const browser = await launch();
  after(() => browser.close());
  return (name, hash, body, { now, ...options } = {}) =>
    test(name, async () => {
      const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"], ...options });
      page.setDefaultTimeout(20_000);
      const faults = [];
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
      page.on(
        "request",
        (request) => /^(file:|data:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || faults.push(request.url()),
      );
      if (now !== undefined) await page.clock.install({ time: now });
      await page.goto(site + hash);
      await settle(page);
      await body(page);
      await page.close();
      assert.deepEqual(faults, []);
    });
}

export async function shows(page, selector, ...patterns) {
  await settle(page);
  const text = (await page.locator(selector).allTextContents()).join("\n");
  for (const pattern of patterns) assert.match(text, pattern);
  return text;
}
