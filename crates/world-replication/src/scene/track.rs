use world_core::{Audience, Reader};
use world_protocol::delta::{Action, ComponentLayout, FieldLayout, Precision};

use super::{Source, trail::TrailCopy};
use crate::Stamp;

pub(super) const FOLLOWS_SHAPE: &str = "a component saves what its shape says";

/// Room for a row's numbers to get longer without a new allocation.
const ROW_SLACK_BYTES: usize = 16;

/// One component of every entity at one precision, packed, with when each field last changed.
pub(super) struct Track {
    pub component: usize,
    pub audience: Audience,
    pub predicted: bool,
    /// Viewers who have a track of their own.
    except: Audience,
    precision: Precision,
    fields: Vec<FieldLayout>,
    /// By entity index.
    rows: Vec<Row>,
    /// By entity index, then field.
    cells: Vec<Cell>,
    canonical: Vec<u8>,
    packed: Vec<u8>,
}

#[derive(Clone, Default)]
struct Row {
    present: bool,
    added: Stamp,
    /// When any field changed, or the component came or went.
    changed: Stamp,
    /// The plain fields, one after another.
    packed: Vec<u8>,
    trails: Box<[TrailCopy]>,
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
                rows: Vec::new(),
                cells: Vec::new(),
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
        self.rows.get(index).is_some_and(|row| row.present)
    }

    /// Reads one entity's value again, and tells whether viewers would notice a difference.
    pub fn capture(&mut self, Source { world, stamp, .. }: Source<'_>, index: usize) -> bool {
        let (column, width) = (world.rows(self.component), self.fields.len());
        if index >= self.rows.len() {
            self.rows.resize(index + 1, Row::default());
            self.cells.resize((index + 1) * width, Cell::default());
        }
        let row = &mut self.rows[index];
        if row.present != column.present().contains(index) {
            (row.present, row.added, row.changed) = (!row.present, stamp, stamp);
        }
        if row.present {
            self.canonical.clear();
            column.save_row(index, &mut self.canonical);
            self.repack(index, stamp);
        }
        self.rows[index].changed == stamp
    }

    fn repack(&mut self, index: usize, stamp: Stamp) {
        let (row, width) = (&mut self.rows[index], self.fields.len());
        if row.added == stamp && row.trails.is_empty() {
            let trails = self.fields.iter().filter(|field| matches!(field, FieldLayout::Trail(_)));
            row.trails = trails.map(|_| TrailCopy::default()).collect();
        }
        let (canonical, mut trails) = (&mut Reader::new(&self.canonical), row.trails.iter_mut());
        let mut old_start = 0;
        self.packed.clear();
        for (field, cell) in self.fields.iter().zip(&mut self.cells[index * width..]) {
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
                (cell.changed, row.changed) = (stamp, stamp);
            }
            (old_start, cell.end) = (old_end, self.packed.len() as u32);
        }
        if row.changed == stamp {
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
        let Some(row) = self.rows.get(index) else { return };
        match since {
            Some(since) if row.changed <= since => {}
            Some(_) if !row.present => Action::Remove.put(self.component, out),
            None if !row.present => {}
            _ => self.put_fields(index, since.filter(|&since| row.added <= since), out),
        }
    }

    fn put_fields(&self, index: usize, since: Option<Stamp>, out: &mut Vec<u8>) {
        let (row, width) = (&self.rows[index], self.fields.len());
        let cells = &self.cells[index * width..][..width];
        let is_news = |cell: &Cell| since.is_none_or(|since| cell.changed > since);
        if since.is_none() {
            Action::Set.put(self.component, out);
        } else {
            Action::Change.put(self.component, out);
            out.extend(cells.chunks(8).map(|eight| {
                eight.iter().rev().fold(0, |mask, cell| mask << 1 | u8::from(is_news(cell)))
            }));
        }
        let (mut start, mut trails) = (0, row.trails.iter());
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
