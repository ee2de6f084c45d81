/**
 * Reads a numeric option.
 * @param {string} name
 * @param {string | undefined} text
 * @param {number} min
 * @param {number} max
 */
export function numberOption(name, text, min, max = Infinity) {
  const value = Number(text);
  if (value >= min && value <= max) return value;
  throw new RangeError(`--${name} must be a number from ${min} to ${max}, not ${text}`);
}
