use std::ops::Range;

use cache_hint::Allowance;
use smallvec::SmallVec;
use world_core::{Audience, Bits, Reader};
use world_protocol::delta::{Action, ComponentLayout, FieldLayout, Precision};

use super::{Source, trail::TrailCopy};
use crate::Stamp;

pub(super) const FOLLOWS_SHAPE: &str = "a component saves what its shape says";

/// Room for a row's numbers to get longer without a new allocation.
const ROW_SLACK_BYTES: usize = 16;

/// A row this short needs no memory of its own, and so no second trip to it.
const ROW_INLINE_BYTES: usize = 16;

/// One component of every entity at one precision, packed, with when each field last changed.
pub(super) struct Track {
    pub component: usize,
    pub audience: Audience,
    pub predicted: bool,
    /// Viewers who have a track of their own.
    except: Audience,
    precision: Precision,
    fields: Vec<FieldLayout>,
    present: Bits,
    /// By entity index: when any field changed, or the component came or went.
    changed: Vec<Stamp>,
    /// By entity index.
    rows: Vec<Row>,
    /// By entity index, then field.
    cells: Vec<Cell>,
    /// By entity index, then trail field.
    trails: Vec<TrailCopy>,
    trail_count: usize,
    canonical: Vec<u8>,
    packed: Vec<u8>,
}

#[derive(Clone, Default)]
struct Row {
    added: Stamp,
    /// The plain fields, one after another.
    packed: SmallVec<[u8; ROW_INLINE_BYTES]>,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// Where the field ends in its row's packed bytes.
    end: u32,
    changed: Stamp,
}

impl Track {
    /// None if nobody gets it, and two if its owner gets it finer than others do.
    pub fn for_component(component: usize, layout: &ComponentLayout) -> impl Iterator<Item = Self> {
        let trail_count =
            layout.fields.iter().filter(|field| matches!(field, FieldLayout::Trail(_))).count();
        let everyone = layout.info.audience;
        let split = layout.precision(true) != layout.precision(false);
        let exact = if split { Audience::OWNER } else { Audience::NOBODY };
        let rounded = Audience(everyone.0 & !exact.0);
        [(exact, Audience::NOBODY, true), (rounded, exact, false)]
            .into_iter()
            .filter(|&(audience, ..)| audience != Audience::NOBODY)
            .map(move |(audience, except, to_owner)| Self {
                component,
                audience,
                predicted: layout.info.predicted,
                except,
                precision: layout.precision(to_owner),
                fields: layout.fields.clone(),
                present: Bits::default(),
                changed: Vec::new(),
                rows: Vec::new(),
                cells: Vec::new(),
                trails: Vec::new(),
                trail_count,
                canonical: Vec::new(),
                packed: Vec::new(),
            })
    }

    #[inline]
    pub fn serves(&self, relation: Audience) -> bool {
        relation.intersects(self.audience) && !relation.intersects(self.except)
    }

    #[inline]
    pub fn has(&self, index: usize) -> bool {
        self.present.contains(index)
    }

    #[inline]
    pub fn prefetch(&self, index: usize) {
        if self.has(index) {
            cache_hint::prefetch(&self.rows[index]);
        }
    }

    pub fn fetch(&self, allowance: &mut Allowance) {
        allowance.fetch(&self.changed[..]);
    }

    /// Reads one entity's value again, and tells whether viewers would notice a difference.
    pub fn capture(&mut self, Source { world, stamp, .. }: Source<'_>, index: usize) -> bool {
        let column = world.rows(self.component);
        if index >= self.rows.len() {
            self.changed.resize(index + 1, 0);
            self.rows.resize(index + 1, Row::default());
            self.cells.resize((index + 1) * self.fields.len(), Cell::default());
            self.trails.resize((index + 1) * self.trail_count, TrailCopy::default());
        }
        let is_present = column.present().contains(index);
        if is_present != self.has(index) {
            (self.rows[index].added, self.changed[index]) = (stamp, stamp);
        }
        self.present.remove(index);
        if is_present {
            self.present.insert(index);
            self.canonical.clear();
            column.save_row(index, &mut self.canonical);
            self.repack(index, stamp);
        }
        self.changed[index] == stamp
    }

    fn repack(&mut self, index: usize, stamp: Stamp) {
        let (row, cells) = (&mut self.rows[index], &mut self.cells[part(index, self.fields.len())]);
        let mut trails = self.trails[part(index, self.trail_count)].iter_mut();
        let (canonical, mut old_start) = (&mut Reader::new(&self.canonical), 0);
        self.packed.clear();
        for (field, cell) in self.fields.iter().zip(cells) {
            let (start, old_end) = (self.packed.len(), cell.end as usize);
            let changed = match field {
                FieldLayout::Plain(shape) => {
                    self.precision.pack(shape, canonical, &mut self.packed).expect(FOLLOWS_SHAPE);
                    !self.packed[start..].iter().eq(&row.packed[old_start..old_end])
                }
                FieldLayout::Trail(items) => {
                    trails.next().is_some_and(|trail| trail.capture(items, canonical, stamp))
                }
            };
            if changed {
                (cell.changed, self.changed[index]) = (stamp, stamp);
            }
            (old_start, cell.end) = (old_end, self.packed.len() as u32);
        }
        if self.changed[index] == stamp {
            row.packed.clear();
            if row.packed.capacity() < self.packed.len() {
                row.packed.reserve(self.packed.len() + ROW_SLACK_BYTES);
            }
            row.packed.extend_from_slice(&self.packed);
        }
    }

    /// Appends what a viewer lacks who was up to date at `since`, or who has nothing.
    #[inline]
    pub fn put(&self, index: usize, since: Option<Stamp>, out: &mut Vec<u8>) {
        match since {
            Some(since) if self.changed.get(index).is_none_or(|&changed| changed <= since) => {}
            Some(_) if !self.has(index) => Action::Remove.put(self.component, out),
            None if !self.has(index) => {}
            _ => {
                self.put_fields(index, since.filter(|&since| self.rows[index].added <= since), out)
            }
        }
    }

    fn put_fields(&self, index: usize, since: Option<Stamp>, out: &mut Vec<u8>) {
        let (row, cells) = (&self.rows[index], &self.cells[part(index, self.fields.len())]);
        let is_news = |cell: &Cell| since.is_none_or(|since| cell.changed > since);
        if since.is_none() {
            Action::Set.put(self.component, out);
            if self.trail_count == 0 {
                return out.extend_from_slice(&row.packed);
            }
        } else {
            Action::Change.put(self.component, out);
            out.extend(cells.chunks(8).map(|eight| {
                eight.iter().rev().fold(0, |mask, cell| mask << 1 | u8::from(is_news(cell)))
            }));
        }
        let (mut start, mut trails) = (0, self.trails[part(index, self.trail_count)].iter());
        for (field, cell) in self.fields.iter().zip(cells) {
            let end = cell.end as usize;
            if let FieldLayout::Trail(items) = field {
                if let Some(trail) = trails.next().filter(|_| is_news(cell)) {
                    trail.put(items, since, self.precision, out);
                }
            } else if is_news(cell) {
                out.extend_from_slice(&row.packed[start..end]);
            }
            start = end;
        }
    }
}

/// An entity's part of a table that has `width` items for each.
#[inline]
fn part(index: usize, width: usize) -> Range<usize> {
    index * width..(index + 1) * width
}
