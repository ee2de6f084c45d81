use super::*;

#[test]
fn a_flood_gets_one_windows_worth_and_the_next_line_counts_the_rest() {
    let (mut throttle, start) = (Throttle::default(), Duration::from_secs(3));
    let flood = (0..1000).filter_map(|ms| throttle.admit(start + Duration::from_millis(ms)));
    assert_eq!(flood.collect::<Vec<_>>(), [0; 20]);
    assert_eq!(throttle.admit(start + WINDOW), Some(980));
    assert_eq!(throttle.admit(start + WINDOW), Some(0));
}
