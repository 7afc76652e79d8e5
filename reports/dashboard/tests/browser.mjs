import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** Starts $CHROMIUM, or else the chromium on PATH. */
export function launch() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu"] });
}

/** Waits until the view of the address is on the screen with its data. */
export async function settle(page) {
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  await page.waitForFunction(() => document.querySelector("h1") && !document.querySelector(".loading"));
}
