/**
 * A WebSocket class that delays both directions, keeping their order as TCP does.
 * @param {() => number} delayMs Asked for each message.
 */
export function laggedSocket(delayMs) {
  return class extends EventTarget {
    binaryType = "arraybuffer";
    #socket;
    #up = delayLine(delayMs);

    /** @param {string} url */
    constructor(url) {
      super();
      this.#socket = Object.assign(new WebSocket(url), { binaryType: this.binaryType });
      const down = delayLine(delayMs);
      for (const type of ["open", "message", "close"]) {
        this.#socket.addEventListener(type, (event) => {
          const { data } = /** @type {MessageEvent} */ (event);
          down(() => this.dispatchEvent(new MessageEvent(type, { data })));
        });
      }
    }

    /** @param {Uint8Array<ArrayBuffer>} bytes */
    send(bytes) {
      this.#up(() => this.#socket.readyState === WebSocket.OPEN && this.#socket.send(bytes));
    }

    close() {
      this.#up(() => this.#socket.close());
    }
  };
}

/**
 * @param {() => number} delayMs
 * @returns {(action: () => void) => void}
 */
function delayLine(delayMs) {
  /** @type {{action: () => void, isDue: boolean}[]} */
  const waiting = [];
  return (action) => {
    const entry = { action, isDue: false };
    const release = () => {
      entry.isDue = true;
      while (waiting[0]?.isDue) waiting.shift()?.action();
    };
    waiting.push(entry);
    // A hidden tab's timers are slowed to one a second, or even one a minute.
    const ms = document.hidden ? 0 : delayMs();
    if (ms > 0) setTimeout(release, ms);
    else release();
  };
}
