// Keys for a game that the page knows only by its schema.

import { angle, fixed } from "../../client/index.js";

/** @import { Client, Shape, Welcome } from "../../client/index.js" */
/** @import { Controls } from "../controls.js" */
/** @import { Point } from "../geometry.js" */
/** @import { Binding } from "../hud.js" */
/** @typedef {{way: Point, aim: number, pointer: Point}} Intent What the player means, in the world. */

const BUTTONS = ["Space", "KeyE", "KeyQ", "KeyR", "KeyF", "KeyC"];
const COMMAND_KEYS_MAX = 9;

/** @type {(shape: Shape) => {name: string, shape: Shape}[]} */
const fieldsOf = (shape) => (typeof shape === "object" && "struct" in shape ? shape.struct : []);

/** @type {(shape: Shape) => string[]} */
const variantsOf = (shape) => (typeof shape === "object" && "enum" in shape ? shape.enum : []);

/**
 * In held input, the first `x` and `y` and an enum's left, right, up and down take the arrows, and
 * each bool a button. Each command takes a digit, with its `x` and `y` at the pointer. Angles aim
 * at the pointer. All else stays neutral.
 */
export class Keymap {
  /** @type {Binding[]} */
  bindings = [];
  #controls;
  #buttons = [...BUTTONS];
  #axes = new Set(["x", "y"]);
  #held;
  #commands;

  /**
   * @param {Welcome["schema"]} schema
   * @param {Controls} controls
   */
  constructor({ held, commands }, controls) {
    this.#controls = controls;
    this.#held = held.map(({ name, shape }) => ({ name, read: this.#mapHeld(name, shape, name) }));
    this.#commands = commands.slice(0, COMMAND_KEYS_MAX).map(({ name, shape }, at) => {
      const code = `Digit${at + 1}`;
      this.bindings.push({ keys: `${at + 1}`, label: name, code });
      return { name, shape, code };
    });
  }

  /**
   * @param {Client} client
   * @param {Intent} intent
   */
  act(client, intent) {
    for (const { name, read } of this.#held) client.hold(name, read(intent));
    for (const { name, shape, code } of this.#commands) {
      if (this.#controls.takePress(code)) client.command(name, aimed(name, shape, intent));
    }
  }

  /**
   * @param {string} name
   * @param {Shape} shape
   * @param {string} parent
   * @returns {(intent: Intent) => any}
   */
  #mapHeld(name, shape, parent) {
    const [axis, variants] = [/^(?:d|.*_)?([xy])$/.exec(name)?.[1], variantsOf(shape)];
    if (fieldsOf(shape).length > 0) {
      const fields = fieldsOf(shape).map((field) => ({
        ...field,
        read: this.#mapHeld(field.name, field.shape, name),
      }));
      return (intent) =>
        Object.fromEntries(fields.map((field) => [field.name, field.read(intent)]));
    }
    if ((shape === "fixed" || shape === "i32") && axis && this.#axes.delete(axis)) {
      if (axis === "x") this.bindings.push({ keys: "W A S D", label: parent });
      const convert = shape === "fixed" ? fixed.of : Math.round;
      return ({ way }) => convert(axis === "x" ? way.x : way.y);
    }
    if (variants.includes("left") && variants.includes("right")) {
      this.bindings.push({ keys: variants.includes("up") ? "W A S D" : "A D", label: name });
      return ({ way: { x, y } }) => {
        const tilts = Object.entries({ left: -x, right: x, up: y, down: -y });
        return tilts.find(([variant, tilt]) => tilt > 0.5 && variants.includes(variant))?.[0];
      };
    }
    if (shape === "angle") {
      this.bindings.push({ keys: "Mouse", label: name });
      return (intent) => aimed(name, shape, intent);
    }
    const code = shape === "bool" && this.#buttons.shift();
    if (!code) return () => undefined;
    this.bindings.push({ keys: code.replace("Key", ""), label: name, code });
    return () => this.#controls.isDown(code);
  }
}

/** @type {(name: string, shape: Shape, intent: Intent) => any} */
function aimed(name, shape, intent) {
  if (shape === "angle") return angle.fromRadians(intent.aim);
  if (shape === "fixed" && (name === "x" || name === "y")) return fixed.of(intent.pointer[name]);
  const fields = fieldsOf(shape).map((field) => [
    field.name,
    aimed(field.name, field.shape, intent),
  ]);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}
