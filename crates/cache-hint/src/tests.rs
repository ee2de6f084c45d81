use super::*;

#[test]
fn every_line_is_read_once_and_never_outside_the_value() {
    let bytes = [0_u8; 5 * LINE_BYTES];
    for start in 0..LINE_BYTES {
        for length in 0..=4 * LINE_BYTES {
            let value = &bytes[start..start + length];
            assert!(lines(value).all(|address| value.as_ptr_range().contains(&address)));
            let line_of = |byte: *const u8| byte.addr() / LINE_BYTES;
            let mut expected: Vec<_> = value.iter().map(|byte| line_of(byte)).collect();
            expected.dedup();
            assert_eq!(lines(value).map(line_of).collect::<Vec<_>>(), expected);
        }
    }
}

#[test]
fn an_allowance_passes_over_what_is_too_large_and_goes_on() {
    let mut allowance = Allowance { bytes_left: 1000 };
    allowance.fetch(&[0_u8; 1001]);
    assert_eq!(allowance.bytes_left, 1000);
    allowance.fetch(&[0_u8; 900]);
    // An empty list's address is not readable.
    allowance.fetch(&Vec::<u64>::new()[..]);
    assert_eq!(allowance.bytes_left, 100 - LINE_BYTES);
}
