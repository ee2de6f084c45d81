//! The rules of walk and arena, through the test kit.

mod vectors;
