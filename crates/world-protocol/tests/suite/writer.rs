//! Writing many entities at once gives the bytes of writing each.

use world_core::{Entity, Random};
use world_protocol::delta::{NO_STEP, Pose, Writer};

#[test]
fn a_run_of_steps_and_keeps_is_its_updates_one_by_one() {
    let (mut random, from) = (Random::new(7), Pose::default());
    for case in 0..500 {
        let moves_in_100 = [2, 50, 98][case % 3];
        let (mut singly, mut in_runs) = (Vec::new(), Vec::new());
        let (mut one, mut many) = (Writer::new(&mut singly), Writer::new(&mut in_runs));
        for _ in 0..4 {
            let mut steps = Vec::new();
            for _ in 0..random.below(100) {
                let (x, y) = (random.below(128) as i32 - 64, random.below(256) as i32 - 128);
                let to =
                    if random.below(100) < moves_in_100 { Pose { x, y, ..from } } else { from };
                one.update(from, to, &[]);
                steps.push(from.step_to(to).unwrap_or(NO_STEP));
            }
            many.steps_and_keeps(&steps);
            if random.below(2) == 0 {
                one.remove();
                many.remove();
            }
        }
        one.finish();
        many.finish();
        assert_eq!(in_runs, singly, "case {case}");
    }
}

#[test]
fn an_instruction_repeated_is_the_instruction_written() {
    let (mut random, from) = (Random::new(8), Pose::default());
    let (mut written, mut repeated) = (Vec::new(), Vec::new());
    let (mut one, mut other) = (Writer::new(&mut written), Writer::new(&mut repeated));
    for index in 0..2000 {
        let to = Pose { x: [0, 1, 900][random.below(3) as usize], ..from };
        let (components, kind) = (&[5, 1][..2 * random.below(2) as usize], random.below(6));
        let write = |writer: &mut Writer<'_>| match kind {
            0 | 1 => writer.enter(Entity { index, generation: 0 }, kind == 1, Some(to), components),
            _ => writer.update(from, to, components),
        };
        let mut instruction = Vec::new();
        write(&mut Writer::new(&mut instruction));
        write(&mut one);
        other.repeat(&instruction);
        let (removed, kept) = (random.below(3) == 0, random.below(3) * 20);
        for writer in [&mut one, &mut other] {
            removed.then(|| writer.remove());
            writer.keep_many(kept);
        }
    }
    one.finish();
    other.finish();
    assert_eq!(repeated, written);
}
