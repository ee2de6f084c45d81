/**
 * Square cells over the field, with an empty border so that each has eight neighbours.
 * @template {{x: number, y: number}} Item
 */
export class Grid {
  /**
   * @param {number} field side of the field
   * @param {number} reach side of a cell
   */
  constructor(field, reach) {
    this.reach = reach;
    this.columns = Math.floor(field / reach) + 3;
    /** @type {Item[][]} */
    this.cells = Array.from({ length: this.columns ** 2 }, () => []);
  }

  /** @param {Iterable<Item>} items */
  refill(items) {
    for (const cell of this.cells) cell.length = 0;
    for (const item of items) this.cells[this.#cellOf(item)].push(item);
  }

  /**
   * Visits all items within reach of `centre`, and some beyond.
   * @param {Item} centre
   * @param {(item: Item) => void} visit
   */
  around(centre, visit) {
    const home = this.#cellOf(centre);
    for (let middle = home - this.columns; middle <= home + this.columns; middle += this.columns) {
      for (let cell = middle - 1; cell <= middle + 1; cell++) {
        for (const item of this.cells[cell]) visit(item);
      }
    }
  }

  /** @param {Item} item */
  #cellOf({ x, y }) {
    return (Math.floor(y / this.reach) + 1) * this.columns + Math.floor(x / this.reach) + 1;
  }
}
