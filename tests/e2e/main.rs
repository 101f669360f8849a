//! Drives the real binary on whole problems.

mod building;
mod checkers;
mod comparing;
mod downloads;
mod grading;
mod hints;
mod interactive;
mod kattis;
mod kinds;
mod languages;
mod misbehaving;
mod packages;
mod reports;
mod running;
mod sandbox;
mod setting;
mod specs;
mod stage;
mod stress;
mod students;
