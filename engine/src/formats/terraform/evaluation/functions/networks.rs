//! Functions on IP networks.

use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::{Arguments, Called, Stop};
use crate::formats::terraform::evaluation::Value;

pub(super) fn call(name: &str, arguments: Arguments) -> Option<Called> {
    Some(match name {
        "cidrhost" => host(arguments),
        "cidrnetmask" => netmask(arguments),
        "cidrsubnet" => subnet(arguments),
        _ => return None,
    })
}

struct Network {
    first: u128,
    /// The bits of an address, and how many of them lie after the prefix.
    bits: u32,
    host_bits: u32,
}

impl Network {
    fn parse(text: &str) -> Called<Self> {
        let (address, prefix) = text.split_once('/').ok_or(Stop::Fails)?;
        let (address, bits) = match address.parse() {
            Ok(IpAddr::V4(address)) => (address.to_bits().into(), Ipv4Addr::BITS),
            Ok(IpAddr::V6(address)) if address.to_ipv4_mapped().is_none() => {
                (address.to_bits(), Ipv6Addr::BITS)
            }
            // Terraform also takes leading zeros, and has its own way with IPv4 within IPv6.
            _ => return Err(Stop::Unknown),
        };
        let prefix = prefix.parse().ok().filter(|_| !prefix.starts_with('+')).ok_or(Stop::Fails)?;
        let host_bits = bits.checked_sub(prefix).ok_or(Stop::Fails)?;
        Ok(Self { first: address & !ones(host_bits), bits, host_bits })
    }

    fn spell(&self, address: u128) -> String {
        match u32::try_from(address) {
            Ok(address) if self.bits == Ipv4Addr::BITS => Ipv4Addr::from_bits(address).to_string(),
            _ => Ipv6Addr::from_bits(address).to_string(),
        }
    }
}

fn ones(count: u32) -> u128 {
    !u128::MAX.unbounded_shl(count)
}

fn host(arguments: Arguments) -> Called {
    let [network, number] = arguments.exactly()?;
    let (network, number) = (Network::parse(&arguments.text(network)?)?, arguments.integer(number)?);
    let (last, distance) = (ones(network.host_bits), u128::from(number.unsigned_abs()));
    // A negative number counts from the end.
    let offset = if number < 0 { last.checked_sub(distance - 1) } else { Some(distance) };
    Ok(network.spell(network.first | offset.filter(|&offset| offset <= last).ok_or(Stop::Fails)?).into())
}

fn netmask(arguments: Arguments) -> Called {
    let network = Network::parse(&arguments.texts::<1>()?[0])?;
    if network.bits != Ipv4Addr::BITS {
        return Err(Stop::Fails);
    }
    Ok(network.spell(ones(network.bits) & !ones(network.host_bits)).into())
}

fn subnet(arguments: Arguments) -> Called {
    let [network, added, number] = arguments.exactly()?;
    let network = Network::parse(&arguments.text(network)?)?;
    let added = u32::try_from(arguments.integer(added)?).map_err(|_| Stop::Unknown)?;
    let number = u128::try_from(arguments.integer(number)?).map_err(|_| Stop::Unknown)?;
    let host_bits =
        network.host_bits.checked_sub(added).filter(|_| number <= ones(added)).ok_or(Stop::Fails)?;
    let first = network.spell(network.first | number.unbounded_shl(host_bits));
    Ok(Value::from(format!("{first}/{}", network.bits - host_bits)))
}
