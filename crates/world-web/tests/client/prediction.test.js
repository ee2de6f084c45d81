import assert from "node:assert/strict";
import { test } from "node:test";

import { fixed, poseOf } from "../../client/index.js";
import { GAMES, startGame } from "../support/games.js";

const RIGHT = { x: fixed.ONE, y: 0 };
/** How far a walker goes between two timer ticks. */
const STRIDE = 5 * 0.008;

/** What has been counted, from now on. */
function counting({ client, simulation }) {
  const read = () => ({ ...client.stats, lateAtHost: simulation.stats.late_inputs });
  const before = read();
  return (name) => read()[name] - before[name];
}

/** The longest way that the avatar is drawn to go in one frame, from now on. */
function watchStrides({ peer, client }) {
  const seen = { longest: 0 };
  let before = client.shown().avatar;
  peer.onFrame = () => {
    const now = client.shown().avatar;
    seen.longest = Math.max(seen.longest, Math.hypot(now.x - before.x, now.y - before.y));
    before = now;
  };
  return seen;
}

for (const game of Object.keys(GAMES)) {
  for (const [roundTripMs, snapshot_rate_hz] of [
    [0, 20],
    [50, 20],
    [100, 20],
    [200, 20],
    [100, 15],
  ]) {
    const link = `${roundTripMs} ms, ${snapshot_rate_hz} snapshots a second`;
    test(`${game} at ${link}: a minute has no correction and no late input`, async (t) => {
      const run = await startGame(
        t,
        game,
        { roundTripMs, jitterMs: roundTripMs / 10 },
        { snapshot_rate_hz },
      );
      await run.play();
      const [count, avatar] = [counting(run), run.client.view.avatar];
      await run.simulation.run(60_000);

      assert.deepEqual(run.client.shown().avatar.entity, avatar.entity);
      assert.notDeepEqual(run.client.view.avatar.values.transform, avatar.values.transform);
      assert.deepEqual(["corrections", "lateInputs", "lateAtHost"].map(count), [0, 0, 0]);
      assert.ok(Math.abs(count("inputs") - 30 * 60) <= 3, `${count("inputs")} inputs`);
      assert.ok(Math.abs(count("snapshots") - snapshot_rate_hz * 60) <= 1);
      assert.ok(run.client.stats.marginUs < 50_000, "input is not sent needlessly early");
    });
  }
}

for (const [game, input, value] of [
  ["walk", "stick", RIGHT],
  ["arena", "steer", { turn: "left" }],
]) {
  for (const roundTripMs of [0, 100, 200]) {
    test(`${game} at ${roundTripMs} ms: a late input gives one smoothed correction`, async (t) => {
      const run = await startGame(t, game, { roundTripMs });
      await run.simulation.run(3000);
      const [count, strides] = [counting(run), watchStrides(run)];
      run.peer.up.blockedUntilMs = run.simulation.nowMs + roundTripMs / 2 + 100;
      run.client.hold(input, value);
      await run.simulation.run(1000);
      assert.equal(count("corrections"), 1);
      assert.ok(count("lateAtHost") > 0 && count("lateInputs") > 0);
      assert.ok(strides.longest < 2 * STRIDE, `it jumped by ${strides.longest}`);

      await run.play();
      await run.simulation.run(5000);
      assert.equal(count("corrections"), 1);
    });
  }
}

test("a host that rewinds needs no correction for a late input", async (t) => {
  const run = await startGame(t, "walk", { roundTripMs: 100 }, { late_input: "rewind" });
  await run.simulation.run(3000);
  run.peer.up.blockedUntilMs = run.simulation.nowMs + 130;
  run.client.hold("stick", RIGHT);
  await run.simulation.run(1000);
  assert.ok(run.simulation.stats.rewinds > 0);
  assert.equal(run.client.stats.corrections, 0);
});

test("a large correction is shown at once", async (t) => {
  const settings = {
    walk: { speed: { fixed: fixed.of(50) }, field_size: { fixed: fixed.of(9000) } },
  };
  const run = await startGame(t, "walk", { roundTripMs: 100 }, { settings });
  await run.simulation.run(3000);
  const strides = watchStrides(run);
  run.peer.up.blockedUntilMs = run.simulation.nowMs + 200;
  run.client.hold("stick", RIGHT);
  await run.simulation.run(1000);
  assert.ok(strides.longest > 4, `the longest stride was ${strides.longest}`);
});

test("the lead follows a link that gets slower, and faster again", async (t) => {
  const run = await startGame(t, "walk");
  await run.play();
  for (const [roundTripMs, settlingMs] of [
    [300, 2000],
    [0, 8000],
  ]) {
    run.peer.roundTripMs = roundTripMs;
    await run.simulation.run(settlingMs);
    const count = counting(run);
    await run.simulation.run(3000);
    assert.deepEqual(["corrections", "lateAtHost"].map(count), [0, 0]);
    assert.ok(run.client.stats.marginUs < 30_000, `a margin of ${run.client.stats.marginUs} µs`);
    assert.ok(Math.abs(run.client.stats.roundTripMs - roundTripMs) < 20);
  }
});

test("a key moves the avatar within a tick or two, and without prediction after the round trip", async (t) => {
  const { simulation, client } = await startGame(t, "walk", { roundTripMs: 100 });
  const reactionMs = async () => {
    client.hold("stick", {});
    await simulation.run(1003);
    const [{ nowMs }, { x }] = [simulation, client.shown().avatar];
    client.hold("stick", RIGHT);
    await simulation.until(() => client.shown().avatar.x > x + 0.001);
    return simulation.nowMs - nowMs;
  };
  for (let trial = 0; trial < 4; trial++) assert.ok((await reactionMs()) <= 25);
  client.predictWith(null);
  assert.ok((await reactionMs()) >= 100);
});

test("a shot is shown at once, and flies where the host's does", async (t) => {
  const { simulation, client } = await startGame(t, "combat", { roundTripMs: 200 });
  await simulation.run(2000);
  const { x } = poseOf(client.view.avatar.values.transform);
  const sequence = client.command("fire", { weapon: "blaster", aim: x < 6 ? 0 : 0x8000 });
  await simulation.run(25);
  assert.equal(client.shown().predicted.states.at(-1).shots[0].sequence, sequence);
  assert.deepEqual(client.view.each("projectile"), []);

  await simulation.run(150);
  const [{ tick }, { states }] = [client.view, client.shown().predicted];
  const foreseen = [...states];
  await simulation.until(() => client.view.each("projectile").length > 0);
  const { transform, caused_by } = client.view.each("projectile")[0].values;
  assert.equal(caused_by, sequence);
  assert.deepEqual(transform.position, foreseen[client.view.tick - tick].shots[0].position);
  assert.equal(client.shown().predicted.states.at(-1).shots.length, 1);
});
