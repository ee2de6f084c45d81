import { isSame } from "../../client/index.js";
import { ORIGIN, bearing, distance, pointOf, toward, units } from "../geometry.js";
import { announce } from "../hud.js";
import { hueOf, shade } from "../stage.js";
import { describe, rowsOf } from "./describe.js";
import { Keymap } from "./keymap.js";

/** @import { Key, Placed } from "../../client/index.js" */
/** @import { Presenter, Tools } from "./index.js" */

/** What the host tells every player of their own seat. It says nothing about the game. */
const BOOKKEEPING = new Set(["owner", "viewpoint", "player", "caused_by"]);
const VIEW_RADIUS = 30;
const PICKING_PIXELS = 30;

/** @type {(entity: Placed) => number} */
const radiusOf = ({ values }) => (typeof values.radius === "number" ? units(values.radius) : 0.5);

/** @type {(value: any) => any[]} A value and, if it is a struct, its fields. */
const partsOf = (value) => [
  value,
  ...(value && typeof value === "object" ? Object.values(value) : []),
];

/**
 * Draws any game's entities and shows their fields.
 * @param {Tools} tools
 * @returns {Presenter}
 */
export function presentAny({ stage, controls, welcome: { schema } }) {
  const keymap = new Keymap(schema, controls);
  const components = schema.components.filter(({ name }) => !BOOKKEEPING.has(name));
  const common = components.filter(({ audience }) => audience > 1);
  /** @type {Key | undefined} */
  let picked;
  let camera = ORIGIN;
  /** @type {string[]} In the order in which they were first seen. */
  const kinds = [];

  /**
   * Entities look alike if they have the same components, group, flags and variants.
   * @param {Placed} entity
   */
  function hueByKind({ values }) {
    const isTrait = (/** @type {unknown} */ part) => typeof part === "boolean";
    const traits = common.map(({ name, shape }) => {
      const isKind = name === "group" || (typeof shape === "object" && "enum" in shape);
      return (
        name in values && [name, isKind ? values[name] : partsOf(values[name]).filter(isTrait)]
      );
    });
    if (!kinds.includes(traits.join())) kinds.push(traits.join());
    return hueOf({ index: kinds.indexOf(traits.join()) });
  }

  /** @param {Placed} entity */
  function drawEntity(entity) {
    const [hue, radius] = [hueByKind(entity), radiusOf(entity)];
    for (const part of Object.values(entity.values).flatMap(partsOf)) {
      if (typeof part?.items?.[0]?.x !== "number") continue;
      stage.line([...part.items.map(pointOf), entity], radius / 2, shade(hue, 62, 0.5));
    }
    stage.disc(entity, radius, shade(hue, 62, 0.3));
    stage.stroke(2 / stage.pixelsPerUnit, entity.own ? "#fff" : shade(hue));
    if (entity.heading)
      stage.line([entity, toward(entity, entity.heading, radius)], radius / 6, shade(hue));
    if (isSame(entity.entity, picked)) stage.ring(entity, radius + 0.25, 0.05, "#fff9");
    const name =
      entity.values.name ?? Object.values(entity.values).find((value) => value?.name)?.name;
    if (typeof name === "string") stage.label(entity, radius, name);
  }

  return {
    blurb: "This game has no page of its own, so it is drawn from its schema.",
    bindings: [...keymap.bindings, { keys: "Click", label: "inspect" }],

    act(client, avatar) {
      const way = stage.wayInWorld(controls.stick(0) ?? controls.arrows);
      const pointer = controls.mouse ? stage.toWorld(controls.mouse) : camera;
      const aim = controls.mouse ? bearing(avatar ?? camera, pointer) : bearing(ORIGIN, way);
      keymap.act(client, { way, pointer, aim });
    },

    draw({ shown: { entities, avatar = entities.find(({ own }) => own) }, view }) {
      const viewpoint = view.record?.values.viewpoint;
      camera = avatar ?? (viewpoint ? pointOf(viewpoint.centre) : ORIGIN);
      stage.follow(camera, viewpoint ? Math.max(1, units(viewpoint.radius)) : VIEW_RADIUS);
      stage.grid(5 ** Math.ceil(Math.log(30 / stage.pixelsPerUnit) / Math.log(5)));
      if (controls.takePress("Mouse0") && controls.mouse) {
        const pointer = stage.toWorld(controls.mouse);
        const gap = (/** @type {Placed} */ one) => distance(one, pointer) - radiusOf(one);
        const near = entities.filter((one) => gap(one) * stage.pixelsPerUnit < PICKING_PIXELS);
        picked = near.sort((a, b) => gap(a) - gap(b))[0]?.entity;
      }
      entities.forEach(drawEntity);

      const inspected = view.get(picked ?? avatar?.entity);
      const board = [
        { title: `Entity ${inspected?.entity.index}`, values: inspected?.values },
        { title: "You", values: view.record === inspected ? {} : view.record?.values },
        { title: "World", values: view.world },
      ]
        .map(({ title, values = {} }) => ({ title, rows: rowsOf(components, values) }))
        .filter(({ rows }) => rows.length > 0);
      const gauges = [
        { label: "Tick", value: `${view.tick}` },
        { label: "Entities", value: `${view.entities.length}` },
      ];
      return { gauges, board: board.length > 0 ? board : undefined };
    },

    onEvent({ name, value }) {
      const declared = schema.events.find((event) => event.name === name);
      if (declared)
        announce({ text: name, colour: shade(165) }, ` ${describe(declared.shape, value)}`);
    },
  };
}
