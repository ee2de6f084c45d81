// @ts-check
/** Asks the host how it stands once a second, and plots what happened in between. */

import { Chart, element } from "./chart.js";

const INTERVAL_MS = 1000;
const TIMEOUT_MS = 3000;

/**
 * @typedef {"tick" | "ticks" | "tick_rate_hz" | "uptime_ms" | "entities" | "players" | "players_away"
 *   | "spectators" | "connections" | "overruns" | "catch_up_batches" | "capped_batches"
 *   | "late_inputs" | "refused_inputs" | "bytes_sent" | "bytes_received" | "queued_events"
 *   | "queue_full_events" | "messages_dropped" | "snapshots_withheld"} Count
 * @typedef {{name: string, compute_us: number, commit_us: number}} Phase
 * @typedef {Record<Count, number> & {game: string, overloaded: boolean, draining: boolean,
 *   phases: Phase[], closes: Record<string, number>}} Status
 * @typedef {{buckets: {up_to: number, count: number}[]}} Distribution
 * @typedef {"execution_us" | "start_lag_us" | "backlog_ticks"} Signal
 * @typedef {{status: Status, ticks: Record<Signal, Distribution>, isTicking: boolean}} Sample
 */

/** What happened between two samples. */
class Interval {
  /**
   * @param {Sample} before
   * @param {Sample} after
   */
  constructor(before, after) {
    this.before = before;
    this.after = after;
    this.now = after.status;
  }

  /** @param {Count} counter */
  perSecond(counter) {
    const { status } = this.before;
    return ((this.now[counter] - status[counter]) * 1000) / (this.now.uptime_ms - status.uptime_ms);
  }

  /**
   * @param {Signal} signal
   * @param {number} unit What its values are divided by.
   */
  percentiles(signal, unit) {
    const earlier = new Map(
      this.before.ticks[signal].buckets.map(({ up_to, count }) => [up_to, count]),
    );
    let total = 0;
    const running = this.after.ticks[signal].buckets.map(({ up_to, count }) => {
      total += count - (earlier.get(up_to) ?? 0);
      return { up_to, total };
    });
    /** @param {number} share */
    const at = (share) =>
      running.find((bucket) => bucket.total >= Math.max(1, share * total))?.up_to ?? 0;
    return { p50: at(0.5) / unit, p90: at(0.9) / unit, max: at(1) / unit };
  }

  phaseMsPerTick() {
    const { phases, ticks } = this.before.status;
    /** @param {Phase} phase */
    const ms = (phase) => (phase.compute_us + phase.commit_us) / 1000;
    const ticksRun = Math.max(1, this.now.ticks - ticks);
    return Object.fromEntries(
      this.now.phases.map((phase, index) => [
        phase.name,
        (ms(phase) - ms(phases[index])) / ticksRun,
      ]),
    );
  }
}

/** @type {{title: string, hasBudget?: true, read: (i: Interval) => import("./chart.js").Values}[]} */
const PLOTS = [
  { title: "Execution, ms", hasBudget: true, read: (i) => i.percentiles("execution_us", 1000) },
  { title: "Start lag, ms", hasBudget: true, read: (i) => i.percentiles("start_lag_us", 1000) },
  { title: "Backlog, ticks", read: (i) => i.percentiles("backlog_ticks", 1) },
  {
    title: "Batches in trouble, a second",
    read: (i) => ({
      overruns: i.perSecond("overruns"),
      "catch-up": i.perSecond("catch_up_batches"),
      capped: i.perSecond("capped_batches"),
    }),
  },
  {
    title: "Clients",
    read: ({ now }) => ({
      players: now.players,
      away: now.players_away,
      spectators: now.spectators,
      sockets: now.connections,
    }),
  },
  {
    title: "Traffic, kB a second",
    read: (i) => ({
      sent: i.perSecond("bytes_sent") / 1000,
      received: i.perSecond("bytes_received") / 1000,
    }),
  },
  { title: "Phases, ms a tick", read: (i) => i.phaseMsPerTick() },
  {
    title: "Queues",
    read: (i) => ({
      waiting: i.now.queued_events,
      "full/s": i.perSecond("queue_full_events"),
      "dropped/s": i.perSecond("messages_dropped"),
      "withheld/s": i.perSecond("snapshots_withheld"),
    }),
  },
  {
    title: "Inputs in trouble, a second",
    read: (i) => ({ late: i.perSecond("late_inputs"), refused: i.perSecond("refused_inputs") }),
  },
];

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @returns {Promise<Sample>} */
async function sample() {
  /** @param {string} path */
  const get = (path) => fetch(path, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  const [status, ticks, health] = await Promise.all(["status", "status/ticks", "healthz"].map(get));
  return { status: await status.json(), ticks: await ticks.json(), isTicking: health.ok };
}

/** @param {string | false} trouble */
function showState(trouble) {
  byId("state").textContent = trouble || "healthy";
  byId("state").classList.toggle("well", !trouble);
}

/** @param {Sample} sample */
function showHeadlines({ status, isTicking }) {
  showState(
    (!isTicking && "ticks have stopped") ||
      (status.overloaded && "overloaded") ||
      (status.draining && "draining"),
  );
  byId("game").textContent = status.game;
  byId("summary").textContent =
    `tick ${status.tick} at ${status.tick_rate_hz} Hz, ${status.entities} entities`;
  const closes = Object.entries(status.closes).sort(([, a], [, b]) => b - a);
  byId("closes").replaceChildren(
    ...closes.flatMap(([reason, n]) => [element("dt", reason), element("dd", `${n}`)]),
  );
}

const charts = PLOTS.map(({ title }) => new Chart(byId("charts"), title));
/** @type {Sample | undefined} */
let before;
for (;;) {
  const after = await sample().catch(() => undefined);
  if (after) showHeadlines(after);
  else showState("no answer");
  // Counters start again with the host, so an interval never spans a restart.
  if (before && after && after.status.uptime_ms > before.status.uptime_ms) {
    const interval = new Interval(before, after);
    const budgetMs = 1000 / after.status.tick_rate_hz;
    PLOTS.forEach(({ read, hasBudget }, index) =>
      charts[index].add(after.status.uptime_ms, read(interval), hasBudget && budgetMs),
    );
  }
  before = after;
  await new Promise((resolve) => setTimeout(resolve, INTERVAL_MS));
}
