import { units } from "../geometry.js";

/** @import { Shape } from "../../client/index.js" */
/** @import { Row } from "../hud.js" */

/**
 * A value of any shape, for a person.
 * @param {Shape} shape
 * @param {any} value
 * @returns {string}
 */
export function describe(shape, value) {
  if (value === null) return "none";
  if (shape === "fixed") return units(value).toFixed(2);
  if (shape === "angle") return `${Math.round((value * 360) / 65536)}°`;
  if (shape === "entity" || shape === "player") return `${shape} ${value.index}`;
  if (typeof shape === "string" || "enum" in shape) return String(value);
  if ("option" in shape) return describe(shape.option, value);
  if ("struct" in shape) {
    const fields = shape.struct.map(({ name, shape }) => `${name} ${describe(shape, value[name])}`);
    return fields.join(", ") || "✓";
  }
  const { length } = value.items ?? value;
  return `${length} ${length === 1 ? "item" : "items"}`;
}

/**
 * A row for each field of an entity's components.
 * @param {{name: string, shape: Shape}[]} components
 * @param {Record<string, any>} values
 * @returns {Row[]}
 */
export const rowsOf = (components, values) =>
  components
    .filter(({ name }) => Object.hasOwn(values, name))
    .flatMap(({ name, shape }) =>
      typeof shape === "object" && "struct" in shape && shape.struct.length > 0
        ? shape.struct.map((field) => ({
            name: `${name}.${field.name}`,
            value: describe(field.shape, values[name][field.name]),
          }))
        : { name, value: describe(shape, values[name]) },
    );
