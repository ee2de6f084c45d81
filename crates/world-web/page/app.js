import { Connection, poseOf } from "../client/index.js";
import { Controls } from "./controls.js";
import { byId, render } from "./dom.js";
import { presenterFor } from "./games/index.js";
import { announce, showBindings, showOverlay } from "./hud.js";
import { NetworkPanel } from "./network-panel.js";
import { ReplayBar } from "./replay-bar.js";
import { Sparks } from "./sparks.js";
import { Stage } from "./stage.js";

/** @import { Client, Notice, Options, Shown, Welcome } from "../client/index.js" */
/** @import { Presenter } from "./games/index.js" */

/** Holds the connection, and runs the frames of whichever game is at its other end. */
export class App {
  #stage = new Stage(byId("stage", HTMLCanvasElement));
  #minimap = new Stage(byId("minimap", HTMLCanvasElement));
  #sparks = new Sparks();
  #controls = new Controls(byId("stage"), byId("bindings"), () => this.#act());
  #network = new NetworkPanel(() => this.#applySwitches());
  #replayBar = new ReplayBar();
  #frameAtMs = 0;
  #isGeneric;
  #onNotice;
  /** @type {Presenter | null} */
  presenter = null;
  /** @type {Connection | null} */
  connection = null;
  /** @type {Shown | null} What the last frame drew. */
  shown = null;

  /**
   * @param {boolean} isGeneric Whether to draw even a built-in game as any other.
   * @param {(notice: Notice) => void} onNotice
   */
  constructor(isGeneric, onNotice) {
    this.#isGeneric = isGeneric;
    this.#onNotice = onNotice;
    requestAnimationFrame(this.#frame);
  }

  /** @param {Partial<Options>} options */
  connect(options) {
    const old = this.connection;
    this.connection = null;
    old?.leave();
    this.connection = new Connection(new URL(".", location.href), {
      ...options,
      WebSocket: this.#network.WebSocket,
      onNotice: (notice, client) =>
        client === this.connection?.client && this.#handle(notice, client),
    });
    render(byId("status"), undefined);
  }

  /**
   * @param {Notice} notice
   * @param {Client} client
   */
  #handle(notice, client) {
    if (notice.type === "joined") {
      this.#present(notice.welcome);
      if (notice.resumed) announce("You are back in your seat.");
    } else if (notice.type === "event" && client.view) {
      this.presenter?.onEvent?.(notice, client.view, this.shown);
    } else if (notice.type === "commandRefused") {
      announce(`Refused: ${notice.reason}`);
    } else if (notice.type === "eventsLost") {
      announce(`Events missed while you were away: ${notice.count}`);
    } else if (notice.type === "seatLost") {
      announce("Your seat was not kept, so you join afresh.");
    } else if (notice.type === "reconnecting") {
      render(byId("status"), `${notice.cause.detail} Reconnecting…`);
    }
    if (notice.type === "joined" || notice.type === "ended") render(byId("status"), undefined);
    this.#onNotice(notice);
  }

  /** @param {Welcome} welcome */
  async #present(welcome) {
    const { connection } = this;
    if (!connection) return;
    const tools = {
      stage: this.#stage,
      minimap: this.#minimap,
      controls: this.#controls,
      sparks: this.#sparks,
    };
    this.presenter = null;
    const presenter = await presenterFor({ ...tools, connection, welcome }, this.#isGeneric);
    if (welcome !== this.connection?.client.welcome) return;
    this.presenter = presenter;
    render(byId("blurb"), presenter.blurb);
    showBindings(welcome.player ? presenter.bindings : []);
    this.#applySwitches();
  }

  #applySwitches() {
    const client = this.connection?.client;
    if (!client) return;
    client.options.interpolate = this.#network.isOn("interpolation");
    const predicts = this.#network.isOn("prediction") && client.welcome?.player;
    client.predictWith((predicts && this.presenter?.predictor) || null);
  }

  #act() {
    const client = this.connection?.client;
    if (client?.isJoined && client.welcome?.player) this.presenter?.act(client, this.shown?.avatar);
  }

  /** @param {number} nowMs */
  #frame = (nowMs) => {
    requestAnimationFrame(this.#frame);
    const elapsedMs = nowMs - this.#frameAtMs;
    this.#frameAtMs = nowMs;
    if (!this.connection) return;
    this.#act();
    this.connection.update();

    const { client } = this.connection;
    const [shown, { view }] = [(this.shown = client.shown()), client];
    this.#network.show(client.stats, nowMs);
    this.#replayBar.show(client);
    if (!shown || !view || !this.presenter) return;

    byId("minimap").hidden = !this.presenter.drawMinimap || !view.record;
    this.#stage.clear();
    const frame = { shown, view, nowMs, elapsedMs };
    showOverlay(this.presenter.draw(frame));
    this.#sparks.draw(this.#stage);
    const truth = view.avatar?.values.transform;
    if (truth && this.#network.isOn("ghost")) {
      this.#stage.disc(poseOf(truth), 0.62, "#ffffff26");
      this.#stage.ring(poseOf(truth), 0.62, 0.07, "#ffffffd9");
    }
    this.#controls.draw(this.#stage);
    if (view.record) {
      this.#minimap.clear();
      this.presenter.drawMinimap?.(frame);
    }
  };
}
