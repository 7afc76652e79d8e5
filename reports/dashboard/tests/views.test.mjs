// tests/e2e/dashboard_test.cpp makes the site, and runs these in its folder.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { pathToFileURL } from "node:url";
import { settle } from "./browser.mjs";
import { browserOn, shows } from "./checks.mjs";

const site = pathToFileURL("site/index.html").href;
const browse = await browserOn(site);

async function tabTo(page, selector) {
  for (let presses = 0; presses < 80; presses += 1) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((wanted) => document.activeElement.matches(wanted), selector)) return;
  }
  assert.fail(`Tab never reached ${selector}`);
}

browse("the keyboard goes from a regression to a command that reproduces it", "", async (page) => {
  await shows(
    page,
    "article.new >> nth=0",
    /last key ignored/,
    /18 results on 2 lanes/,
    /last passed on 2026-01-08 \(run n7\)/,
  );
  await tabTo(page, "article.new a.id");
  await page.keyboard.press("Enter");
  await shows(
    page,
    "main",
    /One case/,
    /untracked failure: mismatch/,
    /last key ignored/,
    /batch 0, head \d, row \d+, column \d/,
    /It first failed on 2026-01-09/,
  );
  assert.equal(await page.locator("svg title").count(), 8);
  await tabTo(page, ".command button");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Copied" }).waitFor();
  const command = await page.evaluate(() => navigator.clipboard.readText());
  assert.match(command, /^attest repro sdpa:\S*kv_len=65/);
  const rerun = spawnSync("sh", ["-c", command], { env: { ...process.env, NIGHT: "8" }, encoding: "utf8" });
  assert.equal(rerun.status, 1);
  assert.match(rerun.stdout, /diagnosis: last key ignored/);
  await page.goBack();
  await shows(page, "h1", /What changed/);
});

browse("changes tell regressions from old failures, and name lanes in trouble", "", async (page) => {
  await shows(page, "section[aria-label='Still failing']", /seed=4/, /failing since 2026-01-02/);
  assert.doesNotMatch(await shows(page, "section[aria-label='Regressions']"), /seed=4/);
  await shows(
    page,
    ".news",
    /stale\s+retired.*last run was on 2026-01-04/,
    /missing\s+broken.*is absent/,
    /missing\s+promised/,
  );
  await shows(page, ".warning", /A run is missing: the newest here is \d+ days old/);
});

browse("filters live in the address", "", async (page) => {
  await page.getByLabel("Lane", { exact: false }).and(page.locator("select")).selectOption("tiled/newer");
  await page.getByLabel("Search").pressSequentially("last key");
  assert.match(page.url(), /lane=tiled%2Fnewer&q=last\+key$/);
  await page.reload();
  await shows(page, "article", /^last key ignored 9 results on 1 lane/);
  assert.equal(await page.locator("article").count(), 1);
  assert.equal(await page.getByLabel("Search").inputValue(), "last key");
});

browse("lanes are by backend and arch, with unsupported apart from passes", "#/lanes", async (page) => {
  await shows(page, "thead", /gfx000.*newer.*older/);
  await shows(page, "tr:has(th:text-is('tiled')) .tile.failing >> nth=1", /9 failed/, /1 unsupported/, /17 passed/);
  await shows(page, ".tile.stale", /stale/);
  assert.equal(await page.locator(".tile.missing").count(), 2);
  await page.getByRole("link", { name: "1 unsupported" }).first().click();
  await shows(page, "main", /1 result of the latest runs/, /dtype=bf16/);
  await page.locator("a.id").click();
  await shows(page, "section[aria-label=Result]", /unsupported/, /no bf16/);
});

browse("a fault at a tile's edge is a stripe in the heat map", "#/heatmap?lane=tiled/newer", async (page) => {
  const failing = async () => {
    await settle(page);
    return (await page.locator("svg rect title").allTextContents())
      .filter((title) => title.includes("failed"))
      .map((title) => title.split(":")[0]);
  };
  const stripes = ["65", "129", "193"].flatMap((keys) =>
    ["1", "16", "64", "(all)"].map((rows) => `kv_len ${keys}, q_len ${rows}`),
  );
  assert.deepEqual((await failing()).filter((tile) => !tile.startsWith("kv_len (all)")).toSorted(), stripes.toSorted());
  assert.equal((await page.locator("svg text", { hasText: "✕" }).count()) >= stripes.length, true);
  await page.locator("select[name=xMod]").selectOption("64");
  assert.ok((await failing()).every((tile) => /^kv_len % 64 (1|\(all\)),/.test(tile)));
  await tabTo(page, ".heat");
  for (const key of ["ArrowRight", "ArrowRight", "ArrowDown"]) {
    await page.keyboard.press(key);
    await settle(page);
  }
  await page.reload();
  await shows(page, ".selection", /^kv_len % 64 1, q_len 1: 3 failed$/);
  assert.equal(await page.locator("a.id").count(), 3);
  await page.locator("select[name=x]").selectOption("dtype");
  await page.locator("svg rect", { hasText: "dtype bf16, q_len 16" }).click();
  await shows(page, ".selection", /1 unsupported/);
});

