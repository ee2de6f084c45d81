import { HeldInput } from "./inputs.js";
import { Interpolation } from "./interpolation.js";
import { Lead } from "./lead.js";
import { Prediction } from "./prediction.js";
import { View } from "./view.js";
import { applyDelta } from "./wire/delta.js";

/** @import { Options, Stats } from "./client.js" */
/** @import { Commands } from "./inputs.js" */
/** @import { Placed } from "./interpolation.js" */
/** @import { Predicted, Predictor } from "./prediction.js" */
/** @import { ClientMessage, Pong, ReplayStatus, Snapshot, Welcome } from "./wire/messages.js" */
/**
 * What to draw.
 * @typedef {object} Shown
 * @property {number} tick The tick, and its fraction, at which the others are shown.
 * @property {Placed[]} entities All that have a place, the avatar too.
 * @property {Placed | undefined} avatar
 * @property {Predicted<any> | null} predicted
 */
/**
 * What a session shares with its client.
 * @typedef {object} Context
 * @property {Options} options
 * @property {Stats} stats
 * @property {Commands} commands
 * @property {(message: ClientMessage) => void} send
 */

/** Pings that may be on their way. The pong to an older one is passed over. */
const PINGS_MAX = 16;
/** The first pings go this far apart, since one says nothing of jitter. */
const FIRST_PINGS = { count: 5, intervalMs: 50 };

/** What lasts from one welcome to the next: the view, the clocks and the held input. */
export class Session {
  #context;
  /** @type {number | null} The newest snapshot that arrived, whether or not it could be applied. */
  #receivedTick = null;
  #awaitsWhole = false;
  #owesAck = false;
  /** @type {Map<number, number>} When each ping left. */
  #pings = new Map();
  #pingId = 0;
  #pingAtMs = 0;
  #quickPings = FIRST_PINGS.count;
  #lead;
  /** The newest tick whose input has been settled, and the tick of the next regular input. */
  #inputTicks = { settled: 0, due: 0 };
  /** @type {Interpolation | null} */
  #interpolation = null;
  /** @type {Predictor<any> | null} */
  #predictor = null;
  /** @type {Prediction | null} */
  #prediction = null;
  /** @type {View | null} */
  view = null;
  /** @type {ReplayStatus | null} */
  replay = null;

  /**
   * @param {Welcome} welcome
   * @param {Context} context
   */
  constructor(welcome, context) {
    this.welcome = welcome;
    this.eventsSeen = welcome.next_event;
    this.held = new HeldInput(welcome.schema);
    this.#context = context;
    this.#lead = new Lead(welcome.tick_rate_hz, context.options.marginMs);
  }

