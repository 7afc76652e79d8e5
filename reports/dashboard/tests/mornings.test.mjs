// What the person on duty would do, on the sites of mornings.mjs.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, renameSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { settle } from "./browser.mjs";
import { browserOn, shows } from "./checks.mjs";
import { lastStart, makeSites, step } from "./mornings.mjs";

makeSites();
const addressOf = (site) => pathToFileURL(`${site}/index.html`).href;
const browse = await browserOn(addressOf("site"));
const hour = 3_600_000;
const views = ["changes", "lanes", "features", "heatmap", "cases", "rules", "stability"];
const caseAt = (id, lane) => `#/case?${new URLSearchParams({ id, lane })}`;
const regressed = "sdpa:head_dim=8,kv_len=129,q_len=15";

async function visit(page, site, hash) {
  await page.goto(addressOf(site) + hash);
  await settle(page);
}

async function copied(page, button) {
  await button.click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

browse("a lane's first run stands apart from a regression, and after it", "", async (page) => {
  await shows(page, ".totals", /30 Regressions/, /68 Failing on a first run/);
  const regressions = await shows(page, "main section >> nth=0", /^Regressions/, /last key ignored/);
  assert.doesNotMatch(regressions, /newcomer/);
  assert.doesNotMatch(await shows(page, "section[aria-label='Failing on a first run']", /newcomer/), /tiled/);
  for (const view of views) {
    await visit(page, "site", `#/${view}`);
    assert.doesNotMatch(await shows(page, "body"), /new failure/i);
  }
});

browse("lost coverage shows until it returns or is accepted", "#/lanes", async (page) => {
  const losses = [/Since 2026-03-03: .*no longer takes dtype f64/, /Since 2026-03-03: It no longer compares 2 cases/];
  await shows(page, ".tile.reduced", ...losses);
  await page.locator(".tile.reduced").getByRole("link", { name: "What it covers" }).click();
  await shows(page, "section[aria-label='Lost coverage']", ...losses, /--accept-losses shrinking.seeded=2026-03-03/);
  await visit(page, "site", "#/changes");
  await shows(page, ".news", ...losses);
  for (const site of ["accepted", "returned"]) {
    await visit(page, site, "#/lanes?q=shrinking");
    assert.doesNotMatch(await shows(page, ".tile.ok", /passed/), /Since/);
  }
});

browse(
  "a missed night is named within hours, on a page that stays open too",
  "",
  async (page) => {
    assert.equal(await page.locator(".warning").count(), 0);
    await page.clock.fastForward(2 * hour);
    await shows(page, ".warning", /A run is missing: the newest here is 27 h old/);
  },
  { now: lastStart + 25 * hour },
);

browse("a search of the changes sees every case, and counts only what fits", "", async (page) => {
  await page.getByLabel("Search").fill(regressed);
  await shows(page, ".totals", /1 Regressions/, /1 Failing on a first run/);
  assert.equal(await shows(page, "article.new a.id"), regressed);
  await shows(page, "article.new .command", new RegExp(`repro ${regressed} `));
  await page.getByLabel("Search").fill("ignored kv_len=65 q_len > 10");
  await shows(page, ".totals", /5 Regressions/, /0 Failing on a first run/);
  await page.getByLabel("Search").fill("nothing-like-it");
  await shows(page, "main", /No change fits/);
});

browse("cases are found by values that their ids leave out", "#/cases?lane=tiled/seeded", async (page) => {
  const counts = {
    "dtype=f32": 64,
    "DTYPE == f64": 3,
    "q_len=1": 4,
    "mask_pattern=random": 1,
    "kv_len>=300,batch=1": 2,
  };
  for (const [search, count] of Object.entries(counts)) {
    await page.getByLabel("Search").fill(search);
    await shows(page, "main", new RegExp(`\\D${count} results? of the latest`));
  }
});

browse("a heat map keeps apart the cases that do not use a parameter", "", async (page) => {
  await visit(page, "site", "#/heatmap?lane=tiled/seeded&x=mask_pattern&y=dtype");
  await shows(page, "svg rect title", /random, dtype f32: 1 passed/, /\(unused\), dtype f32: 30 failed, 32 passed/);
});

browse("a case's chart has the failure over its own date", caseAt(regressed, "tiled/seeded"), async (page) => {
  const middleOf = async (locator) => {
    const { x, width } = await locator.boundingBox();
    return x + width / 2;
  };
  await shows(page, ".chart", /began to fail on 2026-03-05/);
  const mark = await middleOf(page.locator(".chart text", { hasText: "✕" }));
  const tick = await middleOf(page.locator("[aria-label='x-axis tick label'] text", { hasText: "2026-03-05" }));
  assert.ok(Math.abs(mark - tick) < 2, `${mark} and ${tick}`);
});

browse("Back returns to the same list, filter and position", "#/cases", async (page) => {
  const leaveAndReturn = async (link, goBack) => {
    await link.scrollIntoViewIfNeeded();
    const place = () => page.evaluate(() => [location.hash, scrollY, document.querySelectorAll("[open]").length]);
    const before = await place();
    assert.ok(before[1] > 0);
    await link.click();
    await shows(page, "h1", /One case/);
    await page.locator("section[aria-label='On every lane'] a").last().click();
    await page.locator("section[aria-label='On every lane'] tr:last-child a[aria-current=true]").waitFor();
    await goBack();
    await page.waitForURL((address) => address.hash === before[0]);
    await settle(page);
    await settle(page);
    assert.deepEqual(await place(), before);
  };
  await page.getByLabel("Search").fill("dtype=f32");
  await leaveAndReturn(page.locator("a.id").nth(70), () => page.goBack());
  await page.getByRole("link", { name: "Changes" }).click();
  await page.locator("article.new summary").click();
  await leaveAndReturn(page.locator("article.new a.id").last(), () => page.getByText("← Back").click());
  await page.goto("about:blank");
  await visit(page, "site", caseAt(regressed, ""));
  await page.getByText("← Back").click();
  await shows(page, "h1", /What changed/);
});

browse(
  "every view fits a narrow window, and the lanes become a list",
  "#/lanes",
  async (page) => {
    for (const tile of await page.locator(".tile").all()) {
      const { x, width } = await tile.boundingBox();
      assert.ok(width > 300 && x + width <= 380, `${x} and ${width}`);
    }
    for (const hash of [...views.map((view) => `#/${view}`), "#/lane?lane=shrinking/seeded", caseAt(step, "")]) {
      await visit(page, "site", hash);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), hash);
    }
  },
  { viewport: { width: 380, height: 700 } },
);

