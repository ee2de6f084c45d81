//! Ranges of IP addresses.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

/// One address (`10.0.0.7`) or a block of them (`10.0.0.0/8`, `fd00::/8`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AddressRange {
    first: IpAddr,
    prefix_bits: u32,
}

/// Text that is not an [`AddressRange`].
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not an IP address, or a range such as 10.0.0.0/8")]
pub struct InvalidAddressRange(String);

impl AddressRange {
    /// Whether `address` is in the range. An IPv4 address mapped into IPv6 counts as IPv4.
    pub fn contains(&self, address: IpAddr) -> bool {
        Self::around(address.to_canonical(), self.prefix_bits) == *self
    }

    /// The addresses that one subscriber is taken to hold: an IPv4 address, or an IPv6 /64.
    pub(crate) fn of_subscriber(address: IpAddr) -> Self {
        Self::around(address.to_canonical(), 64)
    }

    fn around(address: IpAddr, prefix_bits: u32) -> Self {
        let prefix_bits = prefix_bits.min(width_bits(address));
        let first = match address {
            IpAddr::V4(v4) => (v4 & Ipv4Addr::from(!u32::MAX.unbounded_shr(prefix_bits))).into(),
            IpAddr::V6(v6) => (v6 & Ipv6Addr::from(!u128::MAX.unbounded_shr(prefix_bits))).into(),
        };
        Self { first, prefix_bits }
    }
}

fn width_bits(address: IpAddr) -> u32 {
    if address.is_ipv4() { Ipv4Addr::BITS } else { Ipv6Addr::BITS }
}

impl FromStr for AddressRange {
    type Err = InvalidAddressRange;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let mut parts = text.trim().splitn(2, '/');
            let address = parts.next()?.parse::<IpAddr>().ok()?.to_canonical();
            let width = width_bits(address);
            let prefix_bits = parts.next().map_or(Some(width), |bits| bits.parse().ok())?;
            (prefix_bits <= width).then(|| Self::around(address, prefix_bits))
        };
        parse().ok_or_else(|| InvalidAddressRange(text.to_owned()))
    }
}

impl fmt::Display for AddressRange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.first, self.prefix_bits)
    }
}
