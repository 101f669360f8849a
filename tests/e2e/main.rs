//! Drives the real binary on whole problems.

mod agreement;
mod building;
mod checkers;
mod comparing;
mod daily;
mod documents;
mod downloads;
mod grading;
mod hints;
mod interactive;
mod kattis;
mod kinds;
mod languages;
mod misbehaving;
mod packages;
mod portable;
mod receiving;
mod released;
mod reports;
mod running;
mod sandbox;
mod setting;
mod specs;
mod stage;
mod stress;
mod students;
