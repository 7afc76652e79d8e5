// Makes five nights of simulated lanes in a checkout, and the sites that mornings.test.mjs reads. Only the dates are
// made up. It runs in the folder of tests/e2e/dashboard_test.cpp.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

export const lastStart = Date.parse("2026-03-05T23:30:00Z");
export const step = "sdpa:causal=bottom_right,dtype=bf16,head_dim=128,page_size=16,seqs=1/32+5/21+3/48,unused=nan";

const cases = `version: 1
move: true
matrices:
  - {name: edges, defaults: {head_dim: 8}, axes: {q_len: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15], kv_len: [63, 64, 65, 129]}}
  - {name: masks, axes: {mask: [bool], mask_pattern: [random, rows]}}
  - {name: wide, axes: {dtype: [f64], seed: [1, 2, 3]}}
  - {name: long, axes: {kv_len: [300, 400]}}
`;

function attest(line, env = {}) {
  const ran = spawnSync("sh", ["-c", `attest ${line}`], { cwd: "checkout/kernels", env: { ...process.env, ...env } });
  assert.notEqual(ran.status, 2, `${ran.stdout}${ran.stderr}`);
}

function runNight(night, name, line, env = {}) {
  const out = resolve(`nights/${night}-${name}`);
  attest(`${line} --out '${out}'`, { NIGHT: String(night + 3), ...env });
  const report = JSON.parse(readFileSync(`${out}/report.json`, "utf8"));
  report.run.started = new Date(lastStart - (5 - night) * 86_400_000).toISOString();
  report.run.program = "/build/machine/bin/attest";
  writeFileSync(`${out}/report.json`, JSON.stringify(report));
}

export function makeSites() {
  mkdirSync("checkout/.git", { recursive: true });
  for (const file of ["nightly_worker.py", "numpy_kernel.py", "serving.py"]) cpSync(file, `checkout/kernels/${file}`);
  writeFileSync("checkout/kernels/c.yaml", cases);
  writeFileSync("tests.xml", '<testsuite name="s"><testcase classname="t" name="ok"/></testsuite>');
  const lane = (name, mode) => `run c.yaml --jobs 1 --backend '${name}=exec:python3 nightly_worker.py ${mode}'`;
  for (let night = 1; night <= 5; night += 1) {
    runNight(night, "tiled", lane("tiled", "tile_edge"));
    runNight(night, "shrinking", lane("shrinking", "shrinking"));
  }
  runNight(5, "newcomer", lane("newcomer", "wrong"), { ARCH: "other" });
  const python = spawnSync("sh", ["-c", "command -v python3"], { encoding: "utf8" }).stdout.trim();
  const kernel = `paged=python:${resolve("checkout/kernels/serving.py")}:multiplies_the_tail`;
  runNight(5, "paged", `run ${step} --backend '${kernel}' --python '${python}'`);
  runNight(5, "broken", "run c.yaml --backend broken=exec:false");
  attest("ingest ../../tests.xml --out ../../ingested");

  const site = (name, line) => attest(`dashboard ${line} --expectations none --out ../../${name}`);
  site("site", "../../nights --expect-lane promised/gfx000");
  site("accepted", "../../nights --accept-losses shrinking/seeded=2026-03-03");
  runNight(6, "shrinking", lane("shrinking", "tile_edge"), { NIGHT: "1" });
  site("returned", "../../nights/*-shrinking");
  site("empty", "../../ingested");
}