browse("a lane without results says why, and what to do", "", async (page) => {
  await page.locator(".news").getByRole("link", { name: "promised" }).click();
  await shows(page, "main", /no report has it/, /Check that its job ran/);
  for (const tab of ["Cases", "Heat map", "Features", "Changes"]) {
    await page.getByRole("link", { name: tab, exact: true }).click();
    await shows(page, "main", /Check that its job ran/);
  }
  await visit(page, "site", "#/lanes?q=broken");
  await page.getByRole("link", { name: "Why, and what to do" }).click();
  await shows(page, "main", /could not start/, /exited with status 1/, /attest run smoke --backend broken=exec:false/);
});

browse("a case's page has all its parameters, and a command for another checkout", caseAt(step, ""), async (page) => {
  await shows(page, "section[aria-label=Parameters]", /q_heads=2/, /batch=3/, /pool=separate/);
  const command = await copied(page, page.locator(".command button"));
  assert.doesNotMatch(command, /[ :']\//);
  cpSync("checkout", "fresh", { recursive: true });
  renameSync("checkout", "gone");
  const rerun = spawnSync("sh", ["-c", command], { cwd: "fresh", encoding: "utf8" });
  renameSync("gone", "checkout");
  assert.match(rerun.stdout, /NaN or infinite/, rerun.stderr);
  assert.equal(rerun.status, 1);
});

browse("a serving failure has a picture with its wrong rows", caseAt(step, ""), async (page) => {
  await shows(page, ".step tbody tr >> nth=1", /5 rows ✕ wrong: 0-4/, /21 keys on 2 pages, 11 slots unused/);
  assert.equal(await page.locator(".bar .wrong").count(), 1);
  assert.equal(await page.locator(".bar .page").count(), 7);
});

browse(
  "a lane's page has its domain, conventions, coverage and refusals",
  "#/lane?lane=shrinking/seeded",
  async (page) => {
    await shows(page, "section[aria-label=Domain]", /takes: f32/, /dtypef32.*f64/);
    await shows(page, "section[aria-label=Conventions]", /empty_rowszero/);
    await shows(page, "section[aria-label^=Coverage]", /masks: ✓ 2 of 2 pass/, /sinks: ∅ no case/);
    await shows(page, "section[aria-label=Refusals]", /2too many keys/);
  },
);

browse("features stand against lanes, and can be published", "#/features", async (page) => {
  const tails = "tr:has(th:text-is('tile tails'))";
  await shows(page, tails, /30 of 31 fail/, /30 of 31 pass/);
  const table = await copied(page, page.getByRole("button", { name: "Copy as Markdown" }));
  assert.match(table, /^\| feature \| newcomer.other \|.*\n\|(---\|){5}\n/);
  assert.match(table, /\| tile tails \| ✕ 31 of 31 fail \|/);
  await page.locator(tails).getByRole("link", { name: "30 of 31 fail" }).click();
  await shows(page, "main", /31 results of the latest runs/);
});

browse("every view says why it is empty", "", async (page) => {
  const reasons = {
    changes: /No case failed/,
    "lanes?status=failing": /No lane fits/,
    "lane?lane=none": /There is no lane/,
    features: /No lane has run attest's cases/,
    heatmap: /No parameter varies/,
    "cases?q=dtype=f32": /No result fits/,
    "case?id=sdpa": /No lane's last two runs have/,
    rules: /No rule/i,
    stability: /None/,
  };
  for (const [view, reason] of Object.entries(reasons)) {
    await visit(page, "empty", `#/${view}`);
    await shows(page, "main", reason);
  }
});
