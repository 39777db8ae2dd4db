//! The one integration-test binary. Every test drives the real `schemagate` executable.

mod cases;
mod cli;
mod cluster;
mod documents;
mod generated;
mod history;
mod kubernetes;
mod limits;
mod migration;
mod publishing;
mod reports;
mod support;
mod tofu;
