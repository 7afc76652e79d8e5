// Prints how long each view of a site takes from navigation to its first painted frame, with nothing cached.
import { pathToFileURL } from "node:url";
import { launch, settle } from "./browser.mjs";

const address = pathToFileURL(`${process.argv[2]}/index.html`).href;
const browser = await launch();

async function open(view) {
  const page = await browser.newPage();
  await page.goto(address + view, { waitUntil: "commit" });
  await settle(page);
  await settle(page);
  const [milliseconds, someCase] = await page.evaluate(() => [performance.now(), document.querySelector("a.id")?.hash]);
  await page.close();
  return { milliseconds, someCase };
}

const { milliseconds: first, someCase } = await open("");
console.log(`dashboard: the first view, in a browser that has just started: ${(first / 1000).toFixed(2)} s`);
for (const view of ["#/changes", "#/lanes", "#/heatmap", "#/cases", someCase, "#/rules", "#/stability"]) {
  const times = [];
  for (let run = 0; run < 5; run += 1) times.push((await open(view)).milliseconds);
  console.log(
    `dashboard: ${view.split("?")[0]}: ${(times.toSorted((a, b) => a - b)[2] / 1000).toFixed(2)} s (median of 5)`,
  );
}
await browser.close();