browse("rules show their issue, age, hidden cases and findings", "#/rules?show=all", async (page) => {
  await shows(page, "tr:has-text('was-fixed')", /Problem: stale/, /last failed on 2026-01-05/, /\d+ days/);
  await shows(page, "tr:has-text('comes-and-goes')", /Problem: flaky/, /failed in 2 of 8 runs/, /sometimes: true/);
  const links = await page.locator("a.issue").evaluateAll((all) => all.map((link) => link.href));
  assert.deepEqual(links.toSorted(), ["https://example.org/issues/1", "https://github.com/generated/data/issues/2"]);
  await shows(page, "span.issue", /javascript:alert\(3\)/);
  await page.locator("tr", { hasText: "marked-up" }).getByRole("link", { name: "1 result" }).click();
  await shows(page, "tbody", /sdpa:seed=1hostile.*known failure: error/);
});

browse("flaky, order-dependent and drifting cases are listed apart", "#/stability", async (page) => {
  assert.equal(await shows(page, "section[aria-label=Flaky] a.id"), "sdpa:seed=1");
  assert.equal(await shows(page, "section[aria-label^=Drifting] a.id"), "sdpa:seed=2");
  assert.equal(await shows(page, "section[aria-label=Order-dependent] a.id"), "sdpa:seed=4");
  await shows(page, "section[aria-label^=Drifting]", /from \d\d% to \d\d% of the bound/);
  await page.getByRole("link", { name: "sdpa:seed=4" }).click();
  await shows(page, ".command code", /^attest repro sdpa:seed=3 sdpa:seed=4 /);
});

browse("markup stays text in every view", "", async (page) => {
  const markup = /<img src=x onerror=alert\(1\)><\/script>/;
  const isInert = async () =>
    assert.equal(
      await page.locator("body :is(img, script, a:not([href^='#'], [href^='file:'], [href^='https:']))").count(),
      0,
    );
  await page.locator("a.id", { hasText: "onerror" }).click();
  await shows(page, ".subject", markup);
  assert.equal(await page.locator(".command").count(), 0);
  const expected = {
    "case?id=sdpa:seed=2&lane=hostile/seeded": "dl div:has-text('stderr')",
    rules: "tbody",
    "cases?lane=tests": "tbody",
    changes: "article h3",
    lanes: "header",
  };
  for (const [view, selector] of Object.entries(expected)) {
    await isInert();
    await page.goto(`${site}#/${view}`);
    await shows(page, selector, markup);
  }
  await page.goto(`${site}#/case?id=${encodeURIComponent("<img src=x onerror=alert(1)></script>")}`);
  await shows(page, "main code", markup);
  await isInert();
});

browse(
  "it follows the system's dark theme until the reader chooses",
  "",
  async (page) => {
    const ground = async () => {
      await settle(page);
      return page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    };
    assert.equal(await ground(), "rgb(20, 23, 28)");
    await page.getByLabel("Theme").selectOption("Light");
    assert.equal(await ground(), "rgb(255, 255, 255)");
  },
  { colorScheme: "dark" },
);

browse("it works under any path of a static host", "", async (page) => {
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
  const server = createServer(async (request, response) => {
    const file = request.url.replace("/team/nightly", "site");
    response.writeHead(200, { "content-type": types[extname(file)] }).end(await readFile(file));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  await page.goto(
    `http://127.0.0.1:${server.address().port}/team/nightly/index.html#/case?id=sdpa:seed=1&lane=unstable/seeded`,
  );
  await shows(
    page,
    "main",
    /It failed in 2 of 8 runs, with 4 flips: it is flaky/,
    /Its last failure: mismatch on 2026-01-07/,
  );
  server.close();
});
