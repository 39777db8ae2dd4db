//! The one integration-test binary. Every test drives the real `schemagate` executable.

mod access;
mod cases;
mod cli;
mod cluster;
mod comment;
mod dashboard;
mod documents;
mod faults;
mod gate;
mod generated;
mod helm;
mod history;
mod keeping;
mod kubernetes;
mod layers;
mod limits;
mod migration;
mod one_answer;
mod pooler;
mod publishing;
mod release;
mod renderings;
mod reports;
mod saved_files;
mod support;
mod tofu;