  /** @param {Predictor<any> | null} predictor */
  predictWith(predictor) {
    const { tick_rate_hz } = this.welcome;
    this.#predictor = predictor;
    this.#prediction =
      predictor && new Prediction(predictor, tick_rate_hz, this.held, this.#context.commands);
  }

  /** Starts time afresh. The snapshots that have piled up are passed over, never played back. */
  resync() {
    this.#lead = new Lead(this.welcome.tick_rate_hz, this.#context.options.marginMs);
    this.#pings.clear();
    [this.#pingAtMs, this.#quickPings] = [0, FIRST_PINGS.count];
    this.#inputTicks = { settled: 0, due: 0 };
    this.predictWith(this.#predictor);
    this.#askForWhole();
  }

  /** Lets go of everything held, and has the host do so at once. */
  release() {
    this.held.release();
    this.predictWith(this.#predictor);
    if (this.welcome.player && this.held.hasChanged) this.#sendInput(null);
  }

  /** @param {number} number */
  sawEvent(number) {
    this.eventsSeen = number + 1;
    this.#owesAck = true;
  }

  /**
   * @param {Snapshot} snapshot
   * @param {number} nowMs
   */
  handleSnapshot({ tick, base, heldSequence, marginUs, commandSequence, delta }, nowMs) {
    const { stats, commands } = this.#context;
    [this.#receivedTick, this.#owesAck] = [tick, true];
    if (base !== null && (this.#awaitsWhole || base !== this.view?.tick))
      return this.#askForWhole();

    const earlier = base === null ? [] : (this.view?.entities ?? []);
    const view = new View(tick, applyDelta(this.welcome.schema.components, earlier, delta));
    const goesOn = base !== null && base < tick;
    if (!goesOn || !this.#interpolation) this.#interpolation = new Interpolation(this.welcome);
    this.#interpolation.push(view, nowMs);
    [this.view, this.#awaitsWhole] = [view, false];
    stats.snapshots++;

    if (marginUs !== null) {
      this.#lead.report(marginUs, tick);
      stats.marginUs = marginUs;
      if (marginUs < 0) stats.lateInputs++;
    }
    this.held.acknowledge(heldSequence);
    commands.acknowledge(commandSequence);
    if (this.#prediction?.reconcile(view)) stats.corrections++;
  }

  /**
   * @param {Pong} pong
   * @param {number} nowMs
   */
  handlePong(pong, nowMs) {
    const [sentAtMs, { stats }] = [this.#pings.get(pong.id), this.#context];
    if (sentAtMs === undefined) return;
    this.#lead.pong(pong, sentAtMs);
    const sampleMs = Math.max(0, nowMs - sentAtMs - pong.waitedUs / 1000);
    stats.roundTripMs = ((stats.roundTripMs ?? sampleMs) + sampleMs) / 2;
  }

  /**
   * Sends what is due, and runs the prediction on.
   * @param {number} nowMs
   * @param {boolean} isHidden
   */
  handleTime(nowMs, isHidden) {
    const tick = this.#lead.tickAt(nowMs);
    if (tick !== null && this.welcome.player && !isHidden) {
      if (Math.ceil(tick) > this.#inputTicks.settled) this.#settle(Math.ceil(tick), nowMs);
      this.#prediction?.advance(tick);
    } else if (this.#owesAck) {
      this.#context.send({ type: "ack", acks: this.#takeAcks() });
    }
    if (nowMs >= this.#pingAtMs) this.#ping(nowMs);
  }

  /**
   * @param {number} nowMs
   * @returns {Shown | null}
   */
  shown(nowMs) {
    const [view, interpolation, { options }] = [this.view, this.#interpolation, this.#context];
    if (!view || !interpolation) return null;
    const smoothTick = this.replay
      ? interpolation.replayTick(nowMs)
      : interpolation.liveTick(nowMs);
    const tick = options.interpolate ? smoothTick : view.tick;
    const entities = interpolation.entitiesAt(tick, options.teleportDistance);

    const predicted = this.#prediction?.shown() ?? null;
    const place = entities.findIndex((one) => one.entity.index === view.avatar?.entity.index);
    if (!predicted || !view.avatar) return { tick, entities, avatar: entities[place], predicted };
    const avatar = {
      entity: view.avatar.entity,
      own: true,
      values: view.avatar.values,
      ...predicted.pose,
    };
    entities[place < 0 ? entities.length : place] = avatar;
    return { tick, entities, avatar, predicted };
  }

  /**
   * Decides the input for a tick. A change does not wait for its turn but borrows it, so a key
   * shows in the next frame while the rate stays the host's.
   * @param {number} target
   * @param {number} nowMs
   */
  #settle(target, nowMs) {
    const { schema, tick_rate_hz, input_rate_hz } = this.welcome;
    const [{ due }, interval] = [this.#inputTicks, tick_rate_hz / input_rate_hz];
    const sends = target >= due - (this.held.hasChanged ? interval : 0);
    this.#inputTicks = { settled: target, due: sends ? Math.max(due, target - 1) + interval : due };
    if (sends) {
      this.#sendInput(target);
      this.#lead.sent(target, nowMs);
    }
    for (const command of this.#context.commands.waiting.filter((one) => one.target === null)) {
      const { sequence, name, seen, bytes } = Object.assign(command, { target });
      const kind = schema.commands.findIndex((declared) => declared.name === name);
      this.#context.send({ type: "command", sequence, target, kind, seen, bytes });
    }
  }

  /** @param {number | null} target */
  #sendInput(target) {
    const input = this.held.send(target ?? 0);
    this.#context.send({ type: "input", target, acks: this.#takeAcks(), ...input });
    this.#context.stats.inputs++;
  }

  #takeAcks() {
    this.#owesAck = false;
    return { snapshotTick: this.#receivedTick, eventsSeen: this.eventsSeen };
  }

  /** @param {number} nowMs */
  #ping(nowMs) {
    const id = ++this.#pingId;
    this.#pings.set(id, nowMs).delete(id - PINGS_MAX);
    this.#context.send({ type: "ping", id });
    const isQuick = --this.#quickPings > 0;
    this.#pingAtMs =
      nowMs + (isQuick ? FIRST_PINGS.intervalMs : this.#context.options.pingIntervalMs);
  }

  #askForWhole() {
    if (!this.#awaitsWhole) this.#context.send({ type: "resync" });
    this.#awaitsWhole = true;
  }
}
