//! Writes runs of entities that did no more than move, or not even that.
//!
//! Most entities pass through these loops. They make no call, so their values stay in registers.

use std::hint::select_unpredictable;

use world_protocol::delta::{NO_STEP, Step, Writer};

use super::known::Known;
use crate::{
    Stamp,
    scene::{Scene, Subject},
};

const RUN_MAX: usize = 64;

pub(super) struct Steps<'a> {
    subjects: &'a [Subject],
    now: Stamp,
    run: [Step; RUN_MAX],
}

impl<'a> Steps<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self { subjects: &scene.subjects, now: scene.stamp, run: [NO_STEP; RUN_MAX] }
    }

    /// Sends the first entities of `list` for as long as a step is all their news, and counts them.
    #[inline(always)]
    pub fn write_all(&mut self, list: &mut [Known], writer: &mut Writer<'_>) -> usize {
        let now = self.now;
        let run = self.gather(list, |known, subject, step| {
            (known.pose.x, known.pose.y, known.current_at) = (subject.pose.x, subject.pose.y, now);
            step
        });
        if !run.is_empty() {
            writer.steps(run);
        }
        run.len()
    }

    /// As [`write_all`](Self::write_all), but keeps those whose news is to wait.
    #[inline(always)]
    pub fn write_chosen(&mut self, list: &mut [Known], writer: &mut Writer<'_>) -> usize {
        let now = self.now;
        let run = self.gather(list, |known, subject, step| {
            let is_sent = known.waited == 0;
            known.current_at = select_unpredictable(is_sent, now, known.current_at);
            known.pose.x = select_unpredictable(is_sent, subject.pose.x, known.pose.x);
            known.pose.y = select_unpredictable(is_sent, subject.pose.y, known.pose.y);
            select_unpredictable(is_sent, step, NO_STEP)
        });
        writer.steps_and_keeps(run);
        run.len()
    }

    /// Keeps the first entities of `list` for as long as they have no news, and counts them.
    #[inline(always)]
    pub fn keep_unchanged(&self, list: &[Known], writer: &mut Writer<'_>) -> usize {
        let has_no_news = |known: &&Known| known.is_current(&self.subjects[known.index as usize]);
        let count = list.iter().take_while(has_no_news).count();
        writer.keep_many(count as u32);
        count
    }

    #[inline(always)]
    fn gather(
        &mut self,
        list: &mut [Known],
        take: impl Fn(&mut Known, &Subject, Step) -> Step,
    ) -> &[Step] {
        let subjects = self.subjects;
        let note = |(known, place): (&mut Known, &mut Step)| {
            let subject = &subjects[known.index as usize];
            known.step(subject).map(|step| *place = take(known, subject, step))
        };
        let count = list.iter_mut().zip(&mut self.run).map_while(note).count();
        &self.run[..count]
    }
}
